-- More on tensors. Elements are visited in row-major order.
include "option.mc"
include "seq.mc"
include "string.mc"

-- Indices

let _product = lam extents. foldl muli 1 extents

let linearToCartesianIndex = lam shape. lam linear.
  (mapAccumR (lam rest. lam extent. (divi rest extent, modi rest extent)) linear shape).1

-- Axes that the index leaves out count as 0.
let cartesianToLinearIndex = lam shape. lam index.
  let along = lam axis. if lti axis (length index) then get index axis else 0 in
  foldli (lam linear. lam axis. lam extent. addi (muli linear extent) (along axis)) 0 shape

let indexFoldu : all a. (a -> Int -> a) -> a -> Int -> Int -> a = lam f. lam first. lam from.
  lam limit.
  _foldBelow (lam acc. lam i. f acc (addi from i)) first (subi limit from)

let indexFoldRM : all a. (a -> [Int] -> a) -> a -> [Int] -> a = lam f. lam first. lam shape.
  _foldBelow (lam acc. lam i. f acc (linearToCartesianIndex shape i)) first (_product shape)

let optionIndexFoldRMM : all a. (a -> [Int] -> Option a) -> a -> [Int] -> Option a =
  lam f. lam first. lam shape.
    indexFoldRM (lam acc. lam index. optionBind acc (lam acc. f acc index)) (Some first) shape

-- Shapes

let tensorSize : all a. Tensor[a] -> Int = lam t. _product (tensorShape t)
let tensorHasRank : all a. Tensor[a] -> Int -> Bool = lam t. lam rank. eqi (tensorRank t) rank
let tensorHasShape : all a. Tensor[a] -> [Int] -> Bool = lam t. lam shape.
  eqSeq eqi (tensorShape t) shape
let tensorHasSameShape : all a. all b. Tensor[a] -> Tensor[b] -> Bool =
  lam a. lam b. tensorHasShape a (tensorShape b)
let tensorDimsEqual = lam t. leqi (length (distinctSorted eqi (tensorShape t))) 1

let _indexIn = lam t. lam linear. linearToCartesianIndex (tensorShape t) linear
let _eachPlace = lam t. lam act. _foldBelow (lam. lam i. act i) () (tensorSize t)
let _elementsOf = lam t. create (tensorSize t) (tensorLinearGetExn t)

-- Making

type TCreate a = [Int] -> ([Int] -> a) -> Tensor[a]

let tensorCreate = tensorCreateDense
let tensorDenseRepeat : all a. [Int] -> a -> Tensor[a] = lam shape. lam x.
  tensorCreateDense shape (lam. x)

let tensorOfSeqOrElse : all a. (() -> Tensor[a]) -> TCreate a -> [Int] -> [a] -> Tensor[a] =
  lam otherwise. lam make. lam shape. lam s.
    if eqi (_product shape) (length s) then make shape
      (lam index. get s (cartesianToLinearIndex shape index))
    else otherwise ()
let tensorOfSeqExn : all a. TCreate a -> [Int] -> [a] -> Tensor[a] = lam make. lam shape. lam s.
  tensorOfSeqOrElse (lam. error "tensorOfSeqExn: the sequence does not fill the shape") make shape s

let tensorToSeqOrElse : all a. (() -> [a]) -> Tensor[a] -> [a] = lam otherwise. lam t.
  if tensorHasRank t 1 then _elementsOf t else otherwise ()
let tensorToSeqExn : all a. Tensor[a] -> [a] = lam t.
  tensorToSeqOrElse (lam. error "tensorToSeqExn: the rank is not 1") t

-- A new tensor of the chosen indices along each axis.
let tensorSubSeqExn : all a. TCreate a -> Tensor[a] -> [[Int]] -> Tensor[a] = lam make. lam t.
  lam chosen.
  make (map length chosen) (lam index. tensorGetExn t (zipWith get chosen index))

-- Mapping. With two tensors, `f` takes an element of each and replaces the second's.

let _mapInto = lam otherwise. lam f. lam source. lam target.
  if tensorHasSameShape source target then
    _eachPlace target (lam i.
      tensorLinearSetExn target i (f i (tensorLinearGetExn source i) (tensorLinearGetExn target i)))
  else otherwise ()

let _shapesDiffer = lam. error "the tensors have different shapes"

let tensorMapOrElse : all a. all b. (() -> ()) -> (a -> b -> b) -> Tensor[a] -> Tensor[b] -> () =
  lam otherwise. lam f. lam source. lam target.
    _mapInto otherwise (lam. lam x. lam y. f x y) source target
let tensorMapiOrElse
  : all a. all b. (() -> ()) -> ([Int] -> a -> b -> b) -> Tensor[a] -> Tensor[b] -> () =
  lam otherwise. lam f. lam source. lam target.
    _mapInto otherwise (lam i. f (_indexIn target i)) source target

let tensorMapExn = lam f. lam source. lam target. tensorMapOrElse _shapesDiffer f source target
let tensorMapiExn = lam f. lam source. lam target. tensorMapiOrElse _shapesDiffer f source target
let tensorBlitExn : all a. Tensor[a] -> Tensor[a] -> () =
  lam source. lam target. tensorMapExn (lam x. lam. x) source target

let tensorMapInplace : all a. (a -> a) -> Tensor[a] -> () = lam f. lam t.
  _eachPlace t (lam i. tensorLinearSetExn t i (f (tensorLinearGetExn t i)))
let tensorMapiInplace : all a. ([Int] -> a -> a) -> Tensor[a] -> () = lam f. lam t.
  tensorMapiExn (lam index. lam x. lam. f index x) t t

