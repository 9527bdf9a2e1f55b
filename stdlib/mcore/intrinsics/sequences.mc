-- Sequences, unchecked.
--
-- A flat one is a view of an array, so `get`, `tail` and slices take constant time. A growing
-- array has room at its end, and its element 0 says how much is taken: the one view that ends there
-- may append in place. `cons`, and an append that cannot be done in place, make a node. A node is
-- flattened when that pays, and then forwards to the result and lets go of its parts.
--
-- No array may come to refer to itself, since reference counts would never free it.

type View a = {length : Int, list : Bool, start : Int, store : Elements a}

con Flat : all a. View a -> [a]
con Growing : all a. View a -> [a]
con Link : all a. {length : Int, list : Bool, mutableHead : a, mutableTail : [a]} -> [a]
con Join : all a. {length : Int, list : Bool, mutableLeft : [a], mutableRight : [a]} -> [a]

-- Up to this long, a copy is cheaper than a node. Walking this many nodes is cheaper than a copy.
let _short = 32
let _near = 16

let _asView : all a. [a] -> View a = lam flat. unsafeCoerce flat
let _head : all a. [a] -> {length : Int, list : Bool} = lam s. unsafeCoerce s

let length : all a. [a] -> Int = lam s. (_head s).length
let null : all a. [a] -> Bool = lam s. eqi (length s) 0
let isList : all a. [a] -> Bool = lam s. (_head s).list
let isRope : all a. [a] -> Bool = lam s. _not (isList s)

let _isFlat = lam s. leqi (_tag s) 1
let _isLink = lam s. eqi (_tag s) 2
let _first = lam node. _loadField 2 node
let _second = lam node. _loadField 3 node
let _isForwarded = lam node. _isImmediate (_second node)

let _ofElements : all a. Elements a -> [a] = lam store.
  Flat {length = _size store, list = false, start = 0, store = store}

let _made : all a. Bool -> Int -> (Int -> a) -> [a] = lam list. lam count. lam element.
  Flat {length = count, list = list, start = 0, store = _tabulate count element}

let _at : all a. View a -> Int -> a = lam view. lam i. _index view.store (_plus view.start i)

recursive
  -- It recurs on the shorter side only, so its depth is logarithmic.
  let _slowCopy : all a. [a] -> Elements a -> Int -> () = lam s. lam target. lam at.
    if _isFlat s then
      let view = _asView s in
      _copy target at view.store view.start view.length
    else if _isForwarded s then _slowCopy (_first s) target at
    else if _isLink s then
      _store target at (_first s);
      _slowCopy (_second s) target (addi at 1)
    else
      let left : [a] = _first s in
      let right : [a] = _second s in
      let middle = addi at (length left) in
      if lti (length left) (length right) then
        _slowCopy left target at;
        _slowCopy right target middle
      else
        _slowCopy right target middle;
        _slowCopy left target at
end

let _toElements : all a. [a] -> Elements a = lam s.
  let elements = _allocate (length s) in
  _slowCopy s elements 0;
  elements

let _slowCopied : all a. [a] -> [a] = lam s.
  Flat {length = length s, list = isList s, start = 0, store = _toElements s}

-- Of a sequence that is claimed: whether it is flat, and nothing else refers to its array.
let _isSole : all a. [a] -> Bool = lam s.
  if _isUnique s then if _isFlat s then _isUnique (_asView s).store else false else false

let _take : all a. Elements a -> Int -> () = lam store. lam taken.
  _store (unsafeCoerce store) 0 taken

-- The elements of `s`, followed by `added` more that the caller stores, and then `room` for others.
let _slowGrow : all a. [a] -> Bool -> Int -> Int -> [a] = lam s. lam list. lam added. lam room.
  let total = addi (length s) added in
  let store = _allocate (addi (addi total 1) room) in
  _take store (addi total 1);
  _slowCopy s store 1;
  Growing {length = total, list = list, start = 1, store = store}

