-- Draws from the measures that an included Hakaru file defines.
--
-- A draw depends on its seed and its number alone. It is the one that the measure's own executable
-- makes with `-s SEED`.
include "stdlib::basic-types.mc"
include "stdlib::math.mc"

type Measure a

-- `count` draws were made. The rejected ones have no value and no weight.
type Draws a = {count : Int, values : [a], logWeights : [Float]}

-- As the compiler makes a measure.
type MeasureParts a = (Int -> Int -> Int -> ([a], [Float]), Int -> Int -> (Bool, a, Float))
let _measureParts : all a. Measure a -> MeasureParts a = lam measure. unsafeCoerce measure

-- The value and its log weight, unless the draw is rejected.
let measureDraw : all a. Measure a -> Int -> Int -> Option (a, Float) =
  lam measure. lam seed. lam number.
    match (_measureParts measure).1 seed number with (true, value, logWeight)
    then Some (value, logWeight)
    else None ()

-- The draws from number `first` on, made in one parallel loop.
let measureDrawsFrom : all a. Measure a -> Int -> Int -> Int -> Draws a =
  lam measure. lam seed. lam first. lam count.
    match (_measureParts measure).0 seed first count with (values, logWeights) in
    {count = count, values = values, logWeights = logWeights}

let measureDraws : all a. Measure a -> Int -> Int -> Draws a =
  lam measure. lam seed. lam count. measureDrawsFrom measure seed 0 count

-- The largest log weight, and each weight over the largest.
let _drawsScaled : [Float] -> (Float, [Float]) = lam logWeights.
  let largest = foldl maxf (negf inf) logWeights in
  (largest, if eqf largest (negf inf) then [] else map (lam w. exp (subf w largest)) logWeights)

-- An estimate of the logarithm of the measure's total mass.
let drawsLogMass : all a. Draws a -> Float = lam draws.
  match _drawsScaled draws.logWeights with (largest, weights) in
  addf largest (log (divf (foldl addf 0. weights) (int2float draws.count)))

-- The weights, scaled to sum to 1.
let drawsWeights : all a. Draws a -> [Float] = lam draws.
  let weights = (_drawsScaled draws.logWeights).1 in
  if null weights then error "every draw was rejected or has the weight 0"
  else
    let total = foldl addf 0. weights in
    map (lam weight. divf weight total) weights

-- How many draws of equal weight would tell as much.
let drawsEffectiveSize : all a. Draws a -> Float = lam draws.
  divf 1. (foldl (lam sum. lam weight. addf sum (mulf weight weight)) 0. (drawsWeights draws))

-- The weighted mean of a function of the values.
let drawsMean : all a. (a -> Float) -> Draws a -> Float = lam f. lam draws.
  let term = lam i. lam w. if eqf w 0. then 0. else mulf w (f (get draws.values i)) in
  foldl addf 0. (mapi term (drawsWeights draws))

mexpr
let logWeights = [-2000., addf -2000. (log 3.), negf inf] in
let draws = {count = 8, values = [10., 20., inf], logWeights = logWeights} in
let isNear = eqfApprox 1e-9 in
utest drawsMean (lam x. x) draws with 17.5 using isNear in
utest drawsEffectiveSize draws with 1.6 using isNear in
utest drawsLogMass draws with addf -2000. (log 0.5) using isNear in
utest drawsLogMass {count = 3, values = "", logWeights = []} with negf inf in
()
