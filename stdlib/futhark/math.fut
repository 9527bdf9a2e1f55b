-- | A module for each primitive type, and the module types that they share.

import "soacs"

-- | Conversions from every primitive type. Floats become integers by truncation.
module type from_prim = {
  type t

  val i8 : i8 -> t
  val i16 : i16 -> t
  val i32 : i32 -> t
  val i64 : i64 -> t
  val u8 : u8 -> t
  val u16 : u16 -> t
  val u32 : u32 -> t
  val u64 : u64 -> t
  val f16 : f16 -> t
  val f32 : f32 -> t
  val f64 : f64 -> t
  val bool : bool -> t
}

-- | What integers and floats have in common.
module type numeric = {
  include from_prim

  val (+) : t -> t -> t
  val (-) : t -> t -> t
  val (*) : t -> t -> t
  val (/) : t -> t -> t
  val (%) : t -> t -> t
  val (**) : t -> t -> t

  val (==) : t -> t -> bool
  val (!=) : t -> t -> bool
  val (<) : t -> t -> bool
  val (<=) : t -> t -> bool
  val (>) : t -> t -> bool
  val (>=) : t -> t -> bool

  val to_i64 : t -> i64
  val neg : t -> t
  val abs : t -> t

  -- | -1, 0 or 1; NaN for NaN.
  val sgn : t -> t

  -- | These ignore an operand that is NaN.
  val min : t -> t -> t
  val max : t -> t -> t

  -- | The ends of the range, which for floats are the infinities.
  val lowest : t
  val highest : t

  val sum [n] : [n]t -> t
  val product [n] : [n]t -> t
  val minimum [n] : [n]t -> t
  val maximum [n] : [n]t -> t
}

-- | Integers that wrap at their width.
module type integral = {
  include numeric

  -- | Division and remainder that round towards zero, where `/` and `%` round down.
  val (//) : t -> t -> t
  val (%%) : t -> t -> t

  val (&) : t -> t -> t
  val (|) : t -> t -> t
  val (^) : t -> t -> t
  val not : t -> t

  -- | `>>` repeats the top bit, even of an unsigned type; `>>>` shifts in zeros.
  val (<<) : t -> t -> t
  val (>>) : t -> t -> t
  val (>>>) : t -> t -> t

  val num_bits : i32
  val get_bit : i32 -> t -> i32
  val set_bit : i32 -> t -> i32 -> t

  -- | The numbers of set bits, of leading zeros and of trailing zeros.
  val popc : t -> i32
  val clz : t -> i32
  val ctz : t -> i32

  -- | The upper half of the double-width product; `mad_hi` adds `c` to it.
  val mul_hi : (x: t) -> (y: t) -> t
  val mad_hi : (a: t) -> (b: t) -> (c: t) -> t
}

-- | Approximations of the real numbers.
module type real = {
  include numeric

  val from_fraction : i64 -> i64 -> t
  val to_f64 : t -> f64

  val recip : t -> t
  val sqrt : t -> t
  val rsqrt : t -> t
  val cbrt : t -> t
  val hypot : t -> t -> t

  val exp : t -> t
  val log : t -> t
  val log2 : t -> t
  val log10 : t -> t
  val log1p : t -> t

  -- | Angles in radians.
  val sin : t -> t
  val cos : t -> t
  val tan : t -> t
  val asin : t -> t
  val acos : t -> t
  val atan : t -> t
  val atan2 : t -> t -> t

  -- | Angles in half turns.
  val sinpi : t -> t
  val cospi : t -> t
  val tanpi : t -> t
  val asinpi : t -> t
  val acospi : t -> t
  val atanpi : t -> t
  val atan2pi : t -> t -> t

  val sinh : t -> t
  val cosh : t -> t
  val tanh : t -> t
  val asinh : t -> t
  val acosh : t -> t
  val atanh : t -> t

  val gamma : t -> t
  val lgamma : t -> t
  val erf : t -> t
  val erfc : t -> t

