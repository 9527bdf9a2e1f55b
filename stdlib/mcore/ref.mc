-- References as tensors of rank 0. These hide the intrinsics of the same names.

let ref = lam x. tensorCreateDense [] (lam. x)
let deref = lam cell. tensorLinearGetExn cell 0
let modref = lam cell. lam x. tensorLinearSetExn cell 0 x

mexpr
let cell = ref 1 in
utest modref cell (addi (deref cell) 1); (deref cell, tensorRank cell) with (2, 0) in
()
