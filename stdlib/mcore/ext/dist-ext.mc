-- Samplers, densities and masses. The parameters come first, and then the point. Outside its
-- support a density is 0, and a parameter outside its range is an error.
include "bool.mc"
include "math.mc"

let setSeed : Int -> () = lam seed. randSetSeed seed

let _bits = lam. randIntU 0 4611686018427387903
let _impossible = negf inf

let _needing = lam holds. lam what. lam wanted. lam x.
  if holds then x else error (foldl concat what [" must be ", wanted, ", not ", float2string x])
let _positive = lam what. lam x. _needing (and (gtf x 0.) (ltf x inf)) what "positive and finite" x
let _size = lam what. lam x. _needing (and (geqf x 0.) (ltf x inf)) what "finite and 0 or more" x
let _chance = lam p. _needing (and (geqf p 0.) (leqf p 1.)) "a probability" "from 0 to 1" p
let _count = lam n. _size "a count" (int2float n); n
let _shape = _positive "a shape"
let _scale = _positive "a scale"

-- 0 if the factor is, whatever x.
let _timesLog = lam factor. lam x. if eqf factor 0. then 0. else mulf factor (log x)
let _logOfGamma = lam shape. #var"core.plain_log_of_gamma" (_bits ()) (_shape shape)
let _sum = lam s. foldl addf 0. s

let uniformSample : () -> Float = lam. #var"core.plain_unit" (_bits ())
let uniformContinuousSample = lam low. lam high.
  addf low (mulf (_size "a width" (subf high low)) (uniformSample ()))
let uniformContinuousPdf = lam low. lam high. lam x.
  if and (leqf low x) (leqf x high) then divf 1. (subf high low) else 0.
let uniformContinuousLogPdf = lam low. lam high. lam x. log (uniformContinuousPdf low high x)

-- Both ends are included.
let uniformDiscreteSample = lam low. lam high. randIntU low (addi high 1)
let uniformDiscretePdf = lam low. lam high. lam k.
  if and (leqi low k) (leqi k high) then divf 1. (int2float (addi (subi high low) 1)) else 0.
let uniformDiscreteLogPdf = lam low. lam high. lam k. log (uniformDiscretePdf low high k)

let gaussianSample = lam mean. lam deviation.
  #var"core.plain_normal" (_bits ()) mean (_size "a deviation" deviation)
let gaussianLogPdf = lam mean. lam deviation. lam x.
  #var"core.normal_log_density" x mean (_positive "a deviation" deviation)
let gaussianPdf = lam mean. lam deviation. lam x. exp (gaussianLogPdf mean deviation x)

let exponentialSample = lam rate. divf (negf (log (uniformSample ()))) (_positive "a rate" rate)
let exponentialLogPdf = lam rate. lam x.
  if ltf x 0. then _impossible else subf (log (_positive "a rate" rate)) (mulf rate x)
let exponentialPdf = lam rate. lam x. exp (exponentialLogPdf rate x)

let gammaSample = lam shape. lam scale. mulf (exp (_logOfGamma shape)) (_scale scale)
let gammaLogPdf = lam shape. lam scale. lam x.
  if and (geqf x 0.) (ltf x inf) then
    #var"core.gamma_log_density" x (_shape shape) (_scale scale)
  else _impossible
let gammaPdf = lam shape. lam scale. lam x. exp (gammaLogPdf shape scale x)

let betaSample = lam a. lam b. divf 1. (addf 1. (exp (subf (_logOfGamma b) (_logOfGamma a))))
let betaLogPdf = lam a. lam b. lam x.
  if geqf x 0. then #var"core.beta_log_density" x (_shape a) (_shape b) else _impossible
let betaPdf = lam a. lam b. lam x. exp (betaLogPdf a b x)

let lomaxSample = lam shape. lam scale.
  mulf (_scale scale) (subf (exp (exponentialSample shape)) 1.)
let lomaxLogPdf = lam shape. lam scale. lam x.
  if ltf x 0. then _impossible
  else
    let decay = mulf (addf shape 1.) (log (addf 1. (divf x scale))) in
    subf (log (divf (_shape shape) (_scale scale))) decay
let lomaxPdf = lam shape. lam scale. lam x. exp (lomaxLogPdf shape scale x)

let poissonSample = lam rate. #var"core.plain_poisson" (_bits ()) (_size "a rate" rate)
let poissonLogPmf = lam rate. lam k.
  if lti k 0 then _impossible else #var"core.poisson_log_density" k (_size "a rate" rate)
