-- Elementary and special functions.
include "float.mc"

external externalExp : Float -> Float
external externalLog : Float -> Float
external externalSqrt : Float -> Float
external externalPow : Float -> Float -> Float
external externalSin : Float -> Float
external externalCos : Float -> Float
external externalAtan : Float -> Float
external externalAtan2 : Float -> Float -> Float
external externalLogGamma : Float -> Float
external externalLogCombination : Int -> Int -> Float

let pi = 3.141592653589793

let exp = lam x. externalExp x
let log = lam x. externalLog x
let sqrt = lam x. externalSqrt x
let pow = lam base. lam exponent. externalPow base exponent
let sin = lam x. externalSin x
let cos = lam x. externalCos x
let atan = lam x. externalAtan x
let atan2 = lam y. lam x. externalAtan2 y x
let logGamma = lam x. externalLogGamma x
-- The logarithm of n choose k.
let logCombination = lam n. lam k. externalLogCombination n k

mexpr
let isNear = eqfApprox 1e-12 in
utest log (exp 2.) with 2. using isNear in
utest pow 2. 0.5 with sqrt 2. using isNear in
utest atan2 (sin 2.) (cos 2.) with 2. using isNear in
utest mulf 4. (atan 1.) with pi using isNear in
utest logGamma 0.5 with log (sqrt pi) using isNear in
utest logCombination 10 3 with log 120. using isNear in
()
