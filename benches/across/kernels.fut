entry swing (angle: f64) (speed: f64) : (f64, f64) =
  let faster = speed - 0.001 * (angle - angle * angle * angle / 6)
  in (angle + 0.001 * faster, faster)

entry distance [n] (a: [n]f64) (b: [n]f64) : f64 =
  f64.sum (map2 (\x y -> (x - y) * (x - y)) a b)

entry bump (x: f64) : f64 = f64.exp (-x * x / 2) * f64.sqrt (1 + x * x)
