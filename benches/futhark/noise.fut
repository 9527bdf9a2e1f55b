-- Repeatable random numbers.

def mix (x: u32) : u32 =
  let x = (x ^ (x >> 16)) * 0x7feb352d
  let x = (x ^ (x >> 15)) * 0x846ca68b
  in x ^ (x >> 16)

def bits (seed: u32) (i: i64) : u32 = mix (seed * 0x9e3779b9 + u32.i64 i)

-- Uniform in [0,1), exact in both f32 and f64.
def unit (seed: u32) (i: i64) : f64 = f64.u32 (bits seed i >> 8) / 16777216