let _slowFlatten : all a. [a] -> [a] = lam node.
  if _isForwarded node then _first node
  else if _isShared node then
    let note = _noteOn node in
    (if _isImmediate (_load note 0) then _store note 0 (_slowCopied node) else ());
    _load note 0
  else
    let flat = _slowGrow node (isList node) 0 (_quotient (length node) 4) in
    _replaceField 2 node flat;
    _replaceField 3 node 0;
    flat

let _flat : all a. [a] -> [a] = lam s. if _isFlat s then s else _slowFlatten s
let _view = lam s. _asView (_flat s)

-- Whether nothing has been appended after this view.
let _ownsEnd : all a. [a] -> Bool = lam s.
  match s with Growing view then
    if _isShared view.store then false
    else eqi (_load (unsafeCoerce view.store) 0) (_plus view.start view.length)
  else false

let _holdsForAll : Int -> (Int -> Bool) -> Bool = lam count. lam holds.
  recursive let from = lam i.
    if eqi i count then true else if holds i then from (_plus i 1) else false
  in
  from 0

-- Whether a sequence that is claimed can take what `added` holds in place.
let _mayAppend : all a. all b. [a] -> (() -> Bool) -> b -> Bool = lam s. lam isPlain. lam added.
  if _ownsEnd s then
    if _isSole s then true
    else if _mayReach added (_asView s).store then isPlain ()
    else true
  else false

-- A slice's array may be too long to search, even if its own elements refer to nothing.
let _holdsImmediates : all a. [a] -> Bool = lam s.
  if _isFlat s then _holdsForAll (length s) (lam i. _isImmediate (_at (_asView s) i)) else false

-- A longer view, in place if there is room. The caller stores the added elements.
let _extended : all a. [a] -> Bool -> Int -> [a] = lam s. lam list. lam added.
  let view = _asView s in
  let total = _plus view.length added in
  let end_ = _plus view.start total in
  -- Even after a move, so that only one append pays for it.
  _take view.store end_;
  if leqi end_ (_size view.store) then Growing {view with length = total, list = list}
  else _slowGrow s list added total

recursive
  let _slowConcat : all a. [a] -> [a] -> Bool -> [a] = lam a. lam b. lam list.
    let a = _claim a in
    let added = length b in
    let before = length a in
    let total = addi before added in
    let filled = lam longer.
      let view = _asView longer in
      _slowCopy b view.store (_plus view.start before);
      longer
    in
    let joined = lam left. lam right.
      Join {length = total, list = list, mutableLeft = left, mutableRight = right}
    in
    if gti added (muli 4 _short) then joined a b
    else if _mayAppend a (lam. _holdsImmediates b) b then filled (_extended a list added)
    else if leqi total _short then 
      filled (_slowGrow a list added (if lti total 12 then subi 15 total else total))
    else if _isFlat a then joined a b
    else if _isForwarded a then _slowConcat (_first a) b list
    else if _isLink a then joined a b
    else
      let right : [a] = _second a in
      if (if _ownsEnd right then true else leqi (addi (length right) added) _short) then
        joined (_first a) (_slowConcat right b (isList right))
      else joined a b
end

let _slowAppend : all a. [a] -> [a] -> [a] = lam a. lam b.
  let list = if isList a then true else isList b in
  if list then _slowConcat a b list
  else if null a then b
  else if null b then a
  else _slowConcat a b list

let concat : all a. [a] -> [a] -> [a] = lam a. lam b. _slowAppend a b

let _slowSnoc : all a. [a] -> a -> [a] = lam s. lam x.
  if null s then
    let view = _asView (_slowGrow s (isList s) 1 6) in
    _store view.store 1 x;
    unsafeCoerce view
  else _slowConcat s [x] (isList s)

let snoc : all a. [a] -> a -> [a] = lam s. lam x.
  let s = _claim s in
  if _mayAppend s (lam. false) x then
    let before = length s in
    let longer = _extended s (isList s) 1 in
    let view = _asView longer in
    _store view.store (_plus view.start before) x;
    longer
  else _slowSnoc s x

let cons : all a. a -> [a] -> [a] = lam x. lam s.
  Link {length = addi (length s) 1, list = isList s, mutableHead = x, mutableTail = s}