  -- | `round` takes a tie to the even neighbour.
  val ceil : t -> t
  val floor : t -> t
  val trunc : t -> t
  val round : t -> t

  -- | `lerp a b w` is `a` where `w` is 0, and `b` where it is 1.
  val lerp : t -> t -> t -> t

  -- | `a * b + c`, which `fma` rounds only once.
  val mad : (a: t) -> (b: t) -> (c: t) -> t
  val fma : (a: t) -> (b: t) -> (c: t) -> t

  val isinf : t -> bool
  val isnan : t -> bool

  val inf : t
  val nan : t
  val pi : t
  val e : t
}

-- | IEEE 754 binary floats.
module type float = {
  include real

  -- | The unsigned integer of the same width.
  type int_t

  val from_bits : int_t -> t
  val to_bits : t -> int_t
  val num_bits : i32
  val get_bit : i32 -> t -> i32
  val set_bit : i32 -> t -> i32 -> t

  -- | The gap between 1 and the next float.
  val epsilon : t

  val nextafter : (x: t) -> (y: t) -> t
  val ldexp : t -> i32 -> t
  val copysign : (x: t) -> (y: t) -> t
}

local module conversions (P: {type t}) = {
  type t = P.t

  #[intrinsic(convert)]
  def i8 (x: i8) : t = ???
  #[intrinsic(convert)]
  def i16 (x: i16) : t = ???
  #[intrinsic(convert)]
  def i32 (x: i32) : t = ???
  #[intrinsic(convert)]
  def i64 (x: i64) : t = ???
  #[intrinsic(convert)]
  def u8 (x: u8) : t = ???
  #[intrinsic(convert)]
  def u16 (x: u16) : t = ???
  #[intrinsic(convert)]
  def u32 (x: u32) : t = ???
  #[intrinsic(convert)]
  def u64 (x: u64) : t = ???
  #[intrinsic(convert)]
  def f16 (x: f16) : t = ???
  #[intrinsic(convert)]
  def f32 (x: f32) : t = ???
  #[intrinsic(convert)]
  def f64 (x: f64) : t = ???
  #[intrinsic(convert)]
  def bool (x: bool) : t = ???
}

local module numbers (P: {type t}) = {
  open conversions P

  #[intrinsic(add)]
  def (+) (x: t) (y: t) : t = ???
  #[intrinsic(subtract)]
  def (-) (x: t) (y: t) : t = ???
  #[intrinsic(multiply)]
  def (*) (x: t) (y: t) : t = ???
  #[intrinsic(divide)]
  def (/) (x: t) (y: t) : t = ???
  #[intrinsic(modulo)]
  def (%) (x: t) (y: t) : t = ???
  #[intrinsic(power)]
  def (**) (x: t) (y: t) : t = ???
  #[intrinsic(min)]
  def min (x: t) (y: t) : t = ???
  #[intrinsic(max)]
  def max (x: t) (y: t) : t = ???

  #[intrinsic(equal)]
  def (==) (x: t) (y: t) : bool = ???
  #[intrinsic(not_equal)]
  def (!=) (x: t) (y: t) : bool = ???
  #[intrinsic(less)]
  def (<) (x: t) (y: t) : bool = ???
  #[intrinsic(less_equal)]
  def (<=) (x: t) (y: t) : bool = ???
  #[intrinsic(greater)]
  def (>) (x: t) (y: t) : bool = ???
  #[intrinsic(greater_equal)]
  def (>=) (x: t) (y: t) : bool = ???

  #[intrinsic(convert)]
  def to_i64 (x: t) : i64 = ???
  #[intrinsic(negate)]
  def neg (x: t) : t = ???
  #[intrinsic(abs)]
  def abs (x: t) : t = ???
  #[intrinsic(lowest)]
  def lowest : t = ???
  #[intrinsic(highest)]
  def highest : t = ???

  def sgn (x: t) : t = if x != x then x else bool (x > i32 0) - bool (x < i32 0)

  def sum [n] (xs: [n]t) : t = reduce_comm (+) (i32 0) xs
  def product [n] (xs: [n]t) : t = reduce_comm (*) (i32 1) xs
  def minimum [n] (xs: [n]t) : t = reduce_comm min highest xs
  def maximum [n] (xs: [n]t) : t = reduce_comm max lowest xs
}

local module integers (P: {type t}) = {
  open numbers P

  #[intrinsic(quotient)]
  def (//) (x: t) (y: t) : t = ???
  #[intrinsic(remainder)]
  def (%%) (x: t) (y: t) : t = ???
  #[intrinsic(bit_and)]
  def (&) (x: t) (y: t) : t = ???
  #[intrinsic(bit_or)]
  def (|) (x: t) (y: t) : t = ???
  #[intrinsic(bit_xor)]
  def (^) (x: t) (y: t) : t = ???
  #[intrinsic(shift_left)]
  def (<<) (x: t) (y: t) : t = ???
  #[intrinsic(shift_right_arithmetic)]
  def (>>) (x: t) (y: t) : t = ???
  #[intrinsic(shift_right_logical)]
  def (>>>) (x: t) (y: t) : t = ???
  #[intrinsic(mul_hi)]
  def mul_hi (x: t) (y: t) : t = ???

  #[intrinsic(not)]
  def not (x: t) : t = ???
  #[intrinsic(popc)]
  def popc (x: t) : i32 = ???
  #[intrinsic(clz)]
  def clz (x: t) : i32 = ???
  #[intrinsic(ctz)]
  def ctz (x: t) : i32 = ???
  #[intrinsic(convert)]
  def to_i32 (x: t) : i32 = ???
  #[intrinsic(num_bits)]
  def width_of (x: t) : i32 = ???

  def num_bits : i32 = width_of (i32 0)
  def mad_hi (a: t) (b: t) (c: t) : t = mul_hi a b + c
  def get_bit (place: i32) (x: t) : i32 = to_i32 ((x >>> i32 place) & i32 1)

  def set_bit (place: i32) (x: t) (bit: i32) : t =
    let cleared = x & not (i32 1 << i32 place)
    in cleared | (i32 bit << i32 place)
}

local module floats (P: {type t}) (Bits: integral) = {
  open numbers P

  type int_t = Bits.t

  #[intrinsic(convert)]
  def to_f64 (x: t) : f64 = ???
  #[intrinsic(reinterpret)]
  def from_bits (x: int_t) : t = ???
  #[intrinsic(reinterpret)]
  def to_bits (x: t) : int_t = ???
  #[intrinsic(isinf)]
  def isinf (x: t) : bool = ???
  #[intrinsic(isnan)]
  def isnan (x: t) : bool = ???
  #[intrinsic(inf)]
  def inf : t = ???
  #[intrinsic(nan)]
  def nan : t = ???
  #[intrinsic(epsilon)]
  def epsilon : t = ???

  #[intrinsic(c_sqrt)]
  def sqrt (x: t) : t = ???
  #[intrinsic(c_cbrt)]
  def cbrt (x: t) : t = ???
  #[intrinsic(c_exp)]
  def exp (x: t) : t = ???
  #[intrinsic(c_log)]
  def log (x: t) : t = ???
  #[intrinsic(c_log2)]
  def log2 (x: t) : t = ???
  #[intrinsic(c_log10)]
  def log10 (x: t) : t = ???
  #[intrinsic(c_log1p)]
  def log1p (x: t) : t = ???
  #[intrinsic(c_sin)]
  def sin (x: t) : t = ???
  #[intrinsic(c_cos)]
  def cos (x: t) : t = ???
  #[intrinsic(c_tan)]
  def tan (x: t) : t = ???
  #[intrinsic(c_asin)]
  def asin (x: t) : t = ???
  #[intrinsic(c_acos)]
  def acos (x: t) : t = ???
  #[intrinsic(c_atan)]
  def atan (x: t) : t = ???
  #[intrinsic(c_sinh)]
  def sinh (x: t) : t = ???
  #[intrinsic(c_cosh)]
  def cosh (x: t) : t = ???
  #[intrinsic(c_tanh)]
  def tanh (x: t) : t = ???
  #[intrinsic(c_asinh)]
  def asinh (x: t) : t = ???
  #[intrinsic(c_acosh)]
  def acosh (x: t) : t = ???
  #[intrinsic(c_atanh)]
  def atanh (x: t) : t = ???
  #[intrinsic(c_tgamma)]
  def gamma (x: t) : t = ???
  #[intrinsic(c_lgamma)]
  def lgamma (x: t) : t = ???
  #[intrinsic(c_erf)]
  def erf (x: t) : t = ???
  #[intrinsic(c_erfc)]
  def erfc (x: t) : t = ???
  #[intrinsic(c_ceil)]
  def ceil (x: t) : t = ???
  #[intrinsic(c_floor)]
  def floor (x: t) : t = ???
  #[intrinsic(c_trunc)]
  def trunc (x: t) : t = ???
  #[intrinsic(c_rint)]
  def round (x: t) : t = ???

  #[intrinsic(c_atan2)]
  def atan2 (x: t) (y: t) : t = ???
  #[intrinsic(c_hypot)]
  def hypot (x: t) (y: t) : t = ???
  #[intrinsic(c_nextafter)]
  def nextafter (x: t) (y: t) : t = ???
  #[intrinsic(c_copysign)]
  def copysign (x: t) (y: t) : t = ???
  #[intrinsic(c_ldexp)]
  def ldexp (x: t) (exponent: i32) : t = ???
  #[intrinsic(c_fma)]
  def fma (a: t) (b: t) (c: t) : t = ???

  def pi : t = f64 3.141592653589793f64
  def e : t = f64 2.718281828459045f64

  def from_fraction (numerator: i64) (denominator: i64) : t = i64 numerator / i64 denominator
  def recip (x: t) : t = i32 1 / x
  def rsqrt (x: t) : t = recip (sqrt x)
  def mad (a: t) (b: t) (c: t) : t = a * b + c
  def lerp (a: t) (b: t) (weight: t) : t = a + (b - a) * weight

  def sinpi (x: t) : t = sin (pi * x)
  def cospi (x: t) : t = cos (pi * x)
  def tanpi (x: t) : t = tan (pi * x)
  def asinpi (x: t) : t = asin x / pi
  def acospi (x: t) : t = acos x / pi
  def atanpi (x: t) : t = atan x / pi
  def atan2pi (y: t) (x: t) : t = atan2 y x / pi

  def num_bits : i32 = Bits.num_bits
  def get_bit (place: i32) (x: t) : i32 = Bits.get_bit place (to_bits x)
  def set_bit (place: i32) (x: t) (bit: i32) : t = from_bits (Bits.set_bit place (to_bits x) bit)
}

module bool : (from_prim with t = bool) = conversions {type t = bool}

module i8 : (integral with t = i8) = integers {type t = i8}
module i16 : (integral with t = i16) = integers {type t = i16}
module i32 : (integral with t = i32) = integers {type t = i32}
module i64 : (integral with t = i64) = integers {type t = i64}
module u8 : (integral with t = u8) = integers {type t = u8}
module u16 : (integral with t = u16) = integers {type t = u16}
module u32 : (integral with t = u32) = integers {type t = u32}
module u64 : (integral with t = u64) = integers {type t = u64}

module f16 : (float with t = f16 with int_t = u16) = floats {type t = f16} u16
module f32 : (float with t = f32 with int_t = u32) = floats {type t = f32} u32
module f64 : (float with t = f64 with int_t = u64) = floats {type t = f64} u64
