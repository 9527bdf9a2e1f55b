-- Characters. The classes and the changes of case cover ASCII only.
include "seq.mc"

let cmpChar = lam a. lam b. subi (char2int a) (char2int b)
let eqChar = lam a. lam b. eqc a b
let neqChar = lam a. lam b. not (eqc a b)
let ltChar = lam a. lam b. lti (char2int a) (char2int b)
let leqChar = lam a. lam b. leqi (char2int a) (char2int b)
let gtChar = lam a. lam b. ltChar b a
let geqChar = lam a. lam b. leqChar b a

let _isBetween = lam low. lam high. lam c. and (leqChar low c) (leqChar c high)

let isWhitespace = lam c. match c with ' ' | '\n' | '\t' | '\r' then true else false
let isDigit = lam c. _isBetween '0' '9' c
let isLowerAlpha = lam c. _isBetween 'a' 'z' c
let isUpperAlpha = lam c. _isBetween 'A' 'Z' c
let isAlpha = lam c. or (isLowerAlpha c) (isUpperAlpha c)
let isAlphanum = lam c. or (isAlpha c) (isDigit c)
let isLowerAlphaOrUnderscore = lam c. or (isLowerAlpha c) (eqc c '_')
let isAlphaOrUnderscore = lam c. or (isAlpha c) (eqc c '_')

let char2upper = lam c. if isLowerAlpha c then int2char (subi (char2int c) 32) else c
let char2lower = lam c. if isUpperAlpha c then int2char (addi (char2int c) 32) else c

-- As it is written inside a literal.
let escapeChar = lam c.
  switch c
  case '\n' then "\\n"
  case '\t' then "\\t"
  case '\r' then "\\r"
  case '\\' | '\'' | '\"' then ['\\', c]
  case _ then [c]
  end

let showChar = lam c. join ["'", escapeChar c, "'"]

let randAlphanum : () -> Char = lam.
  get "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz" (randIntU 0 62)

mexpr
utest map (lam holds. filter holds "aZ9_ \né")
  [isAlpha, isAlphanum, isWhitespace, isAlphaOrUnderscore]
with ["aZ", "aZ9", " \n", "aZ_"] in
utest (map char2upper "az{é", map char2lower "AZ@É") with ("AZ{é", "az@É") in
utest map showChar "a\n'" with ["'a'", "'\\n'", "'\\''"] in
utest [ltChar 'a' 'b', geqChar 'a' 'b', isAlphanum (randAlphanum ())] with [true, false, true] in
()
