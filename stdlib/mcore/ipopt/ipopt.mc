-- Nonlinear programs, by Ipopt: the least f(x) with bounds on x and on g(x).
include "common.mc"
include "math.mc"
include "tensor.mc"

type Vector = Tensor[Float]

-- Each takes x. All but the first fill in their last vector.
type IpoptEvalF = Vector -> Float
type IpoptEvalGradF = Vector -> Vector -> ()
type IpoptEvalG = Vector -> Vector -> ()
type IpoptEvalJacG = Vector -> Vector -> ()

-- From s, x and l: the lower triangle of the Hessian of s f(x) + l . g(x).
type IpoptEvalH = Float -> Vector -> Vector -> Vector -> ()

-- The row and column of each entry that a callback gives. Entries for one place are added.
type IpoptStructure = [(Int, Int)]

type IpoptHandle
external _ipoptOpen !
  : Int -> Vector -> Vector -> Int -> Vector -> Vector -> Int -> Int -> IpoptHandle
external _ipoptSetText ! : IpoptHandle -> String -> String -> ()
external _ipoptSetFloat ! : IpoptHandle -> String -> Float -> ()
external _ipoptSetInt ! : IpoptHandle -> String -> Int -> ()
external _ipoptSolve !
  : IpoptHandle -> IpoptEvalF -> IpoptEvalGradF -> IpoptEvalG -> IpoptEvalJacG -> IpoptEvalH
  -> Tensor[Int] -> Tensor[Int] -> Vector -> (Int, Float)

-- Ipopt's manual explains these.
type IpoptReturnStatus
con SolveSucceeded : () -> IpoptReturnStatus
con SolvedToAcceptableLevel : () -> IpoptReturnStatus
con InfeasibleProblemDetected : () -> IpoptReturnStatus
con SearchDirectionBecomesTooSmall : () -> IpoptReturnStatus
con DivergingIterates : () -> IpoptReturnStatus
con UserRequestedStop : () -> IpoptReturnStatus
con FeasiblePointFound : () -> IpoptReturnStatus
con MaximumIterationsExceeded : () -> IpoptReturnStatus
con RestorationFailed : () -> IpoptReturnStatus
con ErrorInStepComputation : () -> IpoptReturnStatus
con MaximumCpuTimeExceeded : () -> IpoptReturnStatus
con NotEnoughDegreesOfFreedom : () -> IpoptReturnStatus
con InvalidProblemDefinition : () -> IpoptReturnStatus
con InvalidOption : () -> IpoptReturnStatus
con InvalidNumberDetected : () -> IpoptReturnStatus
con UnrecoverableException : () -> IpoptReturnStatus
con NonIpoptExceptionThrown : () -> IpoptReturnStatus
con InsufficientMemory : () -> IpoptReturnStatus
con InternalError : () -> IpoptReturnStatus

let _ipoptStatus : Int -> IpoptReturnStatus = lam code.
  switch code
  case 0 then SolveSucceeded ()
  case 1 then SolvedToAcceptableLevel ()
  case 2 then InfeasibleProblemDetected ()
  case 3 then SearchDirectionBecomesTooSmall ()
  case 4 then DivergingIterates ()
  case 5 then UserRequestedStop ()
  case 6 then FeasiblePointFound ()
  case -1 then MaximumIterationsExceeded ()
  case -2 then RestorationFailed ()
  case -3 then ErrorInStepComputation ()
  -- The second is the limit on wall time.
  case -4 | -5 then MaximumCpuTimeExceeded ()
  case -10 then NotEnoughDegreesOfFreedom ()
  case -11 then InvalidProblemDefinition ()
  case -12 then InvalidOption ()
  case -13 then InvalidNumberDetected ()
  case -100 then UnrecoverableException ()
  case -101 then NonIpoptExceptionThrown ()
  case -102 then InsufficientMemory ()
  case _ then InternalError ()
  end

type IpoptCreateNLPArg = {
  evalF : IpoptEvalF,
  evalGradF : IpoptEvalGradF,
  evalG : IpoptEvalG,
  jacGStructure : IpoptStructure,
  evalJacG : IpoptEvalJacG,
  hStructure : IpoptStructure,
  evalH : IpoptEvalH,
  lb : Vector,
  ub : Vector,
  constraintsLb : Vector,
  constraintsUb : Vector
}

