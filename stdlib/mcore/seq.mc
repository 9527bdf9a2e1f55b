-- Sequences. Those that take two stop at the end of the shorter.
include "option.mc"
include "bool.mc"

let make : all a. Int -> a -> [a] = lam count. lam x.
  create (if lti count 0 then 0 else count) (lam. x)
let last : all a. [a] -> a = lam s. get s (subi (length s) 1)
let init : all a. [a] -> [a] = lam s. (splitAt s (subi (length s) 1)).0

let toRope = lam s. if isRope s then s else createRope (length s) (get s)
let toList = lam s. if isList s then s else createList (length s) (get s)

-- From `first` up to, but not including, `limit`.
let range : Int -> Int -> Int -> [Int] = lam first. lam limit. lam step.
  if geqi first limit then []
  else if leqi step 0 then error "range: the step must be positive"
  else create (addi (divi (subi (subi limit first) 1) step) 1) (lam i. addi first (muli i step))

let unfoldr : all a. all c. (a -> Option (c, a)) -> a -> [c] = lam next. lam seed.
  recursive let from = lam done. lam seed.
    match next seed with Some (x, seed) then from (snoc done x) seed else done
  in
  from [] seed

-- Searching

let _firstBelow : Int -> (Int -> Bool) -> Int = lam count. lam holds.
  recursive let from = lam i. if eqi i count then i else if holds i then i else from (addi i 1) in
  from 0

let _holdsBelow : Int -> (Int -> Bool) -> Bool = lam count. lam holds.
  eqi (_firstBelow count (lam i. not (holds i))) count

let forAll : all a. (a -> Bool) -> [a] -> Bool = lam holds. lam s.
  _holdsBelow (length s) (lam i. holds (get s i))
let any : all a. (a -> Bool) -> [a] -> Bool = lam holds. lam s.
  lti (_firstBelow (length s) (lam i. holds (get s i))) (length s)
let seqMem : all a. (a -> a -> Bool) -> [a] -> a -> Bool = lam eq. lam s. lam x. any (eq x) s

let index : all a. (a -> Bool) -> [a] -> Option Int = lam holds. lam s.
  let i = _firstBelow (length s) (lam i. holds (get s i)) in
  if lti i (length s) then Some i else None ()

let lastIndex : all a. (a -> Bool) -> [a] -> Option Int = lam holds. lam s.
  recursive let before = lam i.
    if lti i 0 then None () else if holds (get s i) then Some i else before (subi i 1)
  in
  before (subi (length s) 1)

let findi : all a. (a -> Bool) -> [a] -> Option Int = index
let findiLast : all a. (a -> Bool) -> [a] -> Option Int = lastIndex
let find : all a. (a -> Bool) -> [a] -> Option a = lam holds. lam s.
  optionMap (get s) (index holds s)
let findLast : all a. (a -> Bool) -> [a] -> Option a = lam holds. lam s.
  optionMap (get s) (lastIndex holds s)

let findMap : all a. all b. (a -> Option b) -> [a] -> Option b = lam f. lam s.
  recursive let from = lam i.
    if eqi i (length s) then None ()
    else match f (get s i) with found & Some _ then found else from (addi i 1)
  in
  from 0

-- The first index at which `place`, which must not fall along the sequence, is at least 0.
let lowerBoundBinarySearch : all a. (a -> Int) -> [a] -> Option Int = lam place. lam s.
  recursive let within = lam low. lam high.
    if eqi low high then low
    else
      let middle = divi (addi low high) 2 in
      if lti (place (get s middle)) 0 then within (addi middle 1) high else within low middle
  in
  let found = within 0 (length s) in
  if lti found (length s) then Some found else None ()

-- Comparing

let isPrefix : all a. all b. (a -> b -> Bool) -> [a] -> [b] -> Bool = lam eq. lam part. lam s.
  if gti (length part) (length s) then false
  else _holdsBelow (length part) (lam i. eq (get part i) (get s i))

let isSuffix : all a. all b. (a -> b -> Bool) -> [a] -> [b] -> Bool = lam eq. lam part. lam s.
  if gti (length part) (length s) then false
  else isPrefix eq part (splitAt s (subi (length s) (length part))).1

let eqSeq : all a. all b. (a -> b -> Bool) -> [a] -> [b] -> Bool = lam eq. lam a. lam b.
  if eqi (length a) (length b) then isPrefix eq a b else false