let _changedCopy = lam change. lam t. let copy = tensorCopy t in change copy; copy
let tensorMapCopy : all a. (a -> a) -> Tensor[a] -> Tensor[a] = lam f. lam t.
  _changedCopy (tensorMapInplace f) t
let tensorMapiCopy : all a. ([Int] -> a -> a) -> Tensor[a] -> Tensor[a] =
  lam f. lam t. _changedCopy (tensorMapiInplace f) t

-- Folding

let tensorFold : all a. all b. (b -> a -> b) -> b -> Tensor[a] -> b = lam f. lam first. lam t.
  _foldBelow (lam acc. lam i. f acc (tensorLinearGetExn t i)) first (tensorSize t)
let tensorFoldi : all a. all b. (b -> [Int] -> a -> b) -> b -> Tensor[a] -> b = lam f. lam first.
  lam t.
  _foldBelow (lam acc. lam i. f acc (_indexIn t i) (tensorLinearGetExn t i)) first (tensorSize t)

let tensorIter : all a. (a -> ()) -> Tensor[a] -> () = lam act. lam t. tensorFold (lam. act) () t
let tensorIteri : all a. ([Int] -> a -> ()) -> Tensor[a] -> () = lam act. lam t.
  tensorFoldi (lam. act) () t

-- Over the slices along the first axis.
let tensorFoldliSlice : all a. all b. (b -> Int -> Tensor[a] -> b) -> b -> Tensor[a] -> b =
  lam f. lam first. lam t.
    let acc = ref first in
    tensorIterSlice (lam i. lam slice. modref acc (f (deref acc) i slice)) t;
    deref acc
let tensorFoldlSlice : all a. all b. (b -> Tensor[a] -> b) -> b -> Tensor[a] -> b =
  lam f. lam first. lam t. tensorFoldliSlice (lam acc. lam. f acc) first t

-- Searching

let tensorMin : all a. (a -> a -> Int) -> Tensor[a] -> Option a = lam cmp. lam t.
  min cmp (_elementsOf t)
let tensorMax : all a. (a -> a -> Int) -> Tensor[a] -> Option a = lam cmp. lam t.
  max cmp (_elementsOf t)

let tensorFindi : all a. (a -> Bool) -> Tensor[a] -> Option (a, [Int]) = lam holds. lam t.
  let i = _firstBelow (tensorSize t) (lam i. holds (tensorLinearGetExn t i)) in
  if lti i (tensorSize t) then Some (tensorLinearGetExn t i, _indexIn t i) else None ()
let tensorFind : all a. (a -> Bool) -> Tensor[a] -> Option a =
  lam holds. lam t. optionMap (lam found : (a, [Int]). found.0) (tensorFindi holds t)
let tensorIndex : all a. (a -> Bool) -> Tensor[a] -> Option [Int] =
  lam holds. lam t. optionMap (lam found : (a, [Int]). found.1) (tensorFindi holds t)

let tensorAny : all a. (a -> Bool) -> Tensor[a] -> Bool = lam holds. lam t.
  optionIsSome (tensorFindi holds t)
let tensorAll : all a. (a -> Bool) -> Tensor[a] -> Bool = lam holds. lam t.
  not (tensorAny (lam x. not (holds x)) t)

let tensorFilter : all a. (a -> Bool) -> Tensor[a] -> [a] = lam holds. lam t.
  filter holds (_elementsOf t)
let tensorFilteri : all a. ([Int] -> a -> Bool) -> Tensor[a] -> [[Int]] = lam holds. lam t.
  tensorFoldi (lam found. lam index. lam x. if holds index x then snoc found index else found) [] t

-- Running totals

let tensorCumsumiExn : Tensor[Int] -> Tensor[Int] -> () = lam source. lam target.
  let total = lam i. lam x. lam.
    if eqi i 0 then x else addi (tensorLinearGetExn target (subi i 1)) x
  in
  _mapInto _shapesDiffer total source target
let tensorCumsumiInplace : Tensor[Int] -> () = lam t. tensorCumsumiExn t t
let tensorCumsumiCopy : Tensor[Int] -> Tensor[Int] = lam t. _changedCopy tensorCumsumiInplace t

mexpr
let of2x3 = tensorOfSeqExn tensorCreateCArrayInt [2, 3] in
let t = of2x3 [1, 2, 3, 4, 5, 6] in
utest (linearToCartesianIndex [2, 3, 4] 17, cartesianToLinearIndex [2, 3, 4] [1, 1, 1])
with ([1, 1, 1], 17) in
utest (tensorFold addi 0 t, tensorToSeqExn (tensorSliceExn t [1])) with (21, [4, 5, 6]) in
utest tensorMapiCopy (lam index. muli (head index)) t with of2x3 [0, 0, 0, 4, 5, 6] in
utest tensorCumsumiCopy t with of2x3 [1, 3, 6, 10, 15, 21] in
utest (tensorFindi (lti 4) t, tensorMax subi t, tensorAll (lti 0) t)
with (Some (5, [1, 1]), Some 6, true) in
utest tensorFilteri (lam. lam x. eqi (modi x 3) 0) t with [[0, 2], [1, 2]] in
utest tensorSubSeqExn tensorCreate t [[1, 0], [2, 2, 0]] with of2x3 [6, 6, 4, 3, 3, 1] in
utest tensorFoldlSlice (lam sums. lam row. snoc sums (tensorFold addi 0 row)) [] t with [6, 15] in
()
