-- Each row of the C column of the conversion table.
include "string.mc"
include "tensor.mc"

type Counter

external largestInt : Int
external split : Float -> (Float, Int)
external negate : Bool -> Bool
external upper : Char -> Char
external byteCount : String -> Int
external twice : String -> String
external scale ! : Tensor[Float] -> Int -> Float -> ()
external total : Tensor[Int] -> Int -> Int
external counterNew ! : Int -> Counter
external counterNext ! : Counter -> Int
external liveCounters ! : () -> Int
external integrate : (Float -> Float) -> Int -> Float
external visit ! : (Int -> String -> Tensor[Float] -> Bool) -> (Int, Float)

mexpr
utest (largestInt, split 12., negate false, upper 'a') with (2147483647, (0.75, 4), true, 'A') in
utest (byteCount "å→𝄞", byteCount "") with (9, 0) in
utest twice ['å', int2char 0] with ['å', int2char 0, 'å', int2char 0] in

let floats = tensorCreateCArrayFloat [2, 2] (lam. 1.5) in
scale (tensorSliceExn floats [1]) 2 2.;
utest tensorToSeqExn (tensorReshapeExn floats [4]) with [1.5, 1.5, 3., 3.] in
utest total (tensorCreateCArrayInt [3] (lam i. subi (head i) 5)) 3 with -12 in

let counter = counterNew 41 in
utest (counterNext counter, counterNext counter) with (42, 43) in
utest foldl (lam sum. lam i. addi sum (counterNext (counterNew i))) 0 (range 0 100000 1)
with 5000050000 in
utest lti (liveCounters ()) 10000 with true in

-- The inner closures are garbage that OCaml's collector meets while C holds the outer one.
let offsets = create 3 int2float in
let inner = lam x. integrate (lam y. foldl addf (mulf x y) (map (mulf 0.) offsets)) 1000 in
utest roundfi (mulf 1e6 (integrate inner 1000)) with 250000 in

-- A tensor that a callback keeps outlives C's memory.
let kept = ref [] in
let note = lam i. lam name. lam t.
  tensorSetExn t [1] (int2float (addi i (length name)));
  modref kept (snoc (deref kept) t);
  lti i 2
in
utest visit note with (3, 6.) in
utest map tensorToSeqExn (deref kept) with [[0., 4.], [1., 5.], [2., 6.]] in
()