type IpoptNLP = {
  handle : IpoptHandle,
  size : Int,
  problem : IpoptCreateNLPArg,
  structures : (Tensor[Int], Tensor[Int])
}

let ipoptCreateNLP : IpoptCreateNLPArg -> IpoptNLP = lam arg.
  match (tensorSize arg.lb, tensorSize arg.constraintsLb) with (n, m) in
  let bounds = lam size. lam t.
    if tensorHasShape t [size] then tensorCreateCArrayFloat [size] (tensorGetExn t)
    else error "ipoptCreateNLP: lower and upper bounds must be vectors of one size"
  in
  let structure = lam rows. lam entries : IpoptStructure.
    let isBelow = lam limit. lam i. and (geqi i 0) (lti i limit) in
    let places = lam entry : (Int, Int).
      if and (isBelow rows entry.0) (isBelow n entry.1) then [entry.0, entry.1]
      else error "ipoptCreateNLP: an entry of a structure is outside its matrix"
    in
    tensorOfSeqExn tensorCreateCArrayInt [length entries, 2] (joinMap places entries)
  in
  let structures = (structure m arg.jacGStructure, structure n arg.hStructure) in
  let handle =
    _ipoptOpen n (bounds n arg.lb) (bounds n arg.ub) m (bounds m arg.constraintsLb)
      (bounds m arg.constraintsUb) (length arg.jacGStructure) (length arg.hStructure)
  in
  {handle = handle, size = n, problem = arg, structures = structures}

-- After an option that Ipopt refuses, `ipoptSolve` gives `InvalidOption`.
let ipoptAddStrOption : IpoptNLP -> String -> String -> () =
  lam p. lam key. lam value. _ipoptSetText p.handle key value
let ipoptAddNumOption : IpoptNLP -> String -> Float -> () =
  lam p. lam key. lam value. _ipoptSetFloat p.handle key value
let ipoptAddIntOption : IpoptNLP -> String -> Int -> () =
  lam p. lam key. lam value. _ipoptSetInt p.handle key value

-- Replaces the guess in `x`, which must come from `tensorCreateCArrayFloat`, by the last iterate.
-- Gives the objective there too.
let ipoptSolve : IpoptNLP -> Vector -> (IpoptReturnStatus, Float) = lam p. lam x.
  (if tensorHasShape x [p.size] then () else error "ipoptSolve: the guess does not fit the bounds");
  match (p.problem, p.structures) with (own, (jacobian, hessian)) in
  match
    _ipoptSolve p.handle own.evalF own.evalGradF own.evalG own.evalJacG own.evalH jacobian hessian x
  with (code, objective) in
  (_ipoptStatus code, objective)

mexpr
-- The least x * x with x at least 2.
let solve = lam option.
  let vector = lam xs. tensorOfSeqExn tensorCreateCArrayFloat [length xs] xs in
  let only = lam x. tensorGetExn x [0] in
  let p = ipoptCreateNLP {
    evalF = lam x. mulf (only x) (only x),
    evalGradF = lam x. lam slope. tensorSetExn slope [0] (mulf 2. (only x)),
    evalG = lam. lam. (),
    jacGStructure = [],
    evalJacG = lam. lam. (),
    hStructure = [(0, 0)],
    evalH = lam weight. lam. lam. lam h. tensorSetExn h [0] (mulf 2. weight),
    lb = vector [2.], ub = vector [inf], constraintsLb = vector [], constraintsUb = vector []
  } in
  ipoptAddStrOption p "sb" "yes";
  ipoptAddIntOption p "print_level" 0;
  option p;
  match ipoptSolve p (vector [5.]) with (status, objective) in
  (status, roundfi (mulf 1e4 objective))
in
utest solve (lam. ()) with (SolveSucceeded (), 40000) in
utest (solve (lam p. ipoptAddIntOption p "max_iter" 1)).0 with MaximumIterationsExceeded () in
utest (solve (lam p. ipoptAddIntOption p "max_iter" 10000000000)).0 with InvalidOption () in
()
