-- A pendulum of length 1 in Cartesian coordinates, as a DAE. It is let go from the horizontal, and
-- the solver stops it as it passes the lowest point, after a quarter of its period.
--
--   braidc run examples/pendulum.mc
include "common.mc"
include "sundials/ida.mc"

let gravity = 9.81

-- The position, the velocity and the rod's tension. The last equation says that the length does not
-- change, differentiated twice so that it gives the tension.
let motion : IdaResFn = lam. lam state. lam slope. lam residuals.
  match (tensorToSeqExn state, tensorToSeqExn slope)
  with ([x, y, u, v, tension], [dx, dy, du, dv, _]) in
  iteri (tensorLinearSetExn residuals) [
    subf dx u,
    subf dy v,
    addf du (mulf tension x),
    addf dv (addf (mulf tension y) gravity),
    subf (addf (mulf u u) (mulf v v)) (addf tension (mulf gravity y))
  ]

let across : IdaRootFn = lam. lam state. lam. lam roots.
  tensorLinearSetExn roots 0 (tensorLinearGetExn state 0)

mexpr
let vector = tensorOfSeqExn tensorCreateCArrayFloat [5] in
match (vector [1., 0., 0., 0., 0.], vector (make 5 0.)) with (state, slope) in
let session = idaInit {
  tol = idaSSTolerances 1e-9 1e-9,
  nlsolver = sundialsNonlinearSolverNewtonMake state,
  lsolver = idaDlsSolver (idaDlsDense state (sundialsMatrixDense 5)),
  resf = motion,
  varid = vector (snoc (make 4 idaVarIdDifferential) idaVarIdAlgebraic),
  roots = (1, across),
  t = 0.,
  y = state,
  yp = slope
} in
let goal = {tend = 1., y = state, yp = slope} in
match (idaCalcICYaYd session goal, idaSolveNormal session goal)
with (IdaCalcICOK _, (t, IdaRootsFound _)) then
  printLn (concat "period " (float2string (mulf 4. t)));
  printLn (concat "tension " (float2string (tensorLinearGetExn state 4)))
else error "the solver failed"
