-- Tensors: row-major views of mutable storage. That is a plain array, or a C array of ints or of
-- floats, which foreign code can share.

type Storage

external _newInts ! : Int -> Storage
external _loadInt ! : Storage -> Int -> Int
external _replaceInt ! : Storage -> Int -> Int -> ()
external _newFloats ! : Int -> Storage
external _loadFloat ! : Storage -> Int -> Float
external _replaceFloat ! : Storage -> Int -> Float -> ()

let _dense = 0
let _ints = 1
let _floats = 2

type Grid = {kind : Int, storage : Storage, offset : Int, size : Int, shape : Elements Int}

let _grid : all a. Tensor[a] -> Grid = lam t. unsafeCoerce t
let _tensor : all a. Grid -> Tensor[a] = lam grid. unsafeCoerce grid

let _read : all a. Tensor[a] -> Int -> a = lam t. lam i.
  match _grid t with {kind = kind, storage = storage, offset = offset} in
  if eqi kind _floats then unsafeCoerce (_loadFloat storage (_plus offset i))
  else if eqi kind _dense then _load (unsafeCoerce storage) (_plus offset i)
  else unsafeCoerce (_loadInt storage (_plus offset i))

let _write : all a. Tensor[a] -> Int -> a -> () = lam t. lam i. lam x.
  match _grid t with {kind = kind, storage = storage, offset = offset} in
  if eqi kind _floats then _replaceFloat storage (_plus offset i) (unsafeCoerce x)
  else if eqi kind _dense then _replace (unsafeCoerce storage) (_plus offset i) x
  else _replaceInt storage (_plus offset i) (unsafeCoerce x)

let tensorShape : all a. Tensor[a] -> [Int] = lam t. _ofElements (_grid t).shape
let tensorRank : all a. Tensor[a] -> Int = lam t. _size (_grid t).shape

let _slowShowIndex = lam index.
  _slowList "[" ", " (length index) (lam i. _slowShowInt (_element index i)) "]"

let _slowMisfit : all a. all b. Here -> String -> [Int] -> Tensor[a] -> b =
  lam here. lam what. lam index. lam t.
    let shape = _slowShowIndex (tensorShape t) in
    _slowFail here [what, " ", _slowShowIndex index, " does not fit a tensor of shape ", shape]

let _slowCountOf : Here -> [Int] -> Int = lam here. lam shape.
  let estimate = foldl (lam size. lam extent. mulf size (int2float extent)) 1. shape in
  let isNegative = foldl (lam any. lam extent. if any then true else lti extent 0) false shape in
  if (if isNegative then true else gtf estimate 1e15) then
    _slowFail here ["a tensor cannot have the shape ", _slowShowIndex shape]
  else foldl muli 1 shape

let _slowNew : all a. Here -> Int -> [Int] -> Tensor[a] = lam here. lam kind. lam shape.
  let size = _slowCountOf here shape in
  let storage =
    if eqi kind _floats then _newFloats size
    else if eqi kind _ints then _newInts size
    else unsafeCoerce (_allocate size)
  in
  _tensor {kind = kind, storage = storage, offset = 0, size = size, shape = _toElements shape}

let _indexAt : Elements Int -> Int -> [Int] = lam shape. lam linear.
  let rank = _size shape in
  let index = _allocate rank in
  _fold rank linear (lam rest. lam fromEnd.
    let axis = subi (subi rank 1) fromEnd in
    let outer = _quotient rest (_index shape axis) in
    _store index axis (subi rest (muli outer (_index shape axis)));
    outer);
  _ofElements index

let _filled : all a. Here -> Int -> [Int] -> ([Int] -> a) -> Tensor[a] =
  lam here. lam kind. lam shape. lam element.
    let t = _slowNew here kind shape in
    _times (_grid t).size (lam i. _write t i (element (_indexAt (_grid t).shape i)));
    t