-- The shorter comes first, whatever its elements.
let seqCmp : all a. (a -> a -> Int) -> [a] -> [a] -> Int = lam cmp. lam a. lam b.
  recursive let from = lam i.
    if eqi i (length a) then 0
    else
      let order = cmp (get a i) (get b i) in
      if eqi order 0 then from (addi i 1) else order
  in
  if eqi (length a) (length b) then from 0 else subi (length a) (length b)

-- Folding

let for_ : all a. [a] -> (a -> ()) -> () = lam s. lam act. iter act s
let foldl1 : all a. (a -> a -> a) -> [a] -> a = lam f. lam s. foldl f (head s) (tail s)
let foldr1 : all a. (a -> a -> a) -> [a] -> a = lam f. lam s. foldr f (last s) (init s)

let _foldBelow : all a. (a -> Int -> a) -> a -> Int -> a = lam f. lam first. lam count.
  recursive let from = lam acc. lam i. if geqi i count then acc else from (f acc i) (addi i 1) in
  from first 0

let _shorter = lam a. lam b. if lti (length a) (length b) then length a else length b

let foldli : all a. all b. (a -> Int -> b -> a) -> a -> [b] -> a = lam f. lam first. lam s.
  _foldBelow (lam acc. lam i. f acc i (get s i)) first (length s)

let foldl2 : all a. all b. all c. (a -> b -> c -> a) -> a -> [b] -> [c] -> a =
  lam f. lam first. lam a. lam b.
    _foldBelow (lam acc. lam i. f acc (get a i) (get b i)) first (_shorter a b)

let iter2 : all a. all b. (a -> b -> ()) -> [a] -> [b] -> () = lam act. lam a. lam b.
  foldl2 (lam. lam x. lam y. act x y) () a b

let mapAccumL : all a. all b. all c. (a -> b -> (a, c)) -> a -> [b] -> (a, [c]) =
  lam f. lam first. lam s.
    let step = lam soFar : (a, [c]). lam x.
      match f soFar.0 x with (acc, y) in (acc, snoc soFar.1 y)
    in
    foldl step (first, []) s

let mapAccumR : all a. all b. all c. (a -> b -> (a, c)) -> a -> [b] -> (a, [c]) =
  lam f. lam first. lam s. match mapAccumL f first (reverse s) with (acc, ys) in (acc, reverse ys)

-- Transforming

let mapReverse : all a. all b. (a -> b) -> [a] -> [b] = lam f. lam s. toList (reverse (map f s))

let zipWithIndex : all a. all b. all c. (Int -> a -> b -> c) -> [a] -> [b] -> [c] =
  lam f. lam a. lam b. create (_shorter a b) (lam i. f i (get a i) (get b i))
let zipWith : all a. all b. all c. (a -> b -> c) -> [a] -> [b] -> [c] =
  lam f. lam a. lam b. zipWithIndex (lam. lam x. lam y. f x y) a b
let zip : all a. all b. [a] -> [b] -> [(a, b)] = lam a. lam b. zipWith (lam x. lam y. (x, y)) a b
let unzip : all a. all b. [(a, b)] -> ([a], [b]) = lam pairs.
  (map (lam pair : (a, b). pair.0) pairs, map (lam pair : (a, b). pair.1) pairs)

let filter : all a. (a -> Bool) -> [a] -> [a] = lam holds. lam s.
  foldl (lam kept. lam x. if holds x then snoc kept x else kept) [] s

let partition : all a. (a -> Bool) -> [a] -> ([a], [a]) = lam holds. lam s.
  let sortInto = lam parts : ([a], [a]). lam x.
    if holds x then (snoc parts.0 x, parts.1) else (parts.0, snoc parts.1 x)
  in
  foldl sortInto ([], []) s

let mapiOption : all a. all b. (Int -> a -> Option b) -> [a] -> [b] = lam f. lam s.
  foldli (lam kept. lam i. lam x. match f i x with Some y then snoc kept y else kept) [] s
let mapOption : all a. all b. (a -> Option b) -> [a] -> [b] = lam f. lam s.
  mapiOption (lam. lam x. f x) s
let filterOption : all a. [Option a] -> [a] = lam s. mapOption (lam o. o) s
let indices : all a. (a -> Bool) -> [a] -> [Int] = lam holds. lam s.
  mapiOption (lam i. lam x. if holds x then Some i else None ()) s

let join : all a. [[a]] -> [a] = lam parts. foldl concat [] parts
let joinMap : all a. all b. (a -> [b]) -> [a] -> [b] = lam f. lam s.
  foldl (lam done. lam x. concat done (f x)) [] s
