-- Names for compilers: a string for people, and perhaps a symbol that makes it unique.
include "string.mc"
include "seq.mc"

type Name = (String, Symbol)

let _noSymbol = gensym ()

let nameNoSym : String -> Name = lam text. (text, _noSymbol)
let nameSym : String -> Name = lam text. (text, gensym ())

let nameHasSym : Name -> Bool = lam name. not (eqsym name.1 _noSymbol)
let nameGetStr : Name -> String = lam name. name.0
let nameGetSym : Name -> Option Symbol = lam name. if nameHasSym name then Some name.1 else None ()

let nameSetStr : Name -> String -> Name = lam name. lam text. (text, name.1)
let nameSetSym : Name -> Symbol -> Name = lam name. lam symbol. (name.0, symbol)
let nameSetNewSym : Name -> Name = lam name. nameSym name.0
let nameRemoveSym : Name -> Name = lam name. nameNoSym name.0

let nameEqStr : Name -> Name -> Bool = lam a. lam b. eqString a.0 b.0
-- Any two names without symbols are equal by this one.
let nameEqSymUnsafe : Name -> Name -> Bool = lam a. lam b. eqsym a.1 b.1
let nameEqSym : Name -> Name -> Bool = lam a. lam b. and (nameHasSym a) (nameEqSymUnsafe a b)

-- By symbol, and by string only between names that have none.
let nameCmp : Name -> Name -> Int = lam a. lam b.
  switch (nameHasSym a, nameHasSym b)
  case (true, true) then subi (sym2hash a.1) (sym2hash b.1)
  case (true, false) then -1
  case (false, true) then 1
  case _ then cmpString a.0 b.0
  end
let nameEq : Name -> Name -> Bool = lam a. lam b. eqi (nameCmp a b) 0

mexpr
match (nameSym "x", nameNoSym "x") with (unique, plain) in
utest map (nameEq unique) [nameSetStr unique "y", nameSetNewSym unique, plain]
with [true, false, false] in
utest map (nameEq plain) [nameRemoveSym unique, nameNoSym "y"] with [true, false] in
utest (nameCmp unique plain, nameCmp plain unique) with (-1, 1) in
utest (nameEqSym plain plain, nameEqStr unique plain) with (false, true) in
()
