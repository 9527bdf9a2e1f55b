include "bool.mc"

let maxi = lam a. lam b. if lti a b then b else a
let mini = lam a. lam b. if lti b a then b else a
let absi = lam a. if lti a 0 then negi a else a
let succ = lam a. addi a 1
let pred = lam a. subi a 1
let isEven : Int -> Bool = lam a. eqi (modi a 2) 0

-- Zero has a sign of its own.
let eqSign : Int -> Int -> Bool = lam a. lam b.
  and (eqBool (lti a 0) (lti b 0)) (eqBool (gti a 0) (gti b 0))
let neqSign : Int -> Int -> Bool = lam a. lam b. not (eqSign a b)

mexpr
utest [maxi 2 -3, mini 2 -3, absi -3, succ 1, pred 1] with [2, -3, 3, 2, 0] in
utest map isEven [-2, -1, 0, 7] with [true, false, true, false] in
utest [eqSign 2 5, eqSign -2 -5, eqSign 0 0, neqSign 0 1, neqSign -1 1] with create 5 (lam. true) in
()
