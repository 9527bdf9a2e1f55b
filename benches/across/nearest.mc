-- Each pair of points is passed to a Futhark function of arrays.
include "common.mc"
include "string.mc"
include "float.mc"
include "./kernels.fut"

let points = lam count. lam salt.
  create count (lam i.
    create 16 (lam j. int2float (modi (muli (addi i salt) (addi (muli j j) 7)) 10007)))

mexpr
let count = string2int (get argv 1) in
let known = points count 1 in
let nearest = lam point. foldl (lam best. lam other. minf best (distance point other)) inf known in
printLn (float2string (foldl addf 0. (map (lam p. nearest (map (addf 0.5) p)) (points count 5000))))
