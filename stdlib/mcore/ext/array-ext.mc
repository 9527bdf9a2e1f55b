-- Mutable arrays of the target: its own, and those that C can share. Indices are checked.

type Array a
external arrayCreateFloat : Int -> Array Float
external arrayLength : all a. Array a -> Int
external arrayGet : all a. Array a -> Int -> a
external arraySet ! : all a. Array a -> Int -> a -> ()

type CArray1 a
external cArray1CreateFloat : Int -> CArray1 Float
external cArray1Dim : all a. CArray1 a -> Int
external cArray1Get : all a. CArray1 a -> Int -> a
external cArray1Set ! : all a. CArray1 a -> Int -> a -> ()

-- As functions, which unlike externals may be applied partly.
let arrayCreateFloat = lam size. arrayCreateFloat size
let arrayLength = lam array. arrayLength array
let arrayGet = lam array. lam i. arrayGet array i
let arraySet = lam array. lam i. lam x. arraySet array i x
let cArray1CreateFloat = lam size. cArray1CreateFloat size
let cArray1Dim = lam array. cArray1Dim array
let cArray1Get = lam array. lam i. cArray1Get array i
let cArray1Set = lam array. lam i. lam x. cArray1Set array i x

mexpr
match (arrayCreateFloat 3, cArray1CreateFloat 2) with (own, shared) in
utest arraySet own 1 0.5; (arrayLength own, arrayGet own 1) with (3, 0.5) in
utest cArray1Set shared 1 0.5; (cArray1Dim shared, cArray1Get shared 1) with (2, 0.5) in
()
