-- Ordinary differential equations y' = f(t, y), by Sundials' CVODE.
include "./sundials.mc"

-- Takes t and y, and fills in y'.
type CVODERHS = Float -> Tensor[Float] -> Tensor[Float] -> ()

type CVODEHandle
external _cvodeOpen ! : Bool -> Float -> Float -> Float -> Int -> Tensor[Float] -> CVODEHandle
external _cvodeSolve !
  : CVODEHandle -> Tensor[Float] -> CVODERHS -> Float -> Tensor[Float] -> (Int, Float)
external _cvodeSetStopTime ! : CVODEHandle -> Float -> ()

-- CVODE's manual explains these, under the flags in `_cvodeResult`.
type CVODESolveError
con CVODEIllInput : () -> CVODESolveError
con CVODETooClose : () -> CVODESolveError
con CVODETooMuchWork : () -> CVODESolveError
con CVODETooMuchAccuracy : () -> CVODESolveError
con CVODEErrFailure : () -> CVODESolveError
con CVODEConvergenceFailure : () -> CVODESolveError
con CVODELinearInitFailure : () -> CVODESolveError
con CVODELinearSetupFailure : () -> CVODESolveError
con CVODELinearSolveFailure : () -> CVODESolveError
con CVODERhsFuncFailure : () -> CVODESolveError
con CVODEFirstRhsFuncFailure : () -> CVODESolveError
con CVODERepeatedRhsFuncFailure : () -> CVODESolveError
con CVODEUnrecoverableRhsFuncFailure : () -> CVODESolveError
con CVODERootFuncFailure : () -> CVODESolveError
con CVODEErrUnspecified : () -> CVODESolveError

type CVODESolverResult
con CVODESuccess : () -> CVODESolverResult
con CVODERootsFound : () -> CVODESolverResult
con CVODEStopTimeReached : () -> CVODESolverResult
con CVODESolveError : CVODESolveError -> CVODESolverResult

let _cvodeResult : Int -> CVODESolverResult = lam flag.
  switch flag
  case 0 then CVODESuccess ()
  case 1 then CVODEStopTimeReached ()
  case 2 then CVODERootsFound ()
  case _ then CVODESolveError (
    switch flag
    case -1 then CVODETooMuchWork ()
    case -2 then CVODETooMuchAccuracy ()
    case -3 then CVODEErrFailure ()
    case -4 then CVODEConvergenceFailure ()
    case -5 then CVODELinearInitFailure ()
    case -6 then CVODELinearSetupFailure ()
    case -7 then CVODELinearSolveFailure ()
    case -8 then CVODERhsFuncFailure ()
    case -9 then CVODEFirstRhsFuncFailure ()
    case -10 then CVODERepeatedRhsFuncFailure ()
    case -11 then CVODEUnrecoverableRhsFuncFailure ()
    case -12 then CVODERootFuncFailure ()
    case -22 then CVODEIllInput ()
    case -27 then CVODETooClose ()
    case _ then CVODEErrUnspecified ()
    end)
  end

-- A dense linear solver, for vectors like `y`, that works in the matrix.
type CVODEDlsDense = SundialsMatrixDense
let cvodeDlsDense : NvectorSerial -> SundialsMatrixDense -> CVODEDlsDense =
  lam y. lam m. _sundialsDense y m

-- With a Jacobian from finite differences.
type CVODEDlsSolverSession = SundialsMatrixDense
let cvodeDlsSolver : CVODEDlsDense -> CVODEDlsSolverSession = lam dense. dense

type CVODETolerance = SundialsTolerance
let cvodeSSTolerances : Float -> Float -> CVODETolerance =
  lam relative. lam absolute. {relative = relative, absolute = absolute}
let cvodeDefaultTolerances = cvodeSSTolerances 1e-4 1e-8

type CVODELinearMultistepMethod = {isStiff : Bool}
let cvodeLMMAdams : CVODELinearMultistepMethod = {isStiff = false}
let cvodeLMMBDF : CVODELinearMultistepMethod = {isStiff = true}

type CVODESession = {handle : CVODEHandle, matrix : SundialsMatrixDense, rhs : CVODERHS}

type CVODEInitArg = {
  lmm : CVODELinearMultistepMethod,
  tol : CVODETolerance,
  lsolver : CVODEDlsSolverSession,
  rhs : CVODERHS,
  t0 : Float,
  y0 : NvectorSerial
}

let cvodeInit : CVODEInitArg -> CVODESession = lam arg.
  let order = _sundialsFit "cvodeInit" arg.lsolver [arg.y0] in
  let handle = _cvodeOpen arg.lmm.isStiff arg.tol.relative arg.tol.absolute arg.t0 order arg.y0 in
  {handle = handle, matrix = arg.lsolver, rhs = arg.rhs}

type CVODESolveNormalArg = {s : CVODESession, tend : Float, y : NvectorSerial}

-- Advances to `tend`. Gives the time that it reached, and leaves the solution there in `y`.
let cvodeSolveNormal : CVODESolveNormalArg -> (Float, CVODESolverResult) = lam arg.
  _sundialsFit "cvodeSolveNormal" arg.s.matrix [arg.y];
  match _cvodeSolve arg.s.handle arg.s.matrix.columns arg.s.rhs arg.tend arg.y with (flag, t) in
  (t, _cvodeResult flag)

-- The solver never steps past this time.
let cvodeSetStopTime : CVODESession -> Float -> () = lam s. lam t. _cvodeSetStopTime s.handle t

mexpr
-- y' = -y from y(0) = 1.
let decay = lam lmm. lam tol. lam stop. lam tend.
  let y = tensorCreateCArrayFloat [1] (lam. 1.) in
  let rhs = lam. lam y. lam slope. tensorSetExn slope [0] (negf (tensorGetExn y [0])) in
  let lsolver = cvodeDlsSolver (cvodeDlsDense y (sundialsMatrixDense 1)) in
  let s = cvodeInit {lmm = lmm, tol = tol, lsolver = lsolver, rhs = rhs, t0 = 0., y0 = y} in
  cvodeSetStopTime s stop;
  match cvodeSolveNormal {s = s, tend = tend, y = y} with (t, result) in
  (t, result, roundfi (mulf 1e6 (tensorGetExn y [0])))
in
let tight = cvodeSSTolerances 1e-10 1e-12 in
utest decay cvodeLMMAdams tight 5. 1. with (1., CVODESuccess (), 367879) in
utest decay cvodeLMMBDF tight 2. 5. with (2., CVODEStopTimeReached (), 135335) in
utest (decay cvodeLMMBDF (cvodeSSTolerances 1e-30 1e-30) 5. 1.).1
with CVODESolveError (CVODETooMuchAccuracy ()) in
utest (decay cvodeLMMBDF (cvodeSSTolerances -1. 0.) 5. 1.).1
with CVODESolveError (CVODEIllInput ()) in
()