let tensorCreateDense : all a. Here -> [Int] -> ([Int] -> a) -> Tensor[a] =
  lam here. lam shape. lam element. _filled here _dense shape element
let tensorCreateCArrayInt : Here -> [Int] -> ([Int] -> Int) -> Tensor[Int] =
  lam here. lam shape. lam element. _filled here _ints shape element
let tensorCreateCArrayFloat : Here -> [Int] -> ([Int] -> Float) -> Tensor[Float] =
  lam here. lam shape. lam element. _filled here _floats shape element
let tensorCreateUninitInt : Here -> [Int] -> Tensor[Int] =
  lam here. lam shape. _slowNew here _ints shape
let tensorCreateUninitFloat : Here -> [Int] -> Tensor[Float] =
  lam here. lam shape. _slowNew here _floats shape

let _slowBadIndex : all a. Here -> Tensor[a] -> Int -> Int -> () =
  lam here. lam t. lam axis. lam i.
    _slowMisfit here (_slowJoin ["on axis ", _slowShowInt axis, ", the index"]) [i] t

let _slowBadRank : all a. Here -> Tensor[a] -> Int -> () = lam here. lam t. lam count.
  _slowFail here
    ["a tensor of rank ", _slowShowInt (tensorRank t), " is given ", _slowShowInt count, " indices"]

-- The place of an index among all those of its length. A literal index is never built.
let _linear : all a. Here -> Tensor[a] -> [Int] -> Int = lam here. lam t. lam index.
  let shape = (_grid t).shape in
  let view = _view index in
  _fold view.length 0 (lam linear. lam axis.
    let i = _at view axis in
    let extent = _index shape axis in
    if _isIndex i extent then _plus (_product linear extent) i
    else _stopped (_slowBadIndex here t axis i))

let _cell = lam here. lam t. lam index.
  if eqi (length index) (tensorRank t) then _linear here t index
  else _stopped (_slowBadRank here t (length index))

let tensorGetExn : all a. Here -> Tensor[a] -> [Int] -> a = lam here. lam t. lam index.
  _read t (_cell here t index)

let tensorSetExn : all a. Here -> Tensor[a] -> [Int] -> a -> () =
  lam here. lam t. lam index. lam x. _write t (_cell here t index) x

let _checkedLinear = lam here. lam t. lam i.
  if _isIndex i (_grid t).size then i else _stopped (_slowMisfit here "the linear index" [i] t)

let tensorLinearGetExn : all a. Here -> Tensor[a] -> Int -> a = lam here. lam t. lam i.
  _read t (_checkedLinear here t i)

let tensorLinearSetExn : all a. Here -> Tensor[a] -> Int -> a -> () =
  lam here. lam t. lam i. lam x. _write t (_checkedLinear here t i) x

-- The view of this shape that starts after `skipped` elements.
let _reshaped : all a. Tensor[a] -> Int -> [Int] -> Tensor[a] = lam t. lam skipped. lam shape.
  let grid = _grid t in
  let offset = addi grid.offset skipped in
  _tensor {grid with offset = offset, size = foldl muli 1 shape, shape = _toElements shape}

let tensorReshapeExn : all a. Here -> Tensor[a] -> [Int] -> Tensor[a] = lam here. lam t. lam shape.
  if eqi (_slowCountOf here shape) (_grid t).size then _reshaped t 0 shape
  else _slowMisfit here "the shape" shape t

let tensorSliceExn : all a. Here -> Tensor[a] -> [Int] -> Tensor[a] = lam here. lam t. lam index.
  if gti (length index) (tensorRank t) then _slowMisfit here "the index" index t
  else
    let shape = _drop (tensorShape t) (length index) in
    _reshaped t (muli (_linear here t index) (foldl muli 1 shape)) shape

