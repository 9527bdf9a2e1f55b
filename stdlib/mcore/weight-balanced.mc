-- The trees under `map.mc`: weight-balanced, with Hirai and Yamamoto's parameters (2011).
-- Operations on two trees split and join, after Adams (1993).
include "option.mc"

type WeightBalanced k v
con WbTip : all k. all v. () -> WeightBalanced k v
con WbNode : all k. all v.
  {size : Int, key : k, value : v, left : WeightBalanced k v, right : WeightBalanced k v}
  -> WeightBalanced k v

let wbSize = lam tree. match tree with WbNode node then node.size else 0

let _node = lam left. lam key. lam value. lam right.
  let size = addi (addi (wbSize left) (wbSize right)) 1 in
  WbNode {size = size, key = key, value = value, left = left, right = right}

let _outweighs = lam a. lam b. gti (addi (wbSize a) 1) (muli 3 (addi (wbSize b) 1))
let _needsOneTurn = lam inner. lam outer.
  lti (addi (wbSize inner) 1) (muli 2 (addi (wbSize outer) 1))

let _turned = lam left. lam key. lam value. lam right.
  if gti (wbSize right) (wbSize left) then
    match right with WbNode r in
    if _needsOneTurn r.left r.right then _node (_node left key value r.left) r.key r.value r.right
    else
      match r.left with WbNode m in
      _node (_node left key value m.left) m.key m.value (_node m.right r.key r.value r.right)
  else
    match left with WbNode l in
    if _needsOneTurn l.right l.left then _node l.left l.key l.value (_node l.right key value right)
    else
      match l.right with WbNode m in
      _node (_node l.left l.key l.value m.left) m.key m.value (_node m.right key value right)

-- For sides that are at most one step out of balance.
let _balanced = lam left. lam key. lam value. lam right.
  if or (_outweighs left right) (_outweighs right left) then _turned left key value right
  else _node left key value right

recursive
  -- For sides of any sizes.
  let _joined = lam left. lam key. lam value. lam right.
    if _outweighs right left then
      match right with WbNode r in _balanced (_joined left key value r.left) r.key r.value r.right
    else if _outweighs left right then
      match left with WbNode l in _balanced l.left l.key l.value (_joined l.right key value right)
    else _node left key value right
end

recursive
  -- The subtree whose root has the key, or a tip.
  let wbFind = lam cmp. lam key. lam tree.
    match tree with WbNode node then
      let order = cmp key node.key in
      if eqi order 0 then tree else wbFind cmp key (if lti order 0 then node.left else node.right)
    else tree
end

-- The subtree whose root is nearest above, or below, the key that `place` compares others with.
let wbNearest = lam above. lam place. lam tree.
  recursive let descend = lam best. lam tree.
    match tree with WbNode node then
      let order = place node.key in
      if eqi order 0 then tree
      else if lti order 0 then descend (if above then tree else best) node.left
      else descend (if above then best else tree) node.right
    else best
  in
  descend (WbTip ()) tree

recursive
  let wbInsert = lam cmp. lam combine. lam key. lam value. lam tree.
    match tree with WbNode node then
      let order = cmp key node.key in
      if eqi order 0 then WbNode {node with key = key, value = combine node.value value}
      else if lti order 0 then
        _balanced (wbInsert cmp combine key value node.left) node.key node.value node.right
      else _balanced node.left node.key node.value (wbInsert cmp combine key value node.right)
    else _node tree key value tree
end

recursive
  let _withoutLeast = lam tree.
    match tree with WbNode node in
    match node.left with WbTip _ then node.right
    else _balanced (_withoutLeast node.left) node.key node.value node.right
end

let _appended = lam left. lam right.
  match wbNearest true (lam. -1) right with WbNode least then
    _joined left least.key least.value (_withoutLeast right)
  else left

recursive
  let wbRemove = lam cmp. lam key. lam tree.
    match tree with WbNode node then
      let order = cmp key node.key in
      if eqi order 0 then _appended node.left node.right
      else if lti order 0 then _balanced (wbRemove cmp key node.left) node.key node.value node.right
      else _balanced node.left node.key node.value (wbRemove cmp key node.right)
    else tree
end

recursive
  let wbFold = lam f. lam acc. lam tree.
    match tree with WbNode node then
      wbFold f (f (wbFold f acc node.left) node.key node.value) node.right
    else acc
end

recursive
  let wbAny = lam holds. lam tree.
    match tree with WbNode node then
      if wbAny holds node.left then true
      else if holds node.key node.value then true
      else wbAny holds node.right
    else false
end

let _around = lam left. lam key. lam value. lam right.
  match value with Some value then _joined left key value right else _appended left right

recursive
  let wbMapOption = lam f. lam tree.
    match tree with WbNode node then
      _around (wbMapOption f node.left) node.key (f node.key node.value) (wbMapOption f node.right)
    else WbTip ()
end

recursive
  -- What lies below the key, at it, and above it.
  let _split = lam cmp. lam key. lam tree.
    match tree with WbNode node then
      let order = cmp key node.key in
      if eqi order 0 then (node.left, Some node.value, node.right)
      else if lti order 0 then
        match _split cmp key node.left with (below, found, above) in
        (below, found, _joined above node.key node.value node.right)
      else
        match _split cmp key node.right with (below, found, above) in
        (_joined node.left node.key node.value below, found, above)
    else (tree, None (), tree)
end

-- `onlyFirst` and `onlySecond` take whole subtrees that the other tree has no keys among.
let wbMerge = lam cmp. lam onlyFirst. lam onlySecond. lam value. lam a. lam b.
  recursive let merged = lam a. lam b.
    switch (a, b)
    case (WbTip _, _) then onlySecond b
    case (_, WbTip _) then onlyFirst a
    case (WbNode node, _) then
      match _split cmp node.key b with (below, other, above) in
      _around (merged node.left below) node.key (value node.key node.value other)
        (merged node.right above)
    end
  in
  merged a b

mexpr
recursive let isSound = lam tree.
  match tree with WbNode {size = size, left = left, right = right} then
    allb [
      eqi size (addi (addi (wbSize left) (wbSize right)) 1),
      not (_outweighs left right), not (_outweighs right left), isSound left, isSound right
    ]
  else true
in
let grown =
  foldl (lam tree. lam key. wbInsert subi addi key key tree) (WbTip ()) (create 2000 (lam i. i))
in
let shrunk =
  foldl (lam tree. lam key. wbRemove subi key tree) grown
    (create 1500 (lam i. modi (muli i 7) 2000))
in
let thinned =
  wbMapOption (lam key. lam. if lti (modi key 900) 40 then Some key else None ()) grown
in
utest map isSound [grown, shrunk, thinned] with [true, true, true] in
utest map wbSize [grown, shrunk, thinned] with [2000, 500, 120] in
()
