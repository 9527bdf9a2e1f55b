-- Persistent ordered maps. Traversals go in ascending order of the keys.
include "option.mc"
include "seq.mc"
include "string.mc"
include "./weight-balanced.mc"

type Map k v = {cmp : k -> k -> Int, root : WeightBalanced k v}

let mapEmpty : all k. all v. (k -> k -> Int) -> Map k v = lam cmp. {cmp = cmp, root = WbTip ()}
let mapGetCmpFun : all k. all v. Map k v -> k -> k -> Int = lam m. m.cmp
let mapSize : all k. all v. Map k v -> Int = lam m. wbSize m.root
let mapLength = mapSize
let mapIsEmpty : all k. all v. Map k v -> Bool = lam m. eqi (mapSize m) 0

-- Looking up

let mapFindApplyOrElse : all k. all v. all r. (v -> r) -> (() -> r) -> k -> Map k v -> r =
  lam f. lam otherwise. lam key. lam m.
    match wbFind m.cmp key m.root with WbNode found then f found.value else otherwise ()
let mapLookupApplyOrElse = mapFindApplyOrElse

let mapFindOrElse : all k. all v. (() -> v) -> k -> Map k v -> v =
  lam otherwise. lam key. lam m. mapFindApplyOrElse (lam value. value) otherwise key m
let mapLookupOrElse = mapFindOrElse

let mapLookupOr : all k. all v. v -> k -> Map k v -> v =
  lam otherwise. lam key. lam m. mapFindOrElse (lam. otherwise) key m
let mapFindExn : all k. all v. k -> Map k v -> v =
  lam key. lam m. mapFindOrElse (lam. error "mapFindExn: the key is not in the map") key m
let mapLookup : all k. all v. k -> Map k v -> Option v =
  lam key. lam m. mapFindApplyOrElse (lam value. Some value) (lam. None ()) key m
let mapMem : all k. all v. k -> Map k v -> Bool =
  lam key. lam m. mapFindApplyOrElse (lam. true) (lam. false) key m

let _bindingAt = lam tree. match tree with WbNode node then Some (node.key, node.value) else None ()

-- The nearest binding at or above the key, and at or below it.
let mapFindUpper : all k. all v. k -> Map k v -> Option (k, v) = lam key. lam m.
  _bindingAt (wbNearest true (m.cmp key) m.root)
let mapFindLower : all k. all v. k -> Map k v -> Option (k, v) = lam key. lam m.
  _bindingAt (wbNearest false (m.cmp key) m.root)
let mapGetMin : all k. all v. Map k v -> Option (k, v) = lam m.
  _bindingAt (wbNearest true (lam. -1) m.root)

-- Any one binding.
let mapChoose : all k. all v. Map k v -> Option (k, v) = lam m. _bindingAt m.root
let mapChooseOrElse : all k. all v. (() -> (k, v)) -> Map k v -> (k, v) =
  lam otherwise. lam m. optionGetOrElse otherwise (mapChoose m)
let mapChooseExn : all k. all v. Map k v -> (k, v) =
  lam m. mapChooseOrElse (lam. error "mapChooseExn: the map is empty") m

-- Changing

-- `combine` takes the old value and then the new.
let mapInsertWith : all k. all v. (v -> v -> v) -> k -> v -> Map k v -> Map k v =
  lam combine. lam key. lam value. lam m. {m with root = wbInsert m.cmp combine key value m.root}
let mapInsert : all k. all v. k -> v -> Map k v -> Map k v =
  lam key. lam value. lam m. mapInsertWith (lam. lam new. new) key value m
let mapRemove : all k. all v. k -> Map k v -> Map k v =
  lam key. lam m. {m with root = wbRemove m.cmp key m.root}
let mapUpdate : all k. all v. k -> (Option v -> Option v) -> Map k v -> Map k v =
  lam key. lam change. lam m.
    match change (mapLookup key m) with Some value then mapInsert key value m else mapRemove key m

let mapSingleton : all k. all v. (k -> k -> Int) -> k -> v -> Map k v =
  lam cmp. lam key. lam value. mapInsert key value (mapEmpty cmp)
-- Of two bindings of one key, the later wins.
let mapFromSeq : all k. all v. (k -> k -> Int) -> [(k, v)] -> Map k v = lam cmp. lam bindings.
  foldl (lam m. lam binding : (k, v). mapInsert binding.0 binding.1 m) (mapEmpty cmp) bindings