let _slowElement : all a. [a] -> Int -> a = lam whole. lam index.
  recursive let walk : [a] -> Int -> Int -> a = lam s. lam i. lam steps.
    if _isFlat s then _at (_asView s) i
    else if _isForwarded s then _at (_asView (_first s)) i
    else if eqi steps _near then _at (_view whole) index
    else if _isLink s then
      if eqi i 0 then _first s else walk (_second s) (subi i 1) (addi steps 1)
    else
      let left : [a] = _first s in
      if lti i (length left) then walk left i (addi steps 1)
      else walk (_second s) (subi i (length left)) (addi steps 1)
  in
  walk whole index 0

let _element : all a. [a] -> Int -> a = lam s. lam i.
  if _isFlat s then _at (_asView s) i else _slowElement s i

let _elementFromEnd = lam s. lam distance. _element s (subi (length s) distance)

-- Of a flat sequence. A part that keeps the end may still grow in place.
let _part : all a. [a] -> Int -> Int -> [a] = lam s. lam from. lam count.
  let view = _asView s in
  let part = {view with start = _plus view.start from, length = count} in
  match s with Growing _ then Growing part else Flat part

recursive
  -- The parts of a node that is not a list are not lists either.
  let _slowSlice : all a. [a] -> Int -> Int -> [a] = lam s. lam from. lam count.
    if _isFlat s then _part s from count
    else if eqi count (length s) then s
    else if _isForwarded s then _part (_first s) from count
    else if _isLink s then
      let isNearSuffix = if leqi from _near then eqi (addi from count) (length s) else false in
      if isNearSuffix then _slowSlice (_second s) (subi from 1) count
      else _part (_flat s) from count
    else
      let left : [a] = _first s in
      let right : [a] = _second s in
      let inRight = subi (addi from count) (length left) in
      if isList s then _part (_flat s) from count
      else if eqi from (length left) then _slowSlice right 0 count
      else if gti from 0 then _part (_flat s) from count
      else if eqi inRight 0 then left
      else if (if gti inRight 0 then _isFlat right else false) then
        Join {length = count, list = false, mutableLeft = left,
          mutableRight = _part right 0 inRight}
      else _part (_flat s) from count
end

let _slice = lam s. lam from. lam count.
  if _isFlat s then _part s from count else _slowSlice s from count

let _drop = lam s. lam count. _slice s count (subi (length s) count)
let _between = lam s. lam front. lam back. _slice s front (subi (length s) (addi front back))

let _slowIsText : String -> Elements Char -> Bool = lam s. lam text.
  if eqi (length s) (_size text) then
    let view = _view s in
    _holdsForAll view.length (lam i. eqc (_at view i) (_index text i))
  else false

let mapi : all a. all b. (Int -> a -> b) -> [a] -> [b] = lam f. lam s.
  let view = _view s in
  _made view.list view.length (lam i. f i (_at view i))

let map : all a. all b. (a -> b) -> [a] -> [b] = lam f. lam s. mapi (lam. lam x. f x) s

let iteri : all a. (Int -> a -> ()) -> [a] -> () = lam f. lam s.
  let view = _view s in
  _times view.length (lam i. f i (_at view i))

let iter : all a. (a -> ()) -> [a] -> () = lam f. lam s. iteri (lam. lam x. f x) s

let foldl : all a. all b. (a -> b -> a) -> a -> [b] -> a = lam f. lam first. lam s.
  let view = _view s in
  _fold view.length first (lam soFar. lam i. f soFar (_at view i))

let _fromEnd : all a. View a -> Int -> a = lam view. lam i.
  _at view (_minus (_minus view.length 1) i)

let foldr : all a. all b. (b -> a -> a) -> a -> [b] -> a = lam f. lam last. lam s.
  let view = _view s in
  _fold view.length last (lam soFar. lam i. f (_fromEnd view i) soFar)

let reverse : all a. [a] -> [a] = lam s.
  let view = _view s in
  _made view.list view.length (_fromEnd view)
