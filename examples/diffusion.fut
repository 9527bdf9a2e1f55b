-- # Diffusion
--
-- This file is a literate program. To turn it into `diffusion.md` and its pictures:
--
-- ```sh
-- braidc literate examples/diffusion.fut -o diffusion.md
-- ```
--
-- In a closed dish, each cell of a chemical moves towards the mean of its four neighbours.

def laplacian [n] (cells: [n][n]f32) (y: i64) (x: i64) : f32 =
  let here = cells[y, x]
  in (if y > 0 then cells[y - 1, x] else here) + (if y < n - 1 then cells[y + 1, x] else here)
     + (if x > 0 then cells[y, x - 1] else here) + (if x < n - 1 then cells[y, x + 1] else here)
     - 4 * here

def diffuse [n] (steps: i32) (cells: [n][n]f32) : [n][n]f32 =
  loop cells for _step < steps do
    tabulate_2d n n (\y x -> cells[y, x] + 0.2 * laplacian cells y x)

def drop_at (n: i64) (y: i64) (x: i64) : [n][n]f32 =
  tabulate_2d n n (\i j -> f32.bool ((i - y) ** 2 + (j - x) ** 2 < 36))

def total [n] (cells: [n][n]f32) : i32 = i32.f32 (f32.round (f32.sum (flatten cells)))

-- Nothing is lost on the way.

-- > let drop = drop_at 96 48 48 in {before = total drop, after = total (diffuse 500 drop)}

def profile (steps: i32) : ([]i64, []f32) =
  (map (\x -> x - 48) (iota 96), (diffuse steps (drop_at 96 48 48))[48])

-- > :plot2d {start = profile 0, after_50 = profile 50, after_300 = profile 300};
-- title: A drop spreads out
-- xlabel: distance from the centre
-- size: (560, 280)
-- file: profile.svg

-- ## Two chemicals
--
-- In Gray and Scott's reaction, `v` feeds on `u`, and spreads half as fast.

type plate [n] = {u: [n][n]f32, v: [n][n]f32}

def start (n: i64) : plate [n] =
  let v = map2 (map2 (+)) (drop_at n (n / 2) (n / 3)) (drop_at n (n / 3) (n / 2))
  in {u = map (map (\v -> 1 - v / 2)) v, v = map (map (/ 4)) v}

def react [n] (steps: i32) (plate: plate [n]) : plate [n] =
  loop {u, v} = plate for _step < steps do
    let eaten y x = u[y, x] * v[y, x] * v[y, x]
    in { u = tabulate_2d n n (\y x ->
               u[y, x] + 0.2 * laplacian u y x - eaten y x + 0.055 * (1 - u[y, x]))
       , v = tabulate_2d n n (\y x ->
               v[y, x] + 0.1 * laplacian v y x + eaten y x - 0.117 * v[y, x])
       }

def colours [n] (plate: plate [n]) : [n][n]u32 =
  let colour v =
    let level = u32.f32 (f32.min 7 (v * 20))
    in (16 + 33 * level) << 16 | (32 + 24 * level) << 8 | (80 + 4 * level)
  in map (map colour) plate.v

-- > :img colours (react 12000 (start 160));
-- file: coral.png

-- A video can be made frame by frame, from a step, a first state and a number of frames.

def frame [n] (plate: plate [n]) = (colours plate, react 500 plate)

-- > :video (frame, start 160, 20);
-- fps: 6
-- file: growth.gif

-- A thousand steps take:

-- > :bench react 1000 (start 160)
