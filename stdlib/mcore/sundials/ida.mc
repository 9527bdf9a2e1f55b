-- Differential-algebraic equations F(t, y, y') = 0, by Sundials' IDA.
include "./sundials.mc"

-- Each takes t, y and y', and fills in its last tensor.
type IdaResFn = Float -> Tensor[Float] -> Tensor[Float] -> Tensor[Float] -> ()
type IdaRootFn = IdaResFn

let idaNoRoots : (Int, IdaRootFn) = (0, lam. lam. lam. lam. ())

-- `res` holds the residuals, and `tmp` is scratch space.
type IdaJacArgs = {
  t : Float,
  y : Tensor[Float],
  yp : Tensor[Float],
  res : Tensor[Float],
  c : Float,
  tmp : (Tensor[Float], Tensor[Float], Tensor[Float])
}

-- Fills in dF/dy + c dF/dy'.
type IdaJacFn = IdaJacArgs -> SundialsMatrixDense -> ()

type IdaHandle
type IdaPlainJacFn = Float -> Float -> Tensor[Float] -> Tensor[Float] -> Tensor[Float] -> ()
external _idaOpen ! : Float -> Float -> Bool -> Int -> Tensor[Float] -> IdaHandle
external _idaRestart ! : IdaHandle -> Int -> Float -> Tensor[Float] -> Tensor[Float] -> ()
external _idaRun !
  : IdaHandle -> Tensor[Float] -> IdaResFn -> IdaRootFn -> IdaPlainJacFn -> Bool -> Float
  -> Tensor[Float] -> Tensor[Float] -> (Int, Float)
external _idaSetStopTime ! : IdaHandle -> Float -> ()

type IdaCalcICResult
con IdaCalcICOK : () -> IdaCalcICResult
con IdaVarIdNotSet : () -> IdaCalcICResult
con IdaCalcICError : () -> IdaCalcICResult

-- IDA's manual explains these, under the flags in `_idaResult`.
type IdaSolveError
con IdaIllInput : () -> IdaSolveError
con IdaTooMuchWork : () -> IdaSolveError
con IdaTooMuchAccuracy : () -> IdaSolveError
con IdaErrFailure : () -> IdaSolveError
con IdaConvergenceFailure : () -> IdaSolveError
con IdaLinearInitFailure : () -> IdaSolveError
con IdaLinearSetupFailure : () -> IdaSolveError
con IdaLinearSolveFailure : () -> IdaSolveError
con IdaConstraintFailure : () -> IdaSolveError
con IdaFirstResFuncFailure : () -> IdaSolveError
con IdaRepeatedResFuncFailure : () -> IdaSolveError
con IdaResFuncFailure : () -> IdaSolveError
con IdaRootFuncFailure : () -> IdaSolveError
con IdaErrUnspecified : () -> IdaSolveError

type IdaSolverResult
con IdaSuccess : () -> IdaSolverResult
con IdaStopTimeReached : () -> IdaSolverResult
con IdaRootsFound : () -> IdaSolverResult
con IdaSolveError : IdaSolveError -> IdaSolverResult

let _idaIllInput = -22

let _idaResult : Int -> IdaSolverResult = lam flag.
  switch flag
  case 0 then IdaSuccess ()
  case 1 then IdaStopTimeReached ()
  case 2 then IdaRootsFound ()
  case _ then IdaSolveError (
    switch flag
    case -1 then IdaTooMuchWork ()
    case -2 then IdaTooMuchAccuracy ()
    case -3 then IdaErrFailure ()
    case -4 then IdaConvergenceFailure ()
    case -5 then IdaLinearInitFailure ()
    case -6 then IdaLinearSetupFailure ()
    case -7 then IdaLinearSolveFailure ()
    case -8 then IdaResFuncFailure ()
    case -9 then IdaRepeatedResFuncFailure ()
    case -10 then IdaRootFuncFailure ()
    case -11 then IdaConstraintFailure ()
    case -12 then IdaFirstResFuncFailure ()
    case _ then if eqi flag _idaIllInput then IdaIllInput () else IdaErrUnspecified ()
    end)
  end

-- A dense linear solver, for vectors like `y`, that works in the matrix.
type IdaDlsDense = SundialsMatrixDense
let idaDlsDense : NvectorSerial -> SundialsMatrixDense -> IdaDlsDense =
  lam y. lam m. _sundialsDense y m

type IdaDlsSolverSession = {matrix : SundialsMatrixDense, jacobian : Option IdaJacFn}

-- With a Jacobian from finite differences.
let idaDlsSolver : IdaDlsDense -> IdaDlsSolverSession = lam dense.
  {matrix = dense, jacobian = None ()}

let idaDlsSolverJacf : IdaJacFn -> IdaDlsDense -> IdaDlsSolverSession = lam jacobian. lam dense.
  {matrix = dense, jacobian = Some jacobian}

let idaVarIdAlgebraic = 0.
let idaVarIdDifferential = 1.

type IdaTolerance = SundialsTolerance
let idaSSTolerances : Float -> Float -> IdaTolerance =
  lam relative. lam absolute. {relative = relative, absolute = absolute}

type IdaSession = {
  handle : IdaHandle,
  isNewton : Bool,
  matrix : SundialsMatrixDense,
  resf : IdaResFn,
  rootf : Tensor[IdaRootFn],
  jacobian : IdaPlainJacFn
}

-- `roots` has the number of functions whose zeros end a step, and their code.
type IdaReinitArg = {roots : (Int, IdaRootFn), t : Float, y : NvectorSerial, yp : NvectorSerial}

let idaReinit : IdaSession -> IdaReinitArg -> () = lam s. lam arg.
  _sundialsFit "IDA's initial values" s.matrix [arg.y, arg.yp];
  _idaRestart s.handle arg.roots.0 arg.t arg.y arg.yp;
  tensorSetExn s.rootf [] arg.roots.1

-- `varid` says of each variable whether it is algebraic or differential.
type IdaInitArg = {
  tol : IdaTolerance,
  nlsolver : SundialsNonlinearSolver,
  lsolver : IdaDlsSolverSession,
  resf : IdaResFn,
  varid : NvectorSerial,
  roots : (Int, IdaRootFn),
  t : Float,
  y : NvectorSerial,
  yp : NvectorSerial
}

let idaInit : IdaInitArg -> IdaSession = lam arg.
  match arg.lsolver with {matrix = matrix, jacobian = jacobian} in
  let order = _sundialsFit "idaInit" matrix [arg.varid] in
  let scratch = lam. tensorCreateUninitFloat [order] in
  let tmp = (scratch (), scratch (), scratch ()) in
  let fill = optionGetOr (lam. lam. ()) jacobian in
  let s = {
    handle = _idaOpen arg.tol.relative arg.tol.absolute (optionIsSome jacobian) order arg.varid,
    isNewton = arg.nlsolver.isNewton,
    matrix = matrix,
    resf = arg.resf,
    rootf = tensorCreateDense [] (lam. arg.roots.1),
    jacobian = lam t. lam c. lam y. lam yp. lam res.
      fill {t = t, y = y, yp = yp, res = res, c = c, tmp = tmp} matrix
  } in
  idaReinit s {roots = arg.roots, t = arg.t, y = arg.y, yp = arg.yp};
  s

type IdaSolveNormalArg = {tend : Float, y : NvectorSerial, yp : NvectorSerial}
type IdaCalcICYaYdArg = IdaSolveNormalArg

let _idaRunning : Bool -> IdaSession -> IdaSolveNormalArg -> (Int, Float) =
  lam advances. lam s. lam arg.
    _sundialsFit "IDA's results" s.matrix [arg.y, arg.yp];
    let rootf = tensorGetExn s.rootf [] in
    if s.isNewton then
      _idaRun s.handle s.matrix.columns s.resf rootf s.jacobian advances arg.tend arg.y arg.yp
    else (_idaIllInput, 0.)

-- Finds the algebraic part of y, and the differential part of y', for a start towards `tend`.
let idaCalcICYaYd : IdaSession -> IdaCalcICYaYdArg -> IdaCalcICResult = lam s. lam arg.
  if eqi (_idaRunning false s arg).0 0 then IdaCalcICOK () else IdaCalcICError ()

-- Advances to `tend` or to a root. Gives the time that it reached, and leaves the solution there in
-- `y` and `yp`.
let idaSolveNormal : IdaSession -> IdaSolveNormalArg -> (Float, IdaSolverResult) = lam s. lam arg.
  match _idaRunning true s arg with (flag, t) in (t, _idaResult flag)

-- The solver never steps past this time.
let idaSetStopTime : IdaSession -> Float -> () = lam s. lam t. _idaSetStopTime s.handle t

mexpr
-- x' = -x and z = 2x, from x(0) = 1. So z falls to 1 at log 2.
let fall = lam nlsolver. lam solver.
  let vector = lam xs. tensorOfSeqExn tensorCreateCArrayFloat [2] xs in
  match (vector [1., 0.], vector [0., 0.], tensorLinearGetExn) with (y, yp, at) in
  let resf = lam. lam y. lam yp. lam r.
    tensorLinearSetExn r 0 (addf (at yp 0) (at y 0));
    tensorLinearSetExn r 1 (subf (at y 1) (mulf 2. (at y 0)))
  in
  let s = idaInit {
    tol = idaSSTolerances 1e-10 1e-12,
    nlsolver = nlsolver y,
    lsolver = solver (idaDlsDense y (sundialsMatrixDense 2)),
    resf = resf,
    varid = vector [idaVarIdDifferential, idaVarIdAlgebraic],
    roots = (1, lam. lam y. lam. lam g. tensorLinearSetExn g 0 (subf (at y 1) 1.)),
    t = 0., y = y, yp = yp
  } in
  let start = idaCalcICYaYd s {tend = 1., y = y, yp = yp} in
  match idaSolveNormal s {tend = 1., y = y, yp = yp} with (t, result) in
  (start, result, roundfi (mulf 1e6 t))
in
let jacobian = lam args : IdaJacArgs. lam m.
  sundialsMatrixDenseSet m 0 0 (addf 1. args.c);
  sundialsMatrixDenseSet m 1 0 -2.;
  sundialsMatrixDenseSet m 1 1 1.
in
let newton = sundialsNonlinearSolverNewtonMake in
utest fall newton idaDlsSolver with (IdaCalcICOK (), IdaRootsFound (), 693147) in
utest fall newton (idaDlsSolverJacf jacobian) with (IdaCalcICOK (), IdaRootsFound (), 693147) in
utest (fall (sundialsNonlinearSolverFixedPointMake 0) idaDlsSolver).1
with IdaSolveError (IdaIllInput ()) in
()
