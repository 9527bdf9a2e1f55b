include "seq.mc"

let identity = lam x. x
let const = lam x. lam. x
let apply = lam f. lam x. f x
let compose = lam f. lam g. lam x. f (g x)
let flip = lam f. lam x. lam y. f y x
let curry = lam f. lam x. lam y. f (x, y)
let uncurry : all a. all b. all c. (a -> b -> c) -> (a, b) -> c = lam f. lam pair. f pair.0 pair.1

let printLn = lam text. print text; print "\n"; flushStdout ()
let printSeq = lam texts. iter print texts
let printSeqLn = lam texts. printSeq texts; printLn ""
let dprintLn = lam x. dprint x; printLn ""

let repeati : (Int -> ()) -> Int -> () = lam act. lam count.
  _foldBelow (lam. lam i. act i) () count
let repeat : (() -> ()) -> Int -> () = lam act. lam count. repeati (lam. act ()) count

recursive
  let fix : all a. all b. ((a -> b) -> a -> b) -> a -> b = lam step. lam x. step (fix step) x
end

-- Each step gets all the functions that are being defined.
let fixMutual : all a. all b. [[a -> b] -> a -> b] -> [a -> b] = lam steps.
  recursive let tied = lam. map (lam step. lam x. step (tied ()) x) steps in
  tied ()

mexpr
utest compose (addi 1) (flip subi 2) 10 with 9 in
utest curry (uncurry subi) 5 3 with 2 in
let seen = ref [] in
utest repeati (lam i. modref seen (snoc (deref seen) i)) 3; deref seen with [0, 1, 2] in
utest fix (lam recur. lam n. if eqi n 0 then 1 else muli n (recur (subi n 1))) 5 with 120 in
let parity = lam atZero. lam other. lam both. lam n.
  if eqi n 0 then atZero else get both other (subi n 1)
in
utest map (lam f. f 7) (fixMutual [parity true 1, parity false 0]) with [false, true] in
()
