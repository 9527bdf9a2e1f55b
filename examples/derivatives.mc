-- A small language of formulas, put together from fragments. Each fragment brings its own syntax,
-- and says how to evaluate, differentiate and print it.
--
--   braidc run examples/derivatives.mc
include "common.mc"
include "math.mc"
include "string.mc"

lang Formula
  syn Expr =
  | X ()
  | Number Float

  sem eval : Float -> Expr -> Float
  sem eval x =
  | X _ -> x
  | Number n -> n

  sem derive : Expr -> Expr
  sem derive =
  | X _ -> Number 1.
  | Number _ -> Number 0.

  sem show : Expr -> String
  sem show =
  | X _ -> "x"
  | Number n -> float2string n
end

lang Polynomial = Formula
  syn Expr =
  | Sum (Expr, Expr)
  | Product (Expr, Expr)

  sem times : Expr -> Expr -> Expr
  sem times a =
  | b & Number n -> if eqf n 1. then a else Product (a, b)
  | b -> Product (a, b)

  sem eval x =
  | Sum (a, b) -> addf (eval x a) (eval x b)
  | Product (a, b) -> mulf (eval x a) (eval x b)

  sem derive =
  | Sum (a, b) -> Sum (derive a, derive b)
  | Product (a, b) -> Sum (times b (derive a), times a (derive b))

  sem show =
  | Sum (a, b) -> join ["(", show a, " + ", show b, ")"]
  | Product (a, b) -> join [show a, " ", show b]
end

lang Exponential = Polynomial
  syn Expr =
  | Exp Expr

  sem eval x =
  | Exp a -> exp (eval x a)

  sem derive =
  | whole & Exp a -> times whole (derive a)

  sem show =
  | Exp a -> join ["exp(", show a, ")"]
end

lang Newton = Formula
  sem rootNear : Float -> Expr -> Float
  sem rootNear guess =
  | f ->
    let slope = derive f in
    foldl (lam x. lam. subf x (divf (eval x f) (eval x slope))) guess (range 0 20 1)
end

lang Calculator = Exponential + Newton end

mexpr
use Calculator in
let f = Sum (Product (X (), Exp (X ())), Number -1.) in
printLn (concat "f(x) = " (show f));
printLn (concat "f'(x) = " (show (derive f)));
printLn (concat "f is 0 at " (float2string (rootNear 1. f)))
