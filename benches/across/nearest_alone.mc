-- nearest.mc in MCore alone.
include "common.mc"
include "string.mc"
include "float.mc"

let distance = lam a. lam b.
  recursive let from = lam i. lam total.
    if eqi i (length a) then total
    else
      let gap = subf (get a i) (get b i) in
      from (addi i 1) (addf total (mulf gap gap))
  in
  from 0 0.

let points = lam count. lam salt.
  create count (lam i.
    create 16 (lam j. int2float (modi (muli (addi i salt) (addi (muli j j) 7)) 10007)))

mexpr
let count = string2int (get argv 1) in
let known = points count 1 in
let nearest = lam point. foldl (lam best. lam other. minf best (distance point other)) inf known in
printLn (float2string (foldl addf 0. (map (lam p. nearest (map (addf 0.5) p)) (points count 5000))))
