-- Conway's Life on a torus, from a glider. Gives the rows and columns of the live cells.
--   braidc build examples/life.fut -o life
--   echo '8 4' | ./life

-- A glider moves one cell along the diagonal in four steps.
-- ==
-- input { 8i64 4 } output { [1i64, 2, 3, 3, 3] [2i64, 3, 1, 2, 3] }
-- input { 8i64 32 } output { [0i64, 1, 2, 2, 2] [1i64, 2, 0, 1, 2] }

def step [n] (cells: [n][n]i8) : [n][n]i8 =
  tabulate_2d n n (\y x ->
    let row dy = cells[(y + dy) % n]
    let three r = r[(x - 1) % n] + r[x] + r[(x + 1) % n]
    let block = three (row (-1)) + three (row 0) + three (row 1)
    in i8.bool (block == 3 || block == 4 && cells[y, x] == 1))

def main (n: i64) (steps: i32) : ([]i64, []i64) =
  let glider = [(0, 1), (1, 2), (2, 0), (2, 1), (2, 2)]
  let start = scatter_2d (replicate n (replicate n 0)) glider (map (const 1) glider)
  let cells = flatten (iterate steps step start)
  in indices cells |> filter (\i -> cells[i] == 1) |> map (\i -> (i / n, i % n)) |> unzip
