-- | The parallel operations on arrays.
--
-- An operator `op` must be associative, with `ne` as its neutral element.

local #[intrinsic(replicate)]
def filled 't (n: i64) (x: t) : *[n]t = ???

-- | Applies `f` to every element.
#[intrinsic(map)]
def map 'a [n] 'x (f: a -> x) (as: [n]a) : *[n]x = ???

-- | The same as `map`.
#[intrinsic(map)]
def map1 'a [n] 'x (f: a -> x) (as: [n]a) : *[n]x = ???

-- | Applies `f` across two arrays.
#[intrinsic(map)]
def map2 'a 'b [n] 'x (f: a -> b -> x) (as: [n]a) (bs: [n]b) : *[n]x = ???

-- | Applies `f` across three arrays.
#[intrinsic(map)]
def map3 'a 'b 'c [n] 'x (f: a -> b -> c -> x) (as: [n]a) (bs: [n]b) (cs: [n]c) : *[n]x = ???

-- | Applies `f` across four arrays.
#[intrinsic(map)]
def map4 'a 'b 'c 'd [n] 'x (f: a -> b -> c -> d -> x)
         (as: [n]a) (bs: [n]b) (cs: [n]c) (ds: [n]d) : *[n]x = ???

-- | Applies `f` across five arrays.
#[intrinsic(map)]
def map5 'a 'b 'c 'd 'e [n] 'x (f: a -> b -> c -> d -> e -> x)
         (as: [n]a) (bs: [n]b) (cs: [n]c) (ds: [n]d) (es: [n]e) : *[n]x = ???

-- | Combines the elements in order, grouped in any way.
#[intrinsic(reduce)]
def reduce [n] 'a (op: a -> a -> a) (ne: a) (as: [n]a) : a = ???

-- | Combines the elements in any order, so `op` must also be commutative.
#[intrinsic(reduce_comm)]
def reduce_comm [n] 'a (op: a -> a -> a) (ne: a) (as: [n]a) : a = ???

-- | Whether `f` holds of every element.
def all [n] 'a (f: a -> bool) (as: [n]a) : bool = reduce_comm (&&) true (map f as)

-- | Whether `f` holds of some element.
def any [n] 'a (f: a -> bool) (as: [n]a) : bool = reduce_comm (||) false (map f as)

-- | At each position, the reduction of the elements up to and including it.
#[intrinsic(scan)]
def scan [n] 'a (op: a -> a -> a) (ne: a) (as: [n]a) : *[n]a = ???

-- | At each position, the reduction of the elements before it.
def exscan [n] 'a (op: a -> a -> a) (ne: a) (as: [n]a) : *[n]a =
  let inclusive = scan op ne as
  in map (\i -> if i == 0 then ne else inclusive[i - 1]) (0..<n)

-- | Writes `vs[j]` at `is[j]`. Indices out of range are skipped; of equal ones, any may win.
#[intrinsic(scatter)]
def scatter 't [k] [n] (dest: *[k]t) (is: [n]i64) (vs: [n]t) : *[k]t = ???

-- | `scatter` in two dimensions.
#[intrinsic(scatter)]
def scatter_2d 't [k] [n] [l] (dest: *[k][n]t) (is: [l](i64, i64)) (vs: [l]t) : *[k][n]t = ???

-- | `scatter` in three dimensions.
#[intrinsic(scatter)]
def scatter_3d 't [k] [n] [o] [l]
               (dest: *[k][n][o]t) (is: [l](i64, i64, i64)) (vs: [l]t) : *[k][n][o]t = ???

-- | `scatter` into `k` copies of `x`.
def spread 't [n] (k: i64) (x: t) (is: [n]i64) (vs: [n]t) : *[k]t = scatter (filled k x) is vs

-- | Combines `as[j]` into `dest[is[j]]` with a commutative `op`. Indices out of range are skipped.
#[intrinsic(reduce_by_index)]
def reduce_by_index 'a [k] [n]
                    (dest: *[k]a) (op: a -> a -> a) (ne: a) (is: [n]i64) (as: [n]a) : *[k]a = ???

-- | `reduce_by_index` in two dimensions.
#[intrinsic(reduce_by_index)]
def reduce_by_index_2d 'a [k] [n] [m]
                       (dest: *[k][m]a) (op: a -> a -> a) (ne: a)
                       (is: [n](i64, i64)) (as: [n]a) : *[k][m]a = ???

-- | `reduce_by_index` in three dimensions.
#[intrinsic(reduce_by_index)]
def reduce_by_index_3d 'a [k] [n] [m] [l]
                       (dest: *[k][m][l]a) (op: a -> a -> a) (ne: a)
                       (is: [n](i64, i64, i64)) (as: [n]a) : *[k][m][l]a = ???

-- | A histogram of `k` bins, each of which starts as `ne`.
def hist 'a [n] (op: a -> a -> a) (ne: a) (k: i64) (is: [n]i64) (as: [n]a) : *[k]a =
  reduce_by_index (filled k ne) op ne is as

-- | The elements of which `p` holds, in order.
#[intrinsic(filter)]
def filter [n] 'a (p: a -> bool) (as: [n]a) : *[]a = ???

-- | The elements of which `p` holds, and the others, both in order.
def partition [n] 'a (p: a -> bool) (as: [n]a) : ?[k].([k]a, [n - k]a) =
  let [k] (kept: [k]a) = filter p as
  in (kept, filter (\x -> !(p x)) as :> [n - k]a)

-- | The elements of which `p1` holds, those left of which `p2` holds, and the others.
def partition2 [n] 'a (p1: a -> bool) (p2: a -> bool) (as: [n]a)
             : ?[k][l].([k]a, [l]a, [n - k - l]a) =
  let [k] (first: [k]a) = filter p1 as
  let [l] (second: [l]a) = filter (\x -> !(p1 x) && p2 x) as
  in (first, second, filter (\x -> !(p1 x || p2 x)) as :> [n - k - l]a)

-- | Joins the arrays that `f` gives. Not supported yet.
#[intrinsic(unsupported)]
def flatmap [n] 'a 'b 'c (f: a -> ?[k].([k]b, c)) (as: [n]a)
          : ?[m].([n]i64, [m]bool, [n]i64, [m]b, [n]c) = ???

-- | `flatmap` without a second result for each element. Not supported yet.
#[intrinsic(unsupported)]
def flatmap' [n] 'a 'b (f: a -> ?[k].[k]b) (as: [n]a) : ?[m].([n]i64, [m]bool, [n]i64, [m]b) = ???
