-- Logic. Both operands are always evaluated.

let not : Bool -> Bool = lam a. if a then false else true
let and : Bool -> Bool -> Bool = lam a. lam b. if a then b else false
let or : Bool -> Bool -> Bool = lam a. lam b. if a then true else b
let xor : Bool -> Bool -> Bool = lam a. lam b. if a then not b else b
let xnor : Bool -> Bool -> Bool = lam a. lam b. not (xor a b)
let eqBool : Bool -> Bool -> Bool = xnor

let allb : [Bool] -> Bool = lam bools. foldl and true bools
let someb : [Bool] -> Bool = lam bools. foldl or false bools

-- `false` comes first.
let cmpBool : Bool -> Bool -> Int = lam a. lam b. subi (if a then 1 else 0) (if b then 1 else 0)

let bool2string : Bool -> String = lam a. if a then "true" else "false"

let string2bool : String -> Bool = lam text.
  switch text
  case "true" then true
  case "false" then false
  case _ then error (concat "string2bool: neither true nor false: " text)
  end

mexpr
let table = lam op. [op false false, op false true, op true false, op true true] in
utest table and with [false, false, false, true] in
utest table or with [false, true, true, true] in
utest table xor with [false, true, true, false] in
utest table eqBool with [true, false, false, true] in
utest table cmpBool with [0, -1, 1, 0] in
utest (allb [], someb [], allb [true, false], someb [false, true])
with (true, false, false, true) in
utest map (lam a. string2bool (bool2string a)) [true, false] with [true, false] in
()