-- Traversing

let mapFoldWithKey : all k. all v. all a. (a -> k -> v -> a) -> a -> Map k v -> a =
  lam f. lam first. lam m. wbFold f first m.root

let _listed = lam f. lam m.
  mapFoldWithKey (lam done. lam key. lam value. snoc done (f key value)) [] m
let mapBindings : all k. all v. Map k v -> [(k, v)] = lam m.
  _listed (lam key. lam value. (key, value)) m
let mapToSeq = mapBindings
let mapKeys : all k. all v. Map k v -> [k] = lam m. _listed (lam key. lam. key) m
let mapValues : all k. all v. Map k v -> [v] = lam m. _listed (lam. lam value. value) m

let mapAny : all k. all v. (k -> v -> Bool) -> Map k v -> Bool = lam holds. lam m.
  wbAny holds m.root
let mapAllWithKey : all k. all v. (k -> v -> Bool) -> Map k v -> Bool =
  lam holds. lam m. not (mapAny (lam key. lam value. not (holds key value)) m)
let mapAll : all k. all v. (v -> Bool) -> Map k v -> Bool = lam holds. lam m.
  mapAllWithKey (lam. holds) m

let mapFoldlOption
  : all k. all v. all acc. (acc -> k -> v -> Option acc) -> acc -> Map k v -> Option acc =
  lam f. lam first. lam m.
    optionFoldlM (lam acc. lam binding : (k, v). f acc binding.0 binding.1) first (mapBindings m)

let mapMapOptionWithKey : all k. all a. all b. (k -> a -> Option b) -> Map k a -> Map k b =
  lam f. lam m. {cmp = m.cmp, root = wbMapOption f m.root}
let mapMapOption : all k. all a. all b. (a -> Option b) -> Map k a -> Map k b =
  lam f. lam m. mapMapOptionWithKey (lam. f) m
let mapMapWithKey : all k. all a. all b. (k -> a -> b) -> Map k a -> Map k b =
  lam f. lam m. mapMapOptionWithKey (lam key. lam value. Some (f key value)) m
let mapMap : all k. all a. all b. (a -> b) -> Map k a -> Map k b = lam f. lam m.
  mapMapWithKey (lam. f) m
let mapFilterWithKey : all k. all v. (k -> v -> Bool) -> Map k v -> Map k v = lam holds. lam m.
  mapMapOptionWithKey (lam key. lam value. if holds key value then Some value else None ()) m
let mapFilter : all k. all v. (v -> Bool) -> Map k v -> Map k v =
  lam holds. lam m. mapFilterWithKey (lam. holds) m

let mapMapAccum
  : all k. all acc. all a. all b. (acc -> k -> a -> (acc, b)) -> acc -> Map k a -> (acc, Map k b) =
  lam f. lam first. lam m.
    let acc = ref first in
    let step = lam key. lam value.
      match f (deref acc) key value with (next, new) in modref acc next; new
    in
    let mapped = mapMapWithKey step m in
    (deref acc, mapped)

let mapMapWithKeyK
  : all k. all a. all b. all r. (k -> a -> (b -> r) -> r) -> Map k a -> (Map k b -> r) -> r =
  lam f. lam m. lam k.
    mapK (lam binding : (k, a). f binding.0 binding.1) (mapBindings m) (lam values.
      k (mapMapAccum (lam i. lam. lam. (addi i 1, get values i)) 0 m).1)
let mapMapK : all k. all a. all b. all r. (a -> (b -> r) -> r) -> Map k a -> (Map k b -> r) -> r =
  lam f. lam m. lam k. mapMapWithKeyK (lam. f) m k

-- Two maps. The result has the first one's order.

let mapMergeWithKey
  : all k. all a. all b. all c. (k -> Option a -> Option b -> Option c) -> Map k a -> Map k b ->
    Map k c =
  lam f. lam a. lam b.
    let onlyFirst = wbMapOption (lam key. lam x. f key (Some x) (None ())) in
    let onlySecond = wbMapOption (lam key. lam y. f key (None ()) (Some y)) in
    {cmp = a.cmp, root = wbMerge a.cmp onlyFirst onlySecond
      (lam key. lam x. f key (Some x)) a.root b.root}
