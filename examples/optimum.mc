-- Problem 71 of Hock and Schittkowski (1981): the least a d (a + b + c) + c, where a b c d is at
-- least 25, the squares add up to 40, and each variable is from 1 to 5.
--
--   braidc run examples/optimum.mc
include "ipopt/ipopt.mc"
include "string.mc"

let sum = foldl addf 0.
let product = foldl mulf 1.
let vector = lam xs. tensorOfSeqExn tensorCreateCArrayFloat [length xs] xs
let fill = lam target. iteri (tensorLinearSetExn target)

-- The product of the variables other than these, which is a derivative of the whole product.
let others = lam x. lam places. product (foldl (lam xs. lam i. set xs i 1.) (tensorToSeqExn x) places)

let lowerTriangle = join (create 4 (lam i. create (addi i 1) (lam j. (i, j))))

let objectiveCurvature = lam x. lam place.
  match tensorToSeqExn x with [a, b, c, d] in
  switch place
  case (0, 0) then mulf 2. d
  case (1 | 2, 0) then d
  case (3, 0) then sum [a, a, b, c]
  case (3, 1 | 2) then a
  case _ then 0.
  end

mexpr
let problem = ipoptCreateNLP {
  evalF = lam x. match tensorToSeqExn x with [a, b, c, d] in addf (product [a, d, sum [a, b, c]]) c,
  evalGradF = lam x. lam slope.
    match tensorToSeqExn x with [a, b, c, d] in
    fill slope [mulf d (sum [a, a, b, c]), mulf a d, addf (mulf a d) 1., mulf a (sum [a, b, c])],
  evalG = lam x. lam g. fill g [others x [], sum (map (lam x. mulf x x) (tensorToSeqExn x))],
  jacGStructure = join (create 2 (lam i. create 4 (lam j. (i, j)))),
  evalJacG = lam x. lam entries.
    fill entries (concat (create 4 (lam i. others x [i])) (map (mulf 2.) (tensorToSeqExn x))),
  hStructure = lowerTriangle,
  evalH = lam weight. lam x. lam multipliers. lam entries.
    match tensorToSeqExn multipliers with [ofProduct, ofSquares] in
    let entry = lam place.
      match place with (i, j) in
      addf (mulf weight (objectiveCurvature x place))
        (if eqi i j then mulf 2. ofSquares else mulf ofProduct (others x [i, j]))
    in
    fill entries (map entry lowerTriangle),
  lb = vector (make 4 1.),
  ub = vector (make 4 5.),
  constraintsLb = vector [25., 40.],
  constraintsUb = vector [inf, 40.]
} in
ipoptAddStrOption problem "sb" "yes";
ipoptAddIntOption problem "print_level" 0;
ipoptAddNumOption problem "tol" 1e-10;
-- By default Ipopt widens each bound by 1e-8 of its size.
ipoptAddNumOption problem "bound_relax_factor" 0.;
let x = vector [1., 5., 5., 1.] in
match ipoptSolve problem x with (SolveSucceeded _, least) then
  printLn (concat "objective " (float2string least));
  printLn (strJoin " " (cons "at" (map float2string (tensorToSeqExn x))))
else error "the solver failed"