let poissonPmf = lam rate. lam k. exp (poissonLogPmf rate k)

let bernoulliSample = lam p. ltf (uniformSample ()) (_chance p)
let bernoulliPmf = lam p. lam truth. if truth then _chance p else subf 1. (_chance p)
let bernoulliLogPmf = lam p. lam truth. log (bernoulliPmf p truth)

-- How many of n uniform draws are below p. Their median is a beta draw, which settles half of them.
let binomialSample : Float -> Int -> Int = lam p. lam n.
  recursive let count = lam below. lam p. lam n.
    if eqi n 0 then below
    else if leqi n 16 then
      count (if ltf (uniformSample ()) p then addi below 1 else below) p (subi n 1)
    else
      let rank = addi (divi n 2) 1 in
      let median = betaSample (int2float rank) (int2float (addi (subi n rank) 1)) in
      if leqf p median then count below (divf p median) (subi rank 1)
      else count (addi below rank) (divf (subf p median) (subf 1. median)) (subi n rank)
  in
  count 0 (_chance p) (_count n)
let binomialLogPmf = lam p. lam n. lam k.
  if or (lti k 0) (gti k (_count n)) then _impossible
  else
    let failures = _timesLog (int2float (subi n k)) (subf 1. (_chance p)) in
    _sum [logCombination n k, _timesLog (int2float k) p, failures]
let binomialPmf = lam p. lam n. lam k. exp (binomialLogPmf p n k)

-- The failures before the nth success.
let negativeBinomialSample = lam n. lam p.
  let odds = divf (subf 1. p) (_positive "a probability" (_chance p)) in
  poissonSample (mulf odds (gammaSample (int2float n) 1.))
let negativeBinomialLogPmf = lam n. lam p. lam k.
  if lti k 0 then _impossible
  else addf (log p) (binomialLogPmf p (subi (addi n k) 1) (subi n 1))
let negativeBinomialPmf = lam n. lam p. lam k. exp (negativeBinomialLogPmf n p k)

let geometricSample = lam p. negativeBinomialSample 1 p
let geometricLogPmf = lam p. lam k. negativeBinomialLogPmf 1 p k
let geometricPmf = lam p. lam k. exp (geometricLogPmf p k)

let _logBeta = lam shapes.
  subf (_sum (map (lam a. logGamma (_shape a)) shapes)) (logGamma (_sum shapes))

let betabinSample = lam n. lam a. lam b. binomialSample (betaSample a b) n
let betabinLogPmf = lam n. lam a. lam b. lam k.
  if or (lti k 0) (gti k n) then _impossible
  else
    let after = _logBeta [addf a (int2float k), addf b (int2float (subi n k))] in
    addf (logCombination n k) (subf after (_logBeta [a, b]))
let betabinPmf = lam n. lam a. lam b. lam k. exp (betabinLogPmf n a b k)

let _total = lam weights. _positive "a total weight" (_sum (map (_size "a weight") weights))

-- The weights of these two samplers need not add up to 1.
let categoricalSample : [Float] -> Int = lam weights.
  let point = mulf (uniformSample ()) (_total weights) in
  recursive let from = lam i. lam below.
    let upTo = addf below (get weights i) in
    if and (leqf point upTo) (gtf upTo 0.) then i else from (addi i 1) upTo
  in
  from 0 0.
let multinomialSample : [Float] -> Int -> [Int] = lam weights. lam n.
  _total weights;
  let remaining =
    foldr (lam weight. lam later. cons (addf weight (head later)) later) [0.] weights
  in
  let draw = lam soFar : ([Int], Int). lam weight.
    let share = if eqf weight 0. then 0. else divf weight (get remaining (length soFar.0)) in
    let k = binomialSample share soFar.1 in
    (snoc soFar.0 k, subi soFar.1 k)
  in
  (foldl draw ([], n) weights).0

let categoricalPmf : [Float] -> Int -> Float = lam chances. lam k.
  if or (lti k 0) (geqi k (length chances)) then 0. else _chance (get chances k)
let categoricalLogPmf = lam chances. lam k. log (categoricalPmf chances k)

let _sumOfPairs = lam f. lam parameters. lam point.
  if eqi (length parameters) (length point) then
    _sum (mapi (lam i. lam x. f (get parameters i) x) point)
  else error "the parameters and the point differ in length"