let mapMerge
  : all k. all a. all b. all c. (Option a -> Option b -> Option c) -> Map k a -> Map k b ->
    Map k c =
  lam f. lam a. lam b. mapMergeWithKey (lam. f) a b

let mapUnionWith : all k. all v. (v -> v -> v) -> Map k v -> Map k v -> Map k v =
  lam combine. lam a. lam b.
    let value = lam. lam x. lam other. Some (optionMapOr x (combine x) other) in
    {a with root = wbMerge a.cmp (lam tree. tree) (lam tree. tree) value a.root b.root}
-- Where both have a key, the second wins.
let mapUnion : all k. all v. Map k v -> Map k v -> Map k v =
  lam a. lam b. mapUnionWith (lam. lam second. second) a b

let mapIntersectWith : all k. all a. all b. all c. (a -> b -> c) -> Map k a -> Map k b -> Map k c =
  lam combine. lam a. lam b.
    let value = lam. lam x. lam other. optionMap (combine x) other in
    {cmp = a.cmp, root = wbMerge a.cmp (lam. WbTip ()) (lam. WbTip ()) value a.root b.root}

let mapDifference : all k. all a. all b. Map k a -> Map k b -> Map k a = lam a. lam b.
  let value = lam. lam x. lam other. if optionIsSome other then None () else Some x in
  {a with root = wbMerge a.cmp (lam tree. tree) (lam. WbTip ()) value a.root b.root}

let mapEq : all k. all v. (v -> v -> Bool) -> Map k v -> Map k v -> Bool = lam eq. lam a. lam b.
  let same = lam x : (k, v). lam y : (k, v). if eqi (a.cmp x.0 y.0) 0 then eq x.1 y.1 else false in
  if eqi (mapSize a) (mapSize b) then eqSeq same (mapBindings a) (mapBindings b) else false

-- The smaller map comes first.
let mapCmp : all k. all v. (v -> v -> Int) -> Map k v -> Map k v -> Int = lam cmp. lam a. lam b.
  let order = lam x : (k, v). lam y : (k, v).
    let byKey = a.cmp x.0 y.0 in
    if eqi byKey 0 then cmp x.1 y.1 else byKey
  in
  match find (neqi 0) (zipWith order (mapBindings a) (mapBindings b)) with Some first then first
  else if lti (mapSize a) (mapSize b) then -1
  else if gti (mapSize a) (mapSize b) then 1
  else 0

mexpr
let multiples = lam step. mapFromSeq subi (map (lam key. (key, step)) (range 0 300 step)) in
let isMultiple = lam step. lam key. eqi (modi key step) 0 in
let keysWhere = lam holds. filter holds (range 0 300 1) in
match (multiples 2, multiples 3) with (twos, threes) in
utest mapKeys (mapUnion twos threes)
with keysWhere (lam key. or (isMultiple 2 key) (isMultiple 3 key)) in
utest map (lam key. mapLookup key (mapUnion twos threes)) [1, 2, 6]
with [None (), Some 2, Some 3] in
utest mapBindings (mapIntersectWith subi twos threes)
with map (lam key. (key, -1)) (range 0 300 6) in
utest mapKeys (mapDifference twos threes)
with keysWhere (lam key. and (isMultiple 2 key) (not (isMultiple 3 key))) in
utest mapKeys (foldr mapRemove twos (mapKeys threes)) with mapKeys (mapDifference twos threes) in
utest mapSize (mapMerge optionXor twos threes) with 150 in
utest (mapFindUpper 4 threes, mapFindLower 4 threes, mapFindUpper 298 threes, mapGetMin threes)
with (Some (6, 3), Some (3, 3), None (), Some (0, 3)) in
utest mapFindExn 4 (mapInsertWith subi 4 10 twos) with -8 in
utest mapMem 4 (mapUpdate 4 (lam. None ()) twos) with false in
utest mapValues (mapMapAccum (lam i. lam. lam. (addi i 1, i)) 0 threes).1 with range 0 100 1 in
utest mapMapK (lam value. lam k. k (negi value)) threes (mapAll (eqi -3)) with true in
utest (mapEq eqi twos twos, mapEq eqi twos (mapMap negi twos), mapCmp subi twos threes)
with (true, false, -1) in
()
