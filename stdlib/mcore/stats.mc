include "math.mc"
include "seq.mc"

let _total = lam xs. foldl addf 0. xs

let mean : [Float] -> Float = lam xs. divf (_total xs) (int2float (length xs))

let normalizeFloatSeq : [Float] -> [Float] = lam xs.
  let total = _total xs in
  map (lam x. divf x total) xs

-- The logarithm of the sum of the exponentials, which need not fit in a float themselves.
let logSumExp : [Float] -> Float = lam logs.
  let peak = foldl maxf (negf inf) logs in
  if eqf (absf peak) inf then peak
  else addf peak (log (_total (map (lam x. exp (subf x peak)) logs)))

-- The weights need not sum to 1.
let weightedMean : [Float] -> [Float] -> Float = lam weights. lam xs.
  _total (zipWith mulf (normalizeFloatSeq weights) xs)

let logWeightedMean : [Float] -> [Float] -> Float = lam logWeights. lam xs.
  let logTotal = logSumExp logWeights in
  weightedMean (map (lam x. exp (subf x logTotal)) logWeights) xs

mexpr
utest (mean [1., 2., 6.], normalizeFloatSeq [1., 3.]) with (3., [0.25, 0.75]) in
utest weightedMean [1., 3.] [4., 8.] with 7. in
utest logSumExp [-2000., -2000.] with subf (log 2.) 2000. using eqfApprox 1e-9 in
utest logWeightedMean [-2000., subf (log 3.) 2000.] [4., 8.] with 7. using eqfApprox 1e-9 in
utest logSumExp [] with negf inf in
()
