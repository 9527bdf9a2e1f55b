-- Linked lists. Every function here runs in constant stack.
include "option.mc"

type List a
con Nil : all a. () -> List a
con Cons : all a. (a, List a) -> List a

let listEmpty : all a. List a = Nil ()
let listNil : all a. List a -> Bool = lam list. match list with Nil _ then true else false
let listCons : all a. a -> List a -> List a = lam x. lam rest. Cons (x, rest)

recursive
  let listFoldl : all a. all b. (b -> a -> b) -> b -> List a -> b = lam f. lam acc. lam list.
    match list with Cons (x, rest) then listFoldl f (f acc x) rest else acc
end

let _reverseOnto = lam rest. lam list. listFoldl (lam done. lam x. Cons (x, done)) rest list

let listReverse : all a. List a -> List a = lam list. _reverseOnto (Nil ()) list
let listConcat : all a. List a -> List a -> List a = lam a. lam b. _reverseOnto b (listReverse a)
let listFromSeq : all a. [a] -> List a = lam s. foldr listCons (Nil ()) s
let listToSeq : all a. List a -> [a] = lam list. listFoldl snoc [] list

let listMap : all a. all b. (a -> b) -> List a -> List b = lam f. lam list.
  listReverse (listFoldl (lam done. lam x. Cons (f x, done)) (Nil ()) list)

let listFilter : all a. (a -> Bool) -> List a -> List a = lam holds. lam list.
  listReverse (listFoldl (lam done. lam x. if holds x then Cons (x, done) else done) (Nil ()) list)

let listFindMapWithIndex : all a. all b. (Int -> a -> Option b) -> List a -> Option b =
  lam f. lam list.
    recursive let from = lam i. lam list.
      match list with Cons (x, rest) then
        match f i x with found & Some _ then found else from (addi i 1) rest
      else None ()
    in
    from 0 list

let listFindMap : all a. all b. (a -> Option b) -> List a -> Option b = lam f. lam list.
  listFindMapWithIndex (lam. lam x. f x) list
let listFind : all a. (a -> Bool) -> List a -> Option a = lam holds. lam list.
  listFindMap (lam x. if holds x then Some x else None ()) list
let listAll : all a. (a -> Bool) -> List a -> Bool = lam holds. lam list.
  optionIsNone (listFind (lam x. not (holds x)) list)

recursive
  let listEq : all a. all b. (a -> b -> Bool) -> List a -> List b -> Bool = lam eq. lam a. lam b.
    match (a, b) with (Cons (x, a), Cons (y, b)) then (if eq x y then listEq eq a b else false)
    else and (listNil a) (listNil b)
end

mexpr
let list = listFromSeq [1, 2, 3] in
utest map listToSeq
  [listReverse list, listMap negi list, listFilter (lti 1) list, listConcat list list]
with [[3, 2, 1], [-1, -2, -3], [2, 3], [1, 2, 3, 1, 2, 3]] in
utest (listFind (lti 1) list, listAll (lti 0) list, listAll (lti 1) list)
with (Some 2, true, false) in
utest map (listEq eqi list) [list, listCons 1 listEmpty] with [true, false] in
()
