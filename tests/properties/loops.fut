-- Loops that are cut, tiled or staged, each against the same job done one element at a time. The
-- sizes lie on both sides of the numbers of lanes and of rows in a tile.

def noise (i: i64) : i32 = i32.i64 ((i * i * 7919 + i * 31) % 101) - 50

def matrix (salt: i64) (h: i64) (w: i64) : [h][w]i32 =
  tabulate_2d h w (\y x -> noise (salt + y * w + x))

-- A `while` loop is never vectorised by its own index.
def slowly 't (n: i64) (first: t) (step: t -> i64 -> t) : t =
  (loop (so_far, i) = (first, 0) while i < n do (step so_far i, i + 1)).0

def agrees [h] [w] (found: [h][w]i32) (wanted: i64 -> i64 -> i32) : bool =
  slowly (h * w) true (\ok i -> ok && found[i / w, i % w] == wanted (i / w) (i % w))

def for_all (largest: i64) (holds: i64 -> bool) : bool =
  slowly (largest + 1) true (\ok n -> ok && holds n)

-- ==
-- entry: rim clamps thresholds tiles rows nearest
-- input { 53i64 } output { true }

entry rim (largest: i64) =
  for_all largest (\w ->
    let (h, m) = (w % 6, matrix 1 (w % 6) w)
    let cell y x =
      if y == 0 || x == 0 || y == h - 1 || x == w - 1
      then 7
      else m[y - 1, x] + 2 * m[y + 1, x] + 3 * m[y, x - 1] + 5 * m[y, x + 1]
    in agrees (tabulate_2d h w cell) cell)

entry clamps (largest: i64) =
  for_all largest (\w ->
    let m = matrix 2 3 w
    let cell y x = m[y, i64.max 0 (x - 2)] - m[y, i64.min (w - 1) (x + 3)]
    in agrees (tabulate_2d 3 w cell) cell)

entry thresholds (largest: i64) =
  for_all largest (\w ->
    let limits = [i64.lowest, -1, 0, 1, 9, w / 2, w - 1, w, i64.highest]
    let cell y x =
      let k = limits[y]
      in i32.bool (x < k) + 2 * i32.bool (k <= x + 1) + 4 * i32.bool (x + k > 3) + 8 * i32.bool (x == k)
    in agrees (tabulate_2d 9 w cell) cell)

entry tiles (largest: i64) =
  for_all largest (\p ->
    let (n, m) = (p % 11, p % 5)
    let (a, b) = (matrix 3 n m, matrix 4 m p)
    let product = map (\row -> map (\column -> i32.sum (map2 (*) row column)) (transpose b)) a
    in agrees product (\y x -> slowly m 0 (\sum k -> sum + a[y, k] * b[k, x])))

entry rows (largest: i64) =
  for_all largest (\m ->
    let (a, b) = (matrix 5 (m % 7) m, matrix 6 3 m)
    let product = map (\row -> map (\other -> i32.sum (map2 (*) row other)) b) a
    in agrees product (\y x -> slowly m 0 (\sum k -> sum + a[y, k] * b[x, k])))

entry nearest (largest: i64) =
  for_all largest (\n ->
    let (k, d) = (n % 4, n % 13)
    let (points, centres) = (matrix 7 n d, matrix 8 k d)
    let gap a b = i32.sum (map2 (\x y -> i32.abs (x - y)) a b)
    let found = map (\point -> i32.minimum (map (gap point) centres)) points
    let slow_gap i c = slowly d 0 (\sum j -> sum + i32.abs (points[i, j] - centres[c, j]))
    in agrees [found] (\_ i -> slowly k i32.highest (\least c -> i32.min least (slow_gap i c))))

-- An update must not show in an array that is still needed, though the two may be one in memory.
-- ==
-- entry: updates
-- input { 3i64 true } output { [0i64, 1, 2] [9i64, 1, 2] [0i64, 8, 2] [15i64, 16, 17] }
-- input { 3i64 false } output { [0i64, 1, 2] [9i64, 1, 2] [2i64, 8, 0] [15i64, 16, 17] }

entry updates (n: i64) (forwards: bool) =
  let original = map (\i -> i * i / i64.max i 1) (iota n)
  let first = copy original with [0] = 9
  let second = copy (if forwards then original else reverse original) with [1] = 8
  let fresh i = [4, 5, 6] with [i] = 15 + i
  in (original, first, second, map (\i -> (fresh i)[i] + (fresh ((i + 1) % 3))[i] - 4 - i) (iota n))

