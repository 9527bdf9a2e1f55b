-- Systems of nonlinear equations F(u) = 0, by Sundials' KINSOL.
include "./sundials.mc"

-- Takes u, and fills in F(u). For `kinsolFixedPoint` the equation is F(u) = u.
type KinsolResFn = Tensor[Float] -> Tensor[Float] -> ()

type KinsolHandle
external _kinsolOpen ! : Int -> Tensor[Float] -> KinsolHandle
external _kinsolSolve !
  : KinsolHandle -> Tensor[Float] -> KinsolResFn -> Int -> Tensor[Float] -> Tensor[Float]
  -> Tensor[Float] -> Int

-- KINSOL's manual explains these, under the flags in `_kinsolResult`.
type KinsolError
con KinsolMissingLinearSolver : () -> KinsolError
con KinsolIllInput : () -> KinsolError
con KinsolLineSearchNonConvergence : () -> KinsolError
con KinsolMaxIterationsReached : () -> KinsolError
con KinsolMaxNewtonStepExceeded : () -> KinsolError
con KinsolLineSearchBetaConditionFailure : () -> KinsolError
con KinsolLinearSolverNoRecovery : () -> KinsolError
con KinsolLinearSolverInitFailure : () -> KinsolError
con KinsolLinearSetupFailure : () -> KinsolError
con KinsolLinearSolveFailure : () -> KinsolError
con KinsolSystemFunctionFailure : () -> KinsolError
con KinsolFirstSystemFunctionFailure : () -> KinsolError
con KinsolRepeatedSystemFunctionFailure : () -> KinsolError

type KinsolSolverResult
con KinsolSuccess : () -> KinsolSolverResult
con KinsolInitialGuessOK : () -> KinsolSolverResult
con KinsolStoppedOnStepTol : () -> KinsolSolverResult
con KinsolError : KinsolError -> KinsolSolverResult

let _kinsolResult : Int -> KinsolSolverResult = lam flag.
  switch flag
  case 0 then KinsolSuccess ()
  case 1 then KinsolInitialGuessOK ()
  case 2 then KinsolStoppedOnStepTol ()
  case _ then KinsolError (
    switch flag
    case -5 then KinsolLineSearchNonConvergence ()
    case -6 then KinsolMaxIterationsReached ()
    case -7 then KinsolMaxNewtonStepExceeded ()
    case -8 then KinsolLineSearchBetaConditionFailure ()
    case -9 then KinsolLinearSolverNoRecovery ()
    case -10 then KinsolLinearSolverInitFailure ()
    case -11 then KinsolLinearSetupFailure ()
    case -12 then KinsolLinearSolveFailure ()
    case -13 then KinsolSystemFunctionFailure ()
    case -14 then KinsolFirstSystemFunctionFailure ()
    case -15 then KinsolRepeatedSystemFunctionFailure ()
    case _ then KinsolIllInput ()
    end)
  end

type KinsolStrategy = {flag : Int}
let kinsolNewton : KinsolStrategy = {flag = 0}
let kinsolLineSearch : KinsolStrategy = {flag = 1}
let kinsolPicard : KinsolStrategy = {flag = 2}
let kinsolFixedPoint : KinsolStrategy = {flag = 3}

-- A dense linear solver, for vectors like `u`, that works in the matrix.
type KinsolDlsDense = SundialsMatrixDense
let kinsolDlsDense : NvectorSerial -> SundialsMatrixDense -> KinsolDlsDense =
  lam u. lam m. _sundialsDense u m

-- With a Jacobian from finite differences.
type KinsolDlsSolverSession = SundialsMatrixDense
let kinsolDlsSolver : KinsolDlsDense -> KinsolDlsSolverSession = lam dense. dense

type KinsolSession = {handle : KinsolHandle, matrix : SundialsMatrixDense, resf : KinsolResFn}
type KinsolInitArg = {lsolver : KinsolDlsSolverSession, resf : KinsolResFn, u : NvectorSerial}

let kinsolInit : KinsolInitArg -> KinsolSession = lam arg.
  let order = _sundialsFit "kinsolInit" arg.lsolver [arg.u] in
  {handle = _kinsolOpen order arg.u, matrix = arg.lsolver, resf = arg.resf}

-- The scales should bring the parts of u, and those of F(u), to like sizes.
type KinsolSolveArg = {
  s : KinsolSession,
  u : NvectorSerial,
  strategy : KinsolStrategy,
  uScale : NvectorSerial,
  fScale : NvectorSerial
}

-- Replaces the guess in `u` by a solution.
let kinsolSolve : KinsolSolveArg -> KinsolSolverResult = lam arg.
  match arg with {s = s, u = u, uScale = uScale, fScale = fScale} in
  _sundialsFit "kinsolSolve" s.matrix [u, uScale, fScale];
  _kinsolResult (_kinsolSolve s.handle s.matrix.columns s.resf arg.strategy.flag u uScale fScale)

mexpr
let solve = lam strategy. lam scale. lam f.
  let one = lam x. tensorCreateCArrayFloat [1] (lam. x) in
  let u = one 1. in
  let resf = lam u. lam r. tensorSetExn r [0] (f (tensorGetExn u [0])) in
  let lsolver = kinsolDlsSolver (kinsolDlsDense u (sundialsMatrixDense 1)) in
  let s = kinsolInit {lsolver = lsolver, resf = resf, u = u} in
  let result =
    kinsolSolve {s = s, u = u, strategy = strategy, uScale = one scale, fScale = one 1.}
  in
  (result, roundfi (mulf 1e4 (tensorGetExn u [0])))
in
let squareIs = lam target. lam x. subf (mulf x x) target in
utest solve kinsolNewton 1. (squareIs 2.) with (KinsolSuccess (), 14142) in
utest solve kinsolLineSearch 1. (squareIs 1.) with (KinsolInitialGuessOK (), 10000) in
utest solve kinsolFixedPoint 1. (lam x. divf 1. (addf 1. x)) with (KinsolSuccess (), 6180) in
utest (solve kinsolNewton -1. (squareIs 2.)).0 with KinsolError (KinsolIllInput ()) in
()
