-- Vectors and matrices for the solvers of Sundials 6 and 7. They are tensors, and Sundials works on
-- their own memory, so they must come from `tensorCreateCArrayFloat`.
include "string.mc"
include "tensor.mc"

type NvectorSerial = Tensor[Float]

let nvectorSerialWrap : Tensor[Float] -> NvectorSerial = lam t.
  if tensorHasRank t 1 then t else error "nvectorSerialWrap: the tensor's rank is not 1"

let nvectorSerialUnwrap : NvectorSerial -> Tensor[Float] = lam v. v

-- Square, and stored by columns.
type SundialsMatrixDense = {columns : Tensor[Float]}
type SundialsRealArray = Tensor[Float]

let sundialsMatrixDense : Int -> SundialsMatrixDense = lam order.
  {columns = tensorCreateCArrayFloat [order, order] (lam. 0.)}

-- The transpose, which shares the matrix's memory.
let sundialsMatrixDenseUnwrap : SundialsMatrixDense -> Tensor[Float] = lam m. m.columns

let sundialsMatrixDenseGet : SundialsMatrixDense -> Int -> Int -> Float =
  lam m. lam row. lam column. tensorGetExn m.columns [column, row]

let sundialsMatrixDenseSet : SundialsMatrixDense -> Int -> Int -> Float -> () =
  lam m. lam row. lam column. lam x. tensorSetExn m.columns [column, row] x

let sundialsMatrixDenseUpdate : SundialsMatrixDense -> Int -> Int -> (Float -> Float) -> () =
  lam m. lam row. lam column. lam change.
    sundialsMatrixDenseSet m row column (change (sundialsMatrixDenseGet m row column))

type SundialsNonlinearSolver = {isNewton : Bool}

let sundialsNonlinearSolverNewtonMake : NvectorSerial -> SundialsNonlinearSolver =
  lam. {isNewton = true}

-- IDA cannot use one, and gives `IdaIllInput`.
let sundialsNonlinearSolverFixedPointMake : Int -> NvectorSerial -> SundialsNonlinearSolver =
  lam. lam. {isNewton = false}

type SundialsTolerance = {relative : Float, absolute : Float}

-- The C side trusts these sizes.
let _sundialsFit : String -> SundialsMatrixDense -> [NvectorSerial] -> Int =
  lam caller. lam m. lam vectors.
    let order = head (tensorShape m.columns) in
    let isSquare = tensorHasShape m.columns [order, order] in
    match (isSquare, find (lam v. not (tensorHasShape v [order])) vectors) with (true, None _)
    then if gti order 0 then order else error (concat caller ": there are no equations")
    else error (join [caller, ": a vector does not fit the matrix of order ", int2string order])

let _sundialsDense : NvectorSerial -> SundialsMatrixDense -> SundialsMatrixDense =
  lam v. lam m. _sundialsFit "a dense solver" m [v]; m

mexpr
let m = sundialsMatrixDense 2 in
sundialsMatrixDenseSet m 0 1 3.;
sundialsMatrixDenseUpdate m 0 1 (addf 1.);
utest (sundialsMatrixDenseGet m 0 1, tensorGetExn (sundialsMatrixDenseUnwrap m) [1, 0])
with (4., 4.) in
()
