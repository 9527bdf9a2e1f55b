-- | What every program sees without an import.
--
-- A definition marked `#[intrinsic(name)]` is supplied by the compiler, which takes its types
-- from the arguments and the result. The rest of the prelude is ordinary code.

open import "soacs"
open import "array"
open import "math"
open import "functional"
open import "ad"

-- | Short for `f32.i32`.
def r32 (x: i32) : f32 = f32.i32 x

-- | Short for `i32.f32`.
def t32 (x: f32) : i32 = i32.f32 x

-- | Short for `f64.i32`.
def r64 (x: i32) : f64 = f64.i32 x

-- | Short for `i32.f64`.
def t64 (x: f64) : i32 = i32.f64 x

-- | `!` as a function.
def not (x: bool) : bool = !x

-- | The identity. Other compilers take it as a barrier to optimisation.
def opaque 't (x: t) : t = x

-- | The identity. An interpreter would print the value.
def trace 't (x: t) : t = x

-- | The identity. An interpreter would stop here.
def break 't (x: t) : t = x