let tensorSubExn : all a. Here -> Tensor[a] -> Int -> Int -> Tensor[a] =
  lam here. lam t. lam from. lam count.
    let misfit = lam. _slowMisfit here "the offset and count" [from, count] t in
    match tensorShape t with [rows] ++ inner then
      if (if _isIndex from (addi rows 1) then _isIndex count (addi (subi rows from) 1) else false)
      then _reshaped t (muli from (foldl muli 1 inner)) (cons count inner)
      else misfit ()
    else misfit ()

let _row : all a. Tensor[a] -> Int -> Tensor[a] = lam t. lam i.
  let inner = _drop (tensorShape t) 1 in
  _reshaped t (muli i (foldl muli 1 inner)) inner

let tensorIterSlice : all a. (Int -> Tensor[a] -> ()) -> Tensor[a] -> () = lam act. lam t.
  match tensorShape t with [rows] ++ _ then _times rows (lam i. act i (_row t i)) else act 0 t

let tensorCopy : all a. Here -> Tensor[a] -> Tensor[a] = lam here. lam t.
  let copy = _slowNew here (_grid t).kind (tensorShape t) in
  _times (_grid t).size (lam i. _write copy i (_read t i));
  copy

let tensorTransposeExn : all a. Here -> Tensor[a] -> Int -> Int -> Tensor[a] =
  lam here. lam t. lam a. lam b.
    let swapped = lam s. set here (set here s a (_element s b)) b (_element s a) in
    if (if _isIndex a (tensorRank t) then _isIndex b (tensorRank t) else false) then
      _filled here (_grid t).kind (swapped (tensorShape t)) (lam index.
        tensorGetExn here t (swapped index))
    else _slowMisfit here "the pair of axes" [a, b] t

let _pairwise : all a. all b. (a -> b -> Bool) -> [a] -> [b] -> Bool = lam agree. lam a. lam b.
  if eqi (length a) (length b) then
    match (_view a, _view b) with (a, b) in
    _holdsForAll a.length (lam i. agree (_at a i) (_at b i))
  else false

let tensorEq : all a. all b. (a -> b -> Bool) -> Tensor[a] -> Tensor[b] -> Bool =
  lam agree. lam a. lam b.
    if _pairwise eqi (tensorShape a) (tensorShape b) then
      _holdsForAll (_grid a).size (lam i. agree (_read a i) (_read b i))
    else false

let tensor2string : all a. (a -> String) -> Tensor[a] -> String = lam show. lam t.
  let shape = (_grid t).shape in
  -- Of the part that is the `number`th of its depth.
  recursive let indented = lam indent. lam axis. lam number.
    if eqi axis (_size shape) then show (_read t number)
    else
      let count = _index shape axis in
      let inner = _slowJoin [indent, "\t"] in
      let part = lam i. indented inner (addi axis 1) (addi (muli number count) i) in
      if eqi (addi axis 1) (_size shape) then _slowList "[" ", " count part "]"
      else
        let row = lam i. _slowJoin [inner, part i] in
        _slowList "[\n" ",\n" count row (_slowJoin ["\n", indent, "]"])
  in
  indented "" 0 0

-- A tensor's parts for foreign code, and back. A rank of -1 allows any.
let _toBigarray = lam here. lam ofFloats. lam rank. lam t.
  let grid = _grid t in
  if neqi grid.kind (if ofFloats then _floats else _ints) then
    let maker = if ofFloats then "tensorCreateCArrayFloat" else "tensorCreateCArrayInt" in
    _slowFail here ["this external shares a tensor's memory, so it needs one made by ", maker]
  else if (if eqi rank -1 then false else neqi rank (tensorRank t)) then
    _slowFail here
      ["this external needs a tensor of rank ", _slowShowInt rank, ", not ", _slowShowInt
        (tensorRank t)]
  else (grid.storage, grid.offset, grid.shape)

let _ofBigarray = lam ofFloats. lam storage. lam shape.
  let kind = if ofFloats then _floats else _ints in
  let size = foldl muli 1 (_ofElements shape) in
  _tensor {kind = kind, storage = storage, offset = 0, size = size, shape = shape}
