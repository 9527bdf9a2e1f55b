-- Infers an epidemic's rates from noisy counts of its sick. The prior and likelihood are Hakaru,
-- Sundials solves the SIR equations, and a Futhark kernel gives the posterior predictive bands.
-- The counts were simulated with an infection rate of 0.5 and a recovery rate of 0.15.
--
--   braidc run examples/epidemic/epidemic.mc -- examples/epidemic/counts.csv
include "common.mc"
include "measure.mc"
include "string.mc"
include "sundials/cvode.mc"
include "./model.hk"
include "./bands.fut"

let people = 1000.
let seed = 1

-- How many are sick on each day from day 1 on, if five were on day 0.
let sickOn : Int -> (Float, Float) -> [Float] = lam days. lam rates.
  let rhs = lam. lam y. lam slope.
    match tensorToSeqExn y with [healthy, sick] in
    let infected = divf (mulf rates.0 (mulf healthy sick)) people in
    iteri (tensorLinearSetExn slope) [negf infected, subf infected (mulf rates.1 sick)]
  in
  let y = tensorOfSeqExn tensorCreateCArrayFloat [2] [subf people 5., 5.] in
  let lsolver = cvodeDlsSolver (cvodeDlsDense y (sundialsMatrixDense 2)) in
  let tol = cvodeSSTolerances 1e-6 1e-8 in
  let s = cvodeInit {lmm = cvodeLMMBDF, tol = tol, lsolver = lsolver, rhs = rhs, t0 = 0., y0 = y} in
  create days (lam day.
    match cvodeSolveNormal {s = s, tend = int2float (addi day 1), y = y} with (_, CVODESuccess _)
    then maxf 1e-9 (tensorLinearGetExn y 1)
    else error "the solver failed")

type State = {rates : (Float, Float), sick : [Float], score : Float}

let stateAt : [Int] -> (Float, Float) -> State = lam counts. lam rates.
  let sick = sickOn (length counts) rates in
  {rates = rates, sick = sick, score = logPosterior rates.0 rates.1 sick counts}

-- Metropolis's walk, from the best of some draws from the prior. Its first third is dropped.
let posterior : [Int] -> Int -> [State] = lam counts. lam steps.
  let starts = map (stateAt counts) (measureDraws prior seed 200).values in
  let best = foldl1 (lam a. lam b. if gtf a.score b.score then a else b) starts in
  let advance = lam walk. lam number.
    let now : State = last walk in
    let proposal = step now.rates.0 now.rates.1 0.006 in
    match measureDraw proposal (addi seed 1) number with Some ((rates, leastGain), _) in
    let next = stateAt counts rates in
    snoc walk (if gtf (subf next.score now.score) leastGain then next else now)
  in
  (splitAt (foldl advance [best] (create steps identity)) (divi steps 3)).1

let readCounts : String -> [Int] = lam path.
  let refuse = lam wanted. lam line. error (join [path, ": expected ", wanted, ", found ", line]) in
  let count = lam row. lam line.
    let day = int2string (addi row 1) in
    match map strTrim (strSplit "," line) with [first, sick] then
      if and (eqString first day) (stringIsInt sick) then string2int sick
      else refuse (join ["day ", day, " and a whole count"]) line
    else refuse "two cells and a comma between them" line
  in
  let lines = filter (lam it. not (null it)) (map strTrim (strSplit "\n" (readFile path))) in
  if lti (length lines) 2 then error (concat path ": expected a header, and a line for each day")
  else if strEndsWith "day,sick" (head lines) then mapi count (tail lines)
  else refuse "the header day,sick" (head lines)

let report : String -> [Float] -> () = lam name. lam values.
  let mean = lam xs. divf (foldl addf 0. xs) (int2float (length xs)) in
  let centre = mean values in
  let spread = sqrt (mean (map (lam x. pow (subf x centre) 2.) values)) in
  let rounded = lam x. float2string (divf (int2float (roundfi (mulf x 1e3))) 1e3) in
  printLn (join [name, " ", rounded centre, " +- ", rounded spread])

mexpr
let counts = match argv with [_, path] then readCounts path else error "name one file of counts" in
let states = posterior counts 3000 in
report "infection" (map (lam it. it.rates.0) states);
report "recovery" (map (lam it. it.rates.1) states);
let simulate = lam number. lam state : State.
  match measureDraw (counted state.sick) (addi seed 2) number with Some (run, _) in run
in
let row = lam day. lam band.
  let cells = [addi day 1, get counts day, band.low, band.median, band.high] in
  printLn (strJoin "\t" (map int2string cells))
in
printLn "day\tcount\t5%\t50%\t95%";
iteri row (bands (mapi simulate states))
