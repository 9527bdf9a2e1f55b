-- What the compiler itself provides: operations of the IR, or else entries of the maps of `all.mc`.

external addi : Int -> Int -> Int
external subi : Int -> Int -> Int
external muli : Int -> Int -> Int
-- The results of these four must be known to fit.
external _plus : Int -> Int -> Int
external _minus : Int -> Int -> Int
external _product : Int -> Int -> Int
external _quotient : Int -> Int -> Int
external slli : Int -> Int -> Int
external srli : Int -> Int -> Int
external srai : Int -> Int -> Int
external eqi : Int -> Int -> Bool
external lti : Int -> Int -> Bool
external leqi : Int -> Int -> Bool
external gti : Int -> Int -> Bool
external geqi : Int -> Int -> Bool
-- Whether it is at least 0 and below a size.
external _isIndex : Int -> Int -> Bool

external addf : Float -> Float -> Float
external subf : Float -> Float -> Float
external mulf : Float -> Float -> Float
external divf : Float -> Float -> Float
external negf : Float -> Float
external eqf : Float -> Float -> Bool
external ltf : Float -> Float -> Bool
external leqf : Float -> Float -> Bool
external gtf : Float -> Float -> Bool
external geqf : Float -> Float -> Bool
external int2float : Int -> Float
external floorfi : Float -> Int
external ceilfi : Float -> Int
external roundfi : Float -> Int
external float2string : Float -> String

external eqc : Char -> Char -> Bool
external char2int : Char -> Int
external int2char : Int -> Char

let _not = lam holds. if holds then false else true
let negi = lam x. subi 0 x
let neqi = lam a. lam b. _not (eqi a b)
let neqf = lam a. lam b. _not (eqf a b)

external unsafeCoerce : all a. all b. a -> b
external _isImmediate : all a. a -> Bool
external _tag : all a. a -> Int
-- For the fields whose labels start with `mutable`, by their places in the order of labels.
external _loadField : all a. all b. Int -> a -> b
external _replaceField : all a. all b. Int -> a -> b -> ()

-- These let the C target change in place what nothing else sees. On OCaml the tests are false.
-- What `_claim` gives can be unique only if its argument is not used again.
external _claim : all a. a -> a
external _isUnique : all a. a -> Bool
external _mayReach : all a. all b. a -> b -> Bool
-- What other threads can see must not change.
external _isShared : all a. a -> Bool

-- A plain array. Nothing checks its indices.
type Elements a
external _allocate : all a. Int -> Elements a
external _tabulate : all a. Int -> (Int -> a) -> Elements a
external _size : all a. Elements a -> Int
-- `_store` sets an element for the first time. `_index` reads one that is never replaced.
external _store : all a. Elements a -> Int -> a -> ()
-- Target, place, source, place, count. It stores each element.
external _copy : all a. Elements a -> Int -> Elements a -> Int -> Int -> ()
external _index : all a. Elements a -> Int -> a
external _replace : all a. Elements a -> Int -> a -> ()
external _load : all a. Elements a -> Int -> a
-- For an array that nothing else sees.
external _update : all a. Elements a -> Int -> a -> ()
-- For a shared value: an array of one element, which is an immediate until it is stored.
external _noteOn ! : all a. all b. a -> Elements b

external _fold : all a. Int -> a -> (a -> Int -> a) -> a
let _times = lam count. lam act. _fold count () (lam. lam i. act i; ())

-- An entry of the program's table of positions and types.
external _table : Int -> Int

type Ref a
let ref : all a. a -> Ref a = lam x.
  let cell = _allocate 1 in
  _store cell 0 x;
  unsafeCoerce cell
let deref : all a. Ref a -> a = lam cell. _load (unsafeCoerce cell) 0
let modref : all a. Ref a -> a -> () = lam cell. lam x. _replace (unsafeCoerce cell) 0 x

-- An immediate may be a constructor and its payload: 256 times that, plus the tag.
let _packedPayload : all a. all b. a -> b = lam x. unsafeCoerce (srai (unsafeCoerce x) 8)

-- A type's constructors from number 240 on share that tag, and start with their number.
let constructorTag : all a. a -> Int = lam x.
  if _isImmediate x then subi (unsafeCoerce x) (muli 256 (_packedPayload x))
  else if eqi (_tag x) 240 then (let block : (Int,) = unsafeCoerce x in block.0)
  else _tag x