let seqJoin : all a. [a] -> [[a]] -> [a] = lam separator. lam parts.
  if null parts then []
  else foldl1 (lam done. lam part. concat (concat done separator) part) parts

-- Every combination, with the last sequence varying fastest.
let seqLiftA2 : all a. all b. all c. (a -> b -> c) -> [a] -> [b] -> [c] = lam f. lam a. lam b.
  joinMap (lam x. map (f x) b) a
let seqLiftA3 : all a. all b. all c. all d. (a -> b -> c -> d) -> [a] -> [b] -> [c] -> [d] =
  lam f. lam a. lam b. lam c. joinMap (lam x. seqLiftA2 (f x) b c) a
let seqMapM : all a. all b. (a -> [b]) -> [a] -> [[b]] = lam f. lam s.
  foldl (lam choices. lam x. seqLiftA2 snoc choices (f x)) [[]] s

let pairWithLater : all a. [a] -> [(a, a)] = lam s.
  join (mapi (lam i. lam x. map (lam y. (x, y)) (splitAt s (addi i 1)).1) s)

-- Each keeps the first of equal elements.
let distinct : all a. (a -> a -> Bool) -> [a] -> [a] = lam eq. lam s.
  foldl (lam kept. lam x. if seqMem eq kept x then kept else snoc kept x) [] s
let distinctSorted : all a. (a -> a -> Bool) -> [a] -> [a] = lam eq. lam s.
  foldl (lam kept. lam x. if null kept then [x] else if eq (last kept) x then kept else snoc kept x)
    [] s

-- The parts between occurrences of a separator, found from the left.
let _splitOn : all a. (a -> a -> Bool) -> [a] -> [a] -> [[a]] = lam eq. lam separator. lam s.
  match separator with [first] ++ rest then
    let restFollows = lam i.
      if null rest then true else isPrefix eq rest (subsequence s (addi i 1) (length rest))
    in
    let step = lam state. lam x.
      match state with (parts, start, i) in
      if (if eq first x then (if geqi i start then restFollows i else false) else false) then
        (snoc parts (subsequence s start (subi i start)), addi i (length separator), addi i 1)
      else (parts, start, addi i 1)
    in
    match foldl step ([], 0, 0) s with (parts, start, _) in
    snoc parts (subsequence s start (length s))
  else [s]

let subseqReplace : all a. (a -> a -> Bool) -> [a] -> [a] -> [a] -> [a] =
  lam eq. lam old. lam new. lam s. seqJoin new (_splitOn eq old s)

-- Element i goes to place `get places i`.
let permute : all a. [a] -> [Int] -> [a] = lam s. lam places.
  if neqi (length s) (length places) then error "permute: the lengths differ"
  else
    let sources = tensorCreateCArrayInt [length s] (lam. -1) in
    iteri (lam i. lam place. tensorLinearSetExn sources place i) places;
    create (length s) (lam place. get s (tensorLinearGetExn sources place))

-- In continuation-passing style

let foldlK : all a. all b. all c. (a -> b -> (a -> c) -> c) -> a -> [b] -> (a -> c) -> c =
  lam f. lam first. lam s. lam k.
    recursive let from = lam i. lam acc.
      if eqi i (length s) then k acc else f acc (get s i) (from (addi i 1))
    in
    from 0 first

let mapiK : all a. all b. all c. (Int -> a -> (b -> c) -> c) -> [a] -> ([b] -> c) -> c =
  lam f. lam s. lam k.
    foldlK (lam done. lam x. lam next. f (length done) x (lam y. next (snoc done y))) [] s k
let mapK : all a. all b. all c. (a -> (b -> c) -> c) -> [a] -> ([b] -> c) -> c =
  lam f. lam s. lam k. mapiK (lam. f) s k
let iterK : all a. (a -> (() -> ()) -> ()) -> [a] -> (() -> ()) -> () =
  lam f. lam s. lam k. foldlK (lam. f) () s k

-- Ordering

let merge : all a. (a -> a -> Int) -> [a] -> [a] -> [a] = lam cmp. lam a. lam b.
  recursive let from = lam done. lam i. lam j.
    if eqi i (length a) then concat done (splitAt b j).1
    else if eqi j (length b) then concat done (splitAt a i).1
    else if leqi (cmp (get a i) (get b j)) 0 then from (snoc done (get a i)) (addi i 1) j
    else from (snoc done (get b j)) i (addi j 1)
  in
  from [] 0 0

