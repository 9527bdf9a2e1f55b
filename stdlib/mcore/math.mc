include "ext/math-ext.mc"
include "bool.mc"
include "float.mc"
include "int.mc"

let logFactorial : Int -> Float = lam n. logGamma (int2float (addi (maxi n 0) 1))

let fact : Int -> Int = lam n.
  if lti n 0 then error "fact: the argument is negative" else foldl muli 1 (create n succ)

-- Row n of Pascal's triangle, by additions alone.
let _nextRow = lam row.
  mapi (lam i. lam x. if eqi i 0 then x else addi x (get row (pred i))) (snoc row 0)
let pascalrow : Int -> [Int] = lam n. foldl (lam row. lam. _nextRow row) [1] (create n (lam. ()))

-- The first n rows.
let pascal : Int -> [[Int]] = lam n.
  foldl (lam rows. lam i. snoc rows (if eqi i 0 then [1] else _nextRow (get rows (pred i)))) []
    (create n (lam i. i))

-- Each step divides before it multiplies, so it is exact wherever the result fits.
let binomial : Int -> Int -> Int = lam n. lam k.
  if or (lti k 0) (gti k n) then 0
  else
    let step = lam ways. lam i.
      let top = succ (subi n i) in
      addi (muli (divi ways i) top) (divi (muli (modi ways i) top) i)
    in
    foldl step 1 (create (mini k (subi n k)) succ)

mexpr
utest map fact [0, 5, 20] with [1, 120, 2432902008176640000] in
utest logFactorial 20 with log 2432902008176640000. using eqfApprox 1e-12 in
utest (pascal 3, pascalrow 4) with ([[1], [1, 1], [1, 2, 1]], [1, 4, 6, 4, 1]) in
utest create 65 (binomial 64) with pascalrow 64 in
()
