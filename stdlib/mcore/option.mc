include "basic-types.mc"
include "bool.mc"

let optionMapOrElse : all a. all b. (() -> b) -> (a -> b) -> Option a -> b =
  lam otherwise. lam f. lam o. match o with Some x then f x else otherwise ()
let optionMapOr : all a. all b. b -> (a -> b) -> Option a -> b =
  lam otherwise. lam f. lam o. match o with Some x then f x else otherwise
let optionGetOrElse : all a. (() -> a) -> Option a -> a =
  lam otherwise. lam o. match o with Some x then x else otherwise ()
let optionGetOr : all a. a -> Option a -> a =
  lam otherwise. lam o. match o with Some x then x else otherwise

let optionIsSome : all a. Option a -> Bool = lam o. match o with Some _ then true else false
let optionIsNone : all a. Option a -> Bool = lam o. not (optionIsSome o)
let optionContains : all a. Option a -> (a -> Bool) -> Bool =
  lam o. lam holds. optionMapOr false holds o

let optionBind : all a. all b. Option a -> (a -> Option b) -> Option b =
  lam o. lam f. optionMapOr (None ()) f o
let optionMap : all a. all b. (a -> b) -> Option a -> Option b =
  lam f. lam o. optionBind o (lam x. Some (f x))
let optionJoin : all a. Option (Option a) -> Option a = lam o. optionGetOr (None ()) o
let optionCompose : all a. all b. all c. (b -> Option c) -> (a -> Option b) -> a -> Option c =
  lam f. lam g. lam x. optionBind (g x) f
let optionFilter : all a. (a -> Bool) -> Option a -> Option a =
  lam holds. lam o. if optionContains o holds then o else None ()

let optionMapAccum
  : all a. all b. all acc. (acc -> a -> (acc, b)) -> acc -> Option a -> (acc, Option b) =
  lam f. lam acc. lam o.
    match o with Some x then match f acc x with (acc, y) in (acc, Some y) else (acc, None ())

let optionZipWithOrElse
  : all a. all b. all c. (() -> c) -> (a -> b -> c) -> Option a -> Option b -> c =
  lam otherwise. lam f. lam a. lam b.
    match (a, b) with (Some x, Some y) then f x y else otherwise ()
let optionZipWithOr : all a. all b. all c. c -> (a -> b -> c) -> Option a -> Option b -> c =
  lam otherwise. lam f. lam a. lam b. optionZipWithOrElse (lam. otherwise) f a b
let optionZipWith : all a. all b. all c. (a -> b -> c) -> Option a -> Option b -> Option c =
  lam f. lam a. lam b. optionZipWithOr (None ()) (lam x. lam y. Some (f x y)) a b

let optionEq : all a. all b. (a -> b -> Bool) -> Option a -> Option b -> Bool =
  lam eq. lam a. lam b. optionZipWithOr (and (optionIsNone a) (optionIsNone b)) eq a b
-- `None` comes first.
let optionCmp : all a. (a -> a -> Int) -> Option a -> Option a -> Int =
  lam cmp. lam a. lam b. optionZipWithOr (cmpBool (optionIsSome a) (optionIsSome b)) cmp a b

let optionOr : all a. Option a -> Option a -> Option a =
  lam a. lam b. if optionIsSome a then a else b
let optionOrElse : all a. (() -> Option a) -> Option a -> Option a =
  lam otherwise. lam o. if optionIsSome o then o else otherwise ()
let optionAnd : all a. Option a -> Option a -> Option a =
  lam a. lam b. if optionIsSome b then a else b

-- The one that there is, or else what `both` makes of the two.
let optionCombine : all a. (a -> a -> Option a) -> Option a -> Option a -> Option a =
  lam both. lam a. lam b. optionZipWithOr (optionOr a b) both a b
let optionOrWith : all a. (a -> a -> a) -> Option a -> Option a -> Option a =
  lam both. lam a. lam b. optionCombine (lam x. lam y. Some (both x y)) a b
let optionXor : all a. Option a -> Option a -> Option a =
  lam a. lam b. optionCombine (lam. lam. None ()) a b

-- These four stop at the first `None`.

let optionFoldlM : all a. all b. (a -> b -> Option a) -> a -> [b] -> Option a =
  lam f. lam first. lam s.
    recursive let from = lam i. lam acc.
      if eqi i (length s) then Some acc
      else match f acc (get s i) with Some acc then from (addi i 1) acc else None ()
    in
    from 0 first

let optionMapiAccumLM
  : all a. all b. all acc. (acc -> Int -> a -> Option (acc, b)) -> acc -> [a] -> Option (acc, [b]) =
  lam f. lam acc. lam s.
    let step = lam soFar : (acc, [b]). lam x.
      optionMap (lam next : (acc, b). (next.0, snoc soFar.1 next.1)) (f soFar.0 (length soFar.1) x)
    in
    optionFoldlM step (acc, []) s

let optionMapAccumLM
  : all a. all b. all acc. (acc -> a -> Option (acc, b)) -> acc -> [a] -> Option (acc, [b]) =
  lam f. lam acc. lam s. optionMapiAccumLM (lam acc. lam. lam x. f acc x) acc s

let optionMapM : all a. all b. (a -> Option b) -> [a] -> Option [b] =
  lam f. lam s. optionFoldlM (lam done. lam x. optionMap (snoc done) (f x)) [] s

mexpr
let half = lam n. if eqi (modi n 2) 0 then Some (divi n 2) else None () in
let table = lam op.
  [op (None ()) (None ()), op (None ()) (Some 2), op (Some 1) (None ()), op (Some 1) (Some 2)]
in
utest table optionOr with [None (), Some 2, Some 1, Some 1] in
utest table optionAnd with [None (), None (), None (), Some 1] in
utest table optionXor with [None (), Some 2, Some 1, None ()] in
utest table (optionOrWith addi) with [None (), Some 2, Some 1, Some 3] in
utest table (optionZipWith addi) with [None (), None (), None (), Some 3] in
utest table (optionEq lti) with [true, false, false, true] in
utest table (optionCmp subi) with [0, -1, 1, -1] in
utest map (optionCompose half half) [4, 6] with [Some 1, None ()] in
utest map (optionFilter (lti 1)) [Some 1, Some 2] with [None (), Some 2] in
utest map (optionMapM half) [[2, 4], [2, 3], []] with [Some [1, 2], None (), Some []] in
utest optionMapiAccumLM (lam sum. lam i. lam x. Some (addi sum x, i)) 0 [5, 6]
with Some (11, [0, 1]) in
()