-- Stable, and O(n log n). 
let mergeSort : all a. (a -> a -> Int) -> [a] -> [a] = lam cmp. lam s. #var"core.sort" cmp s

let sort = mergeSort
let quickSort = mergeSort

-- Of equal elements, these give the first.
let minIdx : all a. (a -> a -> Int) -> [a] -> Option (Int, a) = lam cmp. lam s.
  if null s then None ()
  else
    let least =
      foldli (lam best. lam i. lam x. if lti (cmp x (get s best)) 0 then i else best) 0 s
    in
    Some (least, get s least)

let min : all a. (a -> a -> Int) -> [a] -> Option a = lam cmp. lam s.
  optionMap (lam least : (Int, a). least.1) (minIdx cmp s)
let max : all a. (a -> a -> Int) -> [a] -> Option a = lam cmp. lam s. min (lam x. lam y. cmp y x) s
let minOrElse : all a. (() -> a) -> (a -> a -> Int) -> [a] -> a = lam otherwise. lam cmp. lam s.
  optionGetOrElse otherwise (min cmp s)
let maxOrElse : all a. (() -> a) -> (a -> a -> Int) -> [a] -> a = lam otherwise. lam cmp. lam s.
  optionGetOrElse otherwise (max cmp s)

let randIndex : all a. [a] -> Option Int = lam s.
  if null s then None () else Some (randIntU 0 (length s))
let randElem : all a. [a] -> Option a = lam s. optionMap (get s) (randIndex s)

mexpr
let isOdd = lam n. eqi (modi n 2) 1 in
let s = [3, 4, 1, 8, 5] in
utest (range 2 9 3, range 2 8 3, range 2 2 1) with ([2, 5, 8], [2, 5], []) in
utest unfoldr (lam n. if eqi n 0 then None () else Some (n, divi n 2)) 9 with [9, 4, 2, 1] in
utest (last s, init s, make 2 'a') with (5, [3, 4, 1, 8], "aa") in
utest (filter isOdd s, partition isOdd s) with ([3, 1, 5], ([3, 1, 5], [4, 8])) in
utest (index (lti 3) s, lastIndex (gti 4) s, indices isOdd s) with (Some 1, Some 2, [0, 2, 4]) in
utest (find (lti 9) s, findLast isOdd s) with (None (), Some 5) in
utest (any isOdd s, forAll isOdd s, any isOdd [], forAll isOdd [])
with (true, false, false, true) in
utest map (lam n. lowerBoundBinarySearch (lam x. subi x n) [1, 3, 3, 7]) [0, 3, 7, 8]
with [Some 0, Some 1, Some 3, None ()] in
utest (isPrefix eqi [3, 4] s, isSuffix eqi [8, 5] s, isSuffix eqi s [5]) with (true, true, false) in
utest map (seqCmp subi [2, 2]) [[9], [2, 2], [2, 3]] with [1, 0, -1] in
utest (foldl1 subi s, foldr1 subi s) with (-15, -3) in
utest mapAccumL (lam sum. lam x. (addi sum x, sum)) 0 s with (21, [0, 3, 7, 8, 16]) in
utest mapAccumR (lam sum. lam x. (addi sum x, sum)) 0 s with (21, [18, 14, 13, 5, 0]) in
utest unzip (zip s "ab") with ([3, 4], "ab") in
utest seqMapM (lam n. [n, negi n]) [1, 2] with [[1, 2], [1, -2], [-1, 2], [-1, -2]] in
utest pairWithLater [1, 2, 3] with [(1, 2), (1, 3), (2, 3)] in
utest (distinct eqi [2, 1, 2], distinctSorted eqi [1, 1, 2]) with ([2, 1], [1, 2]) in
utest subseqReplace eqc "aa" "b" "aaacaa" with "bacb" in
utest permute "abc" [2, 0, 1] with "bca" in
utest mapK (lam x. lam k. k (negi x)) s length with 5 in
utest (merge subi [1, 4] [2, 3, 9], sort subi s) with ([1, 2, 3, 4, 9], [1, 3, 4, 5, 8]) in
utest sort (lam a. lam b. subi (modi a 2) (modi b 2)) s with [4, 8, 3, 1, 5] in
utest sort subi (create 1009 (lam i. modi (muli i 31) 1009)) with range 0 1009 1 in
utest (minIdx subi s, max subi s, min subi []) with (Some (2, 1), Some 8, None ()) in
()
