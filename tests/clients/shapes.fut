type point = {x: f32, y: f32}
type shape = #circle point f32 | #dot | #path ([2]point)
type~ cloud = []point
type state [n] = {count: i32, totals: [n]f64}

entry scaled (k: f64) (xs: [][]f64) = map (map (* k)) xs
entry at (xs: []i32) (i: i64) = (map (+ 1) xs)[i]
entry extremes (xs: []i32) = (i32.minimum xs, i32.maximum xs)
entry start (n: i64) : state [n] = {count = 0, totals = replicate n 0}
#[inline]
entry add [n] (s: state [n]) (xs: [n]f64) : state [n] =
  {count = s.count + 1, totals = map2 (+) s.totals xs}
entry diagonal (n: i64) : cloud = tabulate n (\i -> {x = f32.i64 i, y = f32.i64 (-i)})
entry reach (s: shape) : f32 =
  match s
  case #circle p r -> p.x + r
  case #dot -> 0
  case #path ps -> f32.max ps[0].x ps[1].x
entry grown (ss: []shape) : []shape =
  map (\(s: shape) -> match s case #circle p r -> #circle p (2 * r) case _ -> s) ss
entry zeroed' (xs: *[]u8) : *[]u8 = xs with [0] = 0
entry nothing (_: ()) = ()
def depth (n: i64) : i64 = if n == 0 then 1 else let d = depth (n - 1) in (d * d + 1) % 1000
entry deep (n: i64) = depth n
entry Corner (x: f32) = 2 * x
entry corner (x: f32) = {x, y = x}
