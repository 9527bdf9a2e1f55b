-- Random operations on sequences of every representation agree with the same on linked lists, and
-- leave every earlier sequence as it was.
include "common.mc"

type Model
con Nil : () -> Model
con Cons : (Int, Model) -> Model

recursive
  let append = lam a. lam b. match a with Cons (x, rest) then Cons (x, append rest b) else b
  let size = lam a. match a with Cons (_, rest) then addi 1 (size rest) else 0
  let take = lam n. lam a.
    match (n, a) with (!0, Cons (x, rest)) then Cons (x, take (subi n 1) rest) else Nil ()
  let drop = lam n. lam a. match (n, a) with (!0, Cons (_, rest)) then drop (subi n 1) rest else a
  let flipped = lam done. lam a.
    match a with Cons (x, rest) then flipped (Cons (x, done)) rest else done
  let agreeFrom = lam at. lam seq. lam model.
    match model with Cons (x, rest) then
      if eqi (get seq at) x then agreeFrom (addi at 1) seq rest else false
    else eqi at (length seq)
end

let step = lam seq. lam model. lam other : ([Int], Model).
  let x = randIntU 0 1000 in
  let count = size model in
  let at = randIntU 0 (addi count 1) in
  switch if gti count 300 then 3 else randIntU 0 10
  case 0 then (cons x seq, Cons (x, model))
  case 1 | 8 then (snoc seq x, append model (Cons (x, Nil ())))
  case 2 | 9 then (concat seq other.0, append model other.1)
  case 3 then ((splitAt seq at).1, drop at model)
  case 4 then
    let wanted = randIntU 0 (addi (subi count at) 1) in
    (subsequence seq at wanted, take wanted (drop at model))
  case 5 then (reverse seq, flipped (Nil ()) model)
  case 6 then
    if eqi at count then (createList count (get seq), model)
    else (set seq at x, append (take at model) (Cons (x, drop (addi at 1) model)))
  case _ then (foldl snoc [] seq, model)
  end

mexpr
randSetSeed 1;
let pool = create 16 (lam. ref ([], Nil ())) in
let any = lam. get pool (randIntU 0 16) in
let faults = ref 0 in
repeat
  (lam.
    match deref (any ()) with (seq, model) in
    modref (any ()) (step seq model (deref (any ())));
    match deref (any ()) with (seq, model) in
    if agreeFrom 0 seq model then () else modref faults (addi (deref faults) 1))
  100000;
utest deref faults with 0 in
()
