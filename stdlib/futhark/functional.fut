-- | Applying, composing and repeating functions.

-- | Passes a value to the function on the right.
def (|>) '^a '^b (x: a) (f: a -> b) : b = f x

-- | Passes a value to the function on the left.
def (<|) '^a '^b (f: a -> b) (x: a) : b = f x

-- | Composes from left to right.
def (>->) '^a '^b '^c (first: a -> b) (second: b -> c) (x: a) : c = second (first x)

-- | Composes from right to left.
def (<-<) '^a '^b '^c (second: b -> c) (first: a -> b) (x: a) : c = second (first x)

-- | Swaps the first two parameters.
def flip '^a '^b '^c (f: a -> b -> c) (y: b) (x: a) : c = f x y

-- | Takes the halves of a pair one at a time.
def curry '^a '^b '^c (f: (a, b) -> c) (x: a) (y: b) : c = f (x, y)

-- | Takes two arguments as a pair.
def uncurry '^a '^b '^c (f: a -> b -> c) (x: a, y: b) : c = f x y

-- | Ignores its second argument.
def const '^a '^b (x: a) (_: b) : a = x

-- | Returns its argument.
def id '^a (x: a) : a = x

-- | Applies `step` `n` times.
def iterate 'a (n: i32) (step: a -> a) (start: a) : a =
  loop x = start for _i < n do step x

-- | Applies `step` for as long as `continue` holds.
def iterate_while 'a (continue: a -> bool) (step: a -> a) (start: a) : a =
  loop x = start while continue x do step x

-- | Applies `step` until `done` holds.
def iterate_until 'a (done: a -> bool) (step: a -> a) (start: a) : a =
  iterate_while (\x -> !(done x)) step start
