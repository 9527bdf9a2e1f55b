-- | Making, reshaping and taking apart arrays.

import "soacs"
open import "zip"

-- | The size of the outer dimension.
def length [n] 't (_: [n]t) : i64 = n

-- | Whether there are no elements.
def null [n] 't (_: [n]t) : bool = n == 0

-- | The first element.
def head [n] 't (xs: [n]t) : t = xs[0]

-- | The final element.
def last [n] 't (xs: [n]t) : t = xs[n - 1]

-- | All but the first element.
def tail [n] 't (xs: [n]t) : [n - 1]t = xs[1:]

-- | All but the final element.
def init [n] 't (xs: [n]t) : [n - 1]t = xs[:n - 1]

-- | The first `i` elements.
def take [n] 't (i: i64) (xs: [n]t) : [i]t = xs[:i]

-- | All but the first `i` elements.
def drop [n] 't (i: i64) (xs: [n]t) : [n - i]t = xs[i:]

-- | The same array with the size `n`, which is checked at run time.
def sized [m] 't (n: i64) (xs: [m]t) : [n]t = xs :> [n]t

-- | Undoes `concat`.
def split [n] [m] 't (xs: [n + m]t) : ([n]t, [m]t) = (take n xs, sized m (drop n xs))

-- | The elements from last to first.
def reverse [n] 't (xs: [n]t) : [n]t = xs[::-1]

-- | One array followed by another.
#[intrinsic(concat)]
def concat [n] [m] 't (xs: [n]t) (ys: [m]t) : *[n + m]t = ???

-- | `concat` as an operator.
#[intrinsic(concat)]
def (++) [n] [m] 't (xs: [n]t) (ys: [m]t) : *[n + m]t = ???

-- | The numbers from 0 to `n - 1`.
#[intrinsic(iota)]
def iota (n: i64) : *[n]i64 = ???

-- | The valid indices of an array.
def indices [n] 't (_: [n]t) : *[n]i64 = iota n

-- | Moves the elements `r` places towards the front, wrapping around. `r` may be negative.
#[intrinsic(rotate)]
def rotate [n] 't (r: i64) (xs: [n]t) : *[n]t = ???

-- | `n` copies of `x`.
#[intrinsic(replicate)]
def replicate 't (n: i64) (x: t) : *[n]t = ???

-- | As many copies of `x` as the expected type asks for.
def rep 't [n] (x: t) : *[n]t = replicate n x

-- | An equal value that aliases nothing.
#[intrinsic(copy)]
def copy 't (x: t) : *t = ???

-- | A copy that is laid out in memory, row by row.
#[intrinsic(manifest)]
def manifest 't (x: t) : *t = ???

-- | Merges the outer two dimensions.
#[intrinsic(flatten)]
def flatten [n] [m] 't (xs: [n][m]t) : [n * m]t = ???

-- | Merges the outer three dimensions.
def flatten_3d [n] [m] [l] 't (xs: [n][m][l]t) : [n * m * l]t = flatten (flatten xs)

-- | Merges the outer four dimensions.
def flatten_4d [n] [m] [l] [k] 't (xs: [n][m][l][k]t) : [n * m * l * k]t =
  flatten_3d (flatten xs)

-- | Undoes `flatten`.
#[intrinsic(unflatten)]
def unflatten 't [n] [m] (xs: [n * m]t) : [n][m]t = ???

-- | Undoes `flatten_3d`.
def unflatten_3d 't [n] [m] [l] (xs: [n * m * l]t) : [n][m][l]t = unflatten (unflatten xs)

-- | Undoes `flatten_4d`.
def unflatten_4d 't [n] [m] [l] [k] (xs: [n * m * l * k]t) : [n][m][l][k]t =
  unflatten_3d (unflatten xs)

-- | Swaps the outer two dimensions.
#[intrinsic(transpose)]
def transpose [n] [m] 't (xs: [n][m]t) : [m][n]t = ???

-- | Whether every element is true.
def and [n] (xs: [n]bool) : bool = reduce_comm (&&) true xs

-- | Whether some element is true.
def or [n] (xs: [n]bool) : bool = reduce_comm (||) false xs

-- | Folds one element at a time, from the first.
def foldl [n] 'a 'b (f: a -> b -> a) (start: a) (xs: [n]b) : a =
  loop state = start for x in xs do f state x

-- | Folds one element at a time, from the last.
def foldr [n] 'a 'b (f: b -> a -> a) (start: a) (xs: [n]b) : a =
  loop state = start for i < n do f xs[n - 1 - i] state

-- | The array whose element `i` is `f i`.
def tabulate 'a (n: i64) (f: i64 -> a) : *[n]a = map f (iota n)

-- | `tabulate` in two dimensions.
def tabulate_2d 'a (n: i64) (m: i64) (f: i64 -> i64 -> a) : *[n][m]a =
  tabulate n (\i -> tabulate m (f i))

-- | `tabulate` in three dimensions.
def tabulate_3d 'a (n: i64) (m: i64) (o: i64) (f: i64 -> i64 -> i64 -> a) : *[n][m][o]a =
  tabulate n (\i -> tabulate_2d m o (f i))
