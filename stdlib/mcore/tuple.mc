include "bool.mc"

let fst : all a. all b. (a, b) -> a = lam pair. pair.0
let snd : all a. all b. (a, b) -> b = lam pair. pair.1

let tupleEq2 : all a. all b. (a -> a -> Bool) -> (b -> b -> Bool) -> (a, b) -> (a, b) -> Bool =
  lam eq0. lam eq1. lam x. lam y. if eq0 x.0 y.0 then eq1 x.1 y.1 else false

let tupleCmp2 : all a. all b. (a -> a -> Int) -> (b -> b -> Int) -> (a, b) -> (a, b) -> Int =
  lam cmp0. lam cmp1. lam x. lam y.
    let order = cmp0 x.0 y.0 in
    if eqi order 0 then cmp1 x.1 y.1 else order

let tupleCmp3 : all a. all b. all c.
  (a -> a -> Int) -> (b -> b -> Int) -> (c -> c -> Int) -> (a, b, c) -> (a, b, c) -> Int =
  lam cmp0. lam cmp1. lam cmp2. lam x. lam y.
    tupleCmp2 cmp0 (tupleCmp2 cmp1 cmp2) (x.0, (x.1, x.2)) (y.0, (y.1, y.2))

mexpr
utest (fst (1, 'a'), snd (1, 'a')) with (1, 'a') in
utest map (tupleEq2 eqi eqc (1, 'a')) [(1, 'a'), (1, 'b')] with [true, false] in
utest map (tupleCmp3 subi subi subi (2, 2, 2)) [(1, 9, 9), (2, 5, 0), (2, 2, 2)] with [1, -3, 0] in
()
