-- Persistent ordered sets.
include "map.mc"

type Set a = Map a ()

let setEmpty : all a. (a -> a -> Int) -> Set a = lam cmp. mapEmpty cmp
let setSize : all a. Set a -> Int = lam s. mapSize s
let setIsEmpty : all a. Set a -> Bool = lam s. mapIsEmpty s
let setMem : all a. a -> Set a -> Bool = lam x. lam s. mapMem x s
let setInsert : all a. a -> Set a -> Set a = lam x. lam s. mapInsert x () s
let setRemove : all a. a -> Set a -> Set a = lam x. lam s. mapRemove x s

let setSingleton : all a. (a -> a -> Int) -> a -> Set a = lam cmp. lam x. mapSingleton cmp x ()
let setOfSeq : all a. (a -> a -> Int) -> [a] -> Set a = lam cmp. lam s.
  foldr setInsert (setEmpty cmp) s
let setOfKeys : all k. all v. Map k v -> Set k = lam m. mapMap (lam. ()) m
let setToSeq : all a. Set a -> [a] = lam s. mapKeys s

let setUnion : all a. Set a -> Set a -> Set a = lam a. lam b. mapUnion a b
let setIntersect : all a. Set a -> Set a -> Set a = lam a. lam b.
  mapIntersectWith (lam. lam. ()) a b
let setSubtract : all a. Set a -> Set a -> Set a = lam a. lam b. mapDifference a b

let setAny : all a. (a -> Bool) -> Set a -> Bool = lam holds. lam s. mapAny (lam x. lam. holds x) s
let setSubset : all a. Set a -> Set a -> Bool = lam a. lam b.
  not (setAny (lam x. not (setMem x b)) a)
let setDisjoint : all a. Set a -> Set a -> Bool = lam a. lam b. setIsEmpty (setIntersect a b)
let setEq : all a. Set a -> Set a -> Bool = lam a. lam b. mapEq (lam. lam. true) a b
let setCmp : all a. Set a -> Set a -> Int = lam a. lam b. mapCmp (lam. lam. 0) a b

let setFold : all a. all acc. (acc -> a -> acc) -> acc -> Set a -> acc =
  lam f. lam first. lam s. mapFoldWithKey (lam acc. lam x. lam. f acc x) first s
let setMap : all a. all b. (b -> b -> Int) -> (a -> b) -> Set a -> Set b =
  lam cmp. lam f. lam s. setOfSeq cmp (map f (setToSeq s))
let setFilter : all a. (a -> Bool) -> Set a -> Set a =
  lam holds. lam s. mapFilterWithKey (lam x. lam. holds x) s

let setChoose : all a. Set a -> Option a = lam s. optionMap (lam any : (a, ()). any.0) (mapChoose s)
let setChooseExn : all a. Set a -> a = lam s. (mapChooseExn s).0

mexpr
match (setOfSeq subi [3, 1, 2, 1], setOfSeq subi [3, 4]) with (a, b) in
utest map setToSeq
  [a, setUnion a b, setIntersect a b, setSubtract a b, setMap subi (lam x. divi x 2) a]
with [[1, 2, 3], [1, 2, 3, 4], [3], [1, 2], [0, 1]] in
utest [setSubset (setRemove 4 b) a, setSubset b a, setDisjoint a b, setEq a a]
with [true, false, false, true] in
utest (setFold addi 0 a, setChooseExn (setFilter (eqi 2) a)) with (6, 2) in
()
