-- Robertson's chemical kinetics (1966), a stiff ODE whose rates span nine orders of magnitude.
--
--   braidc run examples/robertson.mc
include "common.mc"
include "sundials/cvode.mc"

let rates : CVODERHS = lam. lam y. lam slope.
  match tensorToSeqExn y with [a, b, c] in
  let made = subf (mulf 0.04 a) (mulf 1e4 (mulf b c)) in
  let used = mulf 3e7 (mulf b b) in
  iteri (tensorLinearSetExn slope) [negf made, subf made used, used]

mexpr
let y = tensorOfSeqExn tensorCreateCArrayFloat [3] [1., 0., 0.] in
let session = cvodeInit {
  lmm = cvodeLMMBDF,
  tol = cvodeSSTolerances 1e-9 1e-18,
  lsolver = cvodeDlsSolver (cvodeDlsDense y (sundialsMatrixDense 3)),
  rhs = rates,
  t0 = 0.,
  y0 = y
} in
recursive let advance = lam t.
  switch cvodeSolveNormal {s = session, tend = t, y = y}
  case (_, CVODESuccess _) then
    printLn (strJoin " " (map float2string (cons t (tensorToSeqExn y))))
  -- CVODE takes at most 500 steps in a call.
  case (_, CVODESolveError (CVODETooMuchWork _)) then advance t
  case _ then error "the solver failed"
  end
in
iter advance [0.4, 4., 40., 4e3, 4e5, 4e7, 1e11]
