include "option.mc"
include "seq.mc"
include "string.mc"
include "basic-types.mc"

let eitherEither : all a. all b. all c. (a -> c) -> (b -> c) -> Either a b -> c =
  lam onLeft. lam onRight. lam e.
    switch e
    case Left x then onLeft x
    case Right x then onRight x
    end

let eitherBindLeft : all a. all b. all c. Either a b -> (a -> Either c b) -> Either c b =
  lam e. lam f. eitherEither f (lam x. Right x) e
let eitherBindRight : all a. all b. all c. Either a b -> (b -> Either a c) -> Either a c =
  lam e. lam f. eitherEither (lam x. Left x) f e

let eitherBiMap : all a. all b. all c. all d. (a -> c) -> (b -> d) -> Either a b -> Either c d =
  lam f. lam g. lam e. eitherEither (lam x. Left (f x)) (lam x. Right (g x)) e
let eitherMapLeft : all a. all b. all c. (a -> c) -> Either a b -> Either c b =
  lam f. lam e. eitherBiMap f (lam x. x) e
let eitherMapRight : all a. all b. all c. (b -> c) -> Either a b -> Either a c =
  lam f. lam e. eitherBiMap (lam x. x) f e

let eitherGetLeft : all a. all b. Either a b -> Option a =
  lam e. match e with Left x then Some x else None ()
let eitherGetRight : all a. all b. Either a b -> Option b =
  lam e. match e with Right x then Some x else None ()
let eitherFromLeft : all a. all b. a -> Either a b -> a =
  lam otherwise. lam e. optionGetOr otherwise (eitherGetLeft e)
let eitherFromRight : all a. all b. b -> Either a b -> b =
  lam otherwise. lam e. optionGetOr otherwise (eitherGetRight e)
let eitherIsLeft : all a. all b. Either a b -> Bool = lam e. optionIsSome (eitherGetLeft e)
let eitherIsRight : all a. all b. Either a b -> Bool = lam e. not (eitherIsLeft e)

let eitherLefts : all a. all b. [Either a b] -> [a] = lam s. mapOption eitherGetLeft s
let eitherRights : all a. all b. [Either a b] -> [b] = lam s. mapOption eitherGetRight s
let eitherPartition : all a. all b. [Either a b] -> ([a], [b]) =
  lam s. (eitherLefts s, eitherRights s)

let eitherEq : all a. all b. all c. all d.
  (a -> c -> Bool) -> (b -> d -> Bool) -> Either a b -> Either c d -> Bool =
  lam eqLeft. lam eqRight. lam first. lam second.
    switch (first, second)
    case (Left x, Left y) then eqLeft x y
    case (Right x, Right y) then eqRight x y
    case _ then false
    end

mexpr
let both = [Left 1, Right 'a'] in
utest map (eitherBiMap negi char2upper) both with [Left -1, Right 'A'] in
utest (eitherPartition both, map (eitherFromLeft 0) both) with (([1], "a"), [1, 0]) in
utest map (eitherEq eqi eqc (Left 1)) both with [true, false] in
utest map (lam e. eitherBindLeft e (lam. Right 'b')) both with [Right 'b', Right 'a'] in
()