let multinomialLogPmf : [Float] -> [Int] -> Float = lam chances. lam counts.
  let term = lam p. lam k.
    if lti k 0 then _impossible else subf (_timesLog (int2float k) (_chance p)) (logFactorial k)
  in
  addf (logFactorial (foldl addi 0 counts)) (_sumOfPairs term chances counts)
let multinomialPmf = lam chances. lam counts. exp (multinomialLogPmf chances counts)

let dirichletSample : [Float] -> [Float] = lam shapes.
  let logs = map _logOfGamma shapes in
  let top = foldl maxf _impossible logs in
  let parts = map (lam x. exp (subf x top)) logs in
  let total = _sum parts in
  map (lam x. divf x total) parts
let dirichletLogPdf : [Float] -> [Float] -> Float = lam shapes. lam point.
  if and (eqfApprox 1e-12 (_sum point) 1.) (geqf (foldl minf 1. point) 0.) then
    subf (_sumOfPairs (lam a. _timesLog (subf a 1.)) shapes point) (_logBeta shapes)
  else _impossible
let dirichletPdf = lam shapes. lam point. exp (dirichletLogPdf shapes point)

mexpr
setSeed 1;
let isNear = eqfApprox 1e-10 in
utest gaussianLogPdf 1. 2. 201. with subf -5000. (log (sqrt (mulf 8. pi))) using isNear in
utest gammaPdf 2. 3. 3. with divf (exp -1.) 3. using isNear in
utest betaPdf 2. 3. 0.5 with 1.5 using isNear in
utest lomaxPdf 2. 3. 3. with divf 1. 12. using isNear in
utest dirichletPdf [1., 2., 1.] [0.25, 0.5, 0.25] with 3. using isNear in
utest multinomialPmf [0.5, 0.5, 0.] [1, 2, 0] with 0.375 using isNear in
utest [gammaPdf 2. 1. -1., betaPdf 2. 2. 2., exponentialPdf 1. -1., poissonPmf 1. -1]
with [0., 0., 0., 0.] in
utest uniformContinuousLogPdf 0. 1. 2. with negf inf in
utest [binomialPmf 0. 3 0, binomialPmf 1. 3 3, poissonPmf 0. 0, geometricPmf 1. 0]
with [1., 1., 1., 1.] in
utest (binomialSample 0. 999, binomialSample 1. 999) with (0, 999) in

-- Each frequency is within five standard errors of its chance.
let draws = 50000 in
let agrees = lam chance. lam holds. lam sample.
  let hits = foldl (lam n. lam x. if holds x then addi n 1 else n) 0 sample in
  let spread = sqrt (divf (mulf chance (subf 1. chance)) (int2float draws)) in
  eqfApprox (addf 1e-4 (mulf 5. spread)) (divf (int2float hits) (int2float draws)) chance
in
let follows = lam mass. lam draw.
  let sample = create draws (lam. draw ()) in
  let total = _sum (create 200 mass) in
  foldl and (isNear total 1.) (create 200 (lam k. agrees (mass k) (eqi k) sample))
in
utest follows (poissonPmf 3.) (lam. poissonSample 3.) with true in
utest follows (poissonPmf 40.) (lam. poissonSample 40.) with true in
utest follows (binomialPmf 0.3 150) (lam. binomialSample 0.3 150) with true in
utest follows (negativeBinomialPmf 4 0.4) (lam. negativeBinomialSample 4 0.4) with true in
utest follows (betabinPmf 30 2. 5.) (lam. betabinSample 30 2. 5.) with true in
utest follows (uniformDiscretePdf 3 8) (lam. uniformDiscreteSample 3 8) with true in
utest follows (categoricalPmf [0.25, 0., 0.75]) (lam. categoricalSample [1., 0., 3.]) with true in
utest follows (binomialPmf 0.3 9) (lam. get (multinomialSample [0.5, 0.3, 0.2] 9) 1) with true in
let isBelow = lam point. lam chance. lam draw.
  agrees chance (gtf point) (create draws (lam. draw ()))
in
utest isBelow 3. 0.8413447461 (lam. gaussianSample 1. 2.) with true in
utest isBelow 3. (subf 1. (mulf 2. (exp -1.))) (lam. gammaSample 2. 3.) with true in
utest isBelow 0.5 (subf 1. (exp -1.)) (lam. exponentialSample 2.) with true in
utest isBelow 3. 0.75 (lam. lomaxSample 2. 3.) with true in
utest isBelow 0.5 0.25 (lam. head (dirichletSample [2., 0.5, 0.5])) with true in
utest isBelow 0.5 0.5 (lam. betaSample 0.001 0.001) with true in
()
