-- Heat spreading through a square plate whose rim is held cold.

-- | How far a cell moves towards the mean of its neighbours in one step.
def conduction : f32 = 0.8

def step [rows] [cols] (plate: [rows][cols]f32) : [rows][cols]f32 =
  tabulate_2d rows cols (\row col ->
    if row > 0 && row < rows - 1 && col > 0 && col < cols - 1
    then let around = plate[row - 1, col] + plate[row + 1, col]
                      + plate[row, col - 1] + plate[row, col + 1]
         in (1 - conduction) * plate[row, col] + conduction * around / 4
    else plate[row, col])

-- | A hot ring, disc and bar.
entry start (n: i64) : [n][n]f32 =
  tabulate_2d n n (\row col ->
    let (x, y) = (f32.i64 col / f32.i64 n, f32.i64 row / f32.i64 n)
    let ring = f32.abs (f32.hypot (x - 0.38) (y - 0.38) - 0.2) < 0.05
    let disc = f32.hypot (x - 0.76) (y - 0.62) < 0.11
    let bar = f32.abs (y - 0.83) < 0.04 && f32.abs (x - 0.4) < 0.27
    in f32.bool (ring || disc || bar))

entry advance [n] (steps: i32) (plate: [n][n]f32) : [n][n]f32 = iterate steps step plate

-- | Each temperature as one of 256 shades.
entry shades [n] (plate: [n][n]f32) : [n][n]u8 = map (map (\t -> u8.f32 (255 * t))) plate