-- Scans, scatters, filters and histograms that are long enough for threads.
-- ==
-- entry: prefixes permutation selection counts
-- input { 0i64 } output { true }
-- input { 5i64 } output { true }
-- input { 300007i64 } output { true }

entry prefixes (n: i64) =
  let terms = tabulate n (\i -> (noise i, noise i + i32.i64 (i / 999)))
  let (sums, peaks) = unzip (scan (\(a, b) (c, d) -> (a + c, i32.max b d)) (0, i32.lowest) terms)
  let step (ok, sum, peak) i =
    let (sum, peak) = (sum + noise i, i32.max peak (noise i + i32.i64 (i / 999)))
    in (ok && sums[i] == sum && peaks[i] == peak, sum, peak)
  in (slowly n (true, 0, i32.lowest) step).0

entry permutation (n: i64) =
  let is_high = tabulate n (\i -> i64.bool (noise i > 0))
  let (highs, lows) = (scan (+) 0 is_high, n - i64.sum is_high)
  let places = map3 (\i high upto -> if high == 1 then lows + upto - 1 else i - upto) (iota n) is_high highs
  let sorted = scatter (replicate n (-1)) places (iota n)
  let key i = (if noise sorted[i] > 0 then n else 0) + sorted[i]
  in slowly n true (\ok i -> ok && sorted[i] >= 0 && (i == 0 || key (i - 1) < key i))

entry selection (n: i64) =
  let kept = filter (\i -> noise i % 3 == 0) (iota n)
  let step (ok, next) i = if noise i % 3 == 0 then (ok && kept[next] == i, next + 1) else (ok, next)
  in slowly n (true, 0) step == (true, length kept)

entry counts (n: i64) =
  let bins = tabulate n (\i -> i64.i32 (noise i))
  let found = reduce_by_index (replicate 7 100) (+) 0 bins (tabulate n i32.i64)
  in agrees [found] (\_ bin -> slowly n 100 (\sum i -> if bins[i] == bin then sum + i32.i64 i else sum))

-- A flat loop over a nest's elements is fused into the nest, which may be tiled.
-- ==
-- entry: flattened
-- input { 27i64 } output { true }

entry flattened (largest: i64) =
  for_all largest (\w ->
    let h = w % 7
    let (a, b) = (matrix 1 h 5, matrix 2 5 w)
    let cell y x = slowly 5 0 (\sum k -> sum + a[y, k] * b[k, x])
    let product = flatten (map (\row -> map (\col -> i32.sum (map2 (*) row col)) (transpose b)) a)
    let weighted = i32.sum (map2 (\i v -> i32.i64 i * v) (indices product) product)
    let cube = flatten_3d (tabulate_3d h 3 w (\z y x -> noise (z + 2 * y + 3 * x) / 3))
    let (halves, highest) = (map (/ 2) cube, i32.maximum cube)
    let voxel i = noise (i / w / 3 + 2 * (i / w % 3) + 3 * (i % w)) / 3
    in weighted == slowly (h * w) 0 (\sum i -> sum + i32.i64 i * cell (i / w) (i % w))
       && highest == slowly (h * 3 * w) i32.lowest (\most i -> i32.max most (voxel i))
       && agrees [halves] (\_ i -> voxel i / 2))

-- Loops of one iteration are gone before they are scheduled.
-- ==
-- entry: single
-- input { [4, 5] } output { [4, 9] [7] }

entry single (xs: *[]i32) = (scatter xs [1] [9], scan (+) 0 [7i32])

-- Each iteration writes into a copy of its own, at a place that moves with the index.
-- ==
-- entry: windows
-- input { [1, 2, 3] 40i64 } output { true }

entry windows [w] (xs: [w]i32) (n: i64) =
  let base = tabulate (n + w) noise
  let total i = i32.sum (copy base with [i:i + w] = map (\x -> x * x + i32.i64 i) xs)
  let wanted i = slowly w (i32.sum base) (\sum k -> sum - base[i + k] + xs[k] * xs[k] + i32.i64 i)
  in agrees [tabulate n total] (\_ i -> wanted i)
