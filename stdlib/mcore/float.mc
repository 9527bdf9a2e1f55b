include "bool.mc"

let inf : Float = divf 1. 0.
let nan : Float = divf 0. 0.
let isNaN : Float -> Bool = lam x. neqf x x

let maxf : Float -> Float -> Float = lam a. lam b. if or (gtf a b) (isNaN a) then a else b
let minf : Float -> Float -> Float = lam a. lam b. if or (ltf a b) (isNaN a) then a else b
let absf : Float -> Float = lam x. if leqf x 0. then subf 0. x else x

-- NaN is below every number.
let cmpf : Float -> Float -> Int = lam a. lam b.
  if ltf a b then -1
  else if gtf a b then 1
  else subi (if isNaN b then 1 else 0) (if isNaN a then 1 else 0)

let eqfApprox = lam tolerance. lam a. lam b.
  and (geqf tolerance 0.) (or (eqf a b) (leqf (absf (subf a b)) tolerance))

let cmpfApprox : Float -> Float -> Float -> Int = lam tolerance. lam a. lam b.
  if not (geqf tolerance 0.) then error "cmpfApprox: the tolerance must be 0 or more"
  else if eqfApprox tolerance a b then 0
  else cmpf a b

mexpr
utest map isNaN [nan, inf, 0.] with [true, false, false] in
utest [maxf 1. 2., minf 1. 2., absf -2., divf 1. (absf -0.)] with [2., 1., 2., inf] in
utest map isNaN [maxf nan 0., maxf 0. nan, minf nan 0., minf 0. nan]
with [true, true, true, true] in
utest [cmpf nan (negf inf), cmpf 0. nan, cmpf nan nan] with [-1, 1, 0] in
utest [cmpf 1. 2., cmpf 2. 2., cmpf inf 2.] with [-1, 0, 1] in
utest [cmpfApprox 0.1 1. 1.05, cmpfApprox 0.1 1. 1.2, cmpfApprox 0.1 inf inf] with [0, -1, 0] in
()
