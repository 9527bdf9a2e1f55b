-- Exact factorials, from OCaml's Zarith package (on Debian, libzarith-ocaml-dev).
-- factorial.ext-ocaml.mc binds the externals.
--   braidc run examples/factorial.mc -- 30
include "common.mc"
include "string.mc"

type Big
external bigOfInt : Int -> Big
external bigMul : Big -> Big -> Big
external bigToString : Big -> String

let factorial = lam n.
  foldl (lam product. lam i. bigMul product (bigOfInt i)) (bigOfInt 1) (create n (addi 1))

utest bigToString (factorial 21) with "51090942171709440000"

mexpr
match argv with [_, n] then printLn (bigToString (factorial (string2int n))) else ()
