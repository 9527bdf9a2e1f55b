-- Pairing heaps (Fredman, Sedgewick, Sleator and Tarjan, 1986), with the least element on top.
include "list.mc"

type Heap a
con HNil : all a. () -> Heap a
con HNode : all a. (a, [Heap a]) -> Heap a

let heapEmpty : all a. Heap a = HNil ()
let heapSingleton : all a. a -> Heap a = lam x. HNode (x, [])

let heapMerge : all a. (a -> a -> Int) -> Heap a -> Heap a -> Heap a = lam cmp. lam a. lam b.
  switch (a, b)
  case (HNode (x, below), HNode (y, others)) then
    if leqi (cmp x y) 0 then HNode (x, cons b below) else HNode (y, cons a others)
  case (HNil _, only) | (only, HNil _) then only
  end

-- In pairs from the left, and then all from the right.
let heapMergeMany : all a. (a -> a -> Int) -> [Heap a] -> Heap a = lam cmp. lam heaps.
  recursive let paired = lam done. lam heaps.
    switch heaps
    case [a, b] ++ rest then paired (Cons (heapMerge cmp a b, done)) rest
    case [a] then Cons (a, done)
    case [] then done
    end
  in
  listFoldl (heapMerge cmp) heapEmpty (paired (Nil ()) heaps)

let heapAddMany : all a. (a -> a -> Int) -> [a] -> Heap a -> Heap a = lam cmp. lam added. lam heap.
  foldl (lam heap. lam x. heapMerge cmp heap (heapSingleton x)) heap added

let heapPeek : all a. Heap a -> Option a = lam heap.
  match heap with HNode (top, _) then Some top else None ()

let heapPop : all a. (a -> a -> Int) -> Heap a -> Option (a, Heap a) = lam cmp. lam heap.
  match heap with HNode (top, below) then Some (top, heapMergeMany cmp below) else None ()

mexpr
recursive let drained = lam done. lam heap.
  match heapPop subi heap with Some (top, rest) then drained (snoc done top) rest else done
in
let heap = heapAddMany subi (create 101 (lam i. modi (muli i 37) 101)) heapEmpty in
utest (heapPeek heap, drained [] heap) with (Some 0, create 101 (lam i. i)) in
()
