let[@inline] br_wrapped spare value = Int64.shift_right (Int64.shift_left value spare) spare

let[@inline] br_min_wide (a : int64) b = if a < b then a else b

let[@inline] br_max_wide (a : int64) b = if a > b then a else b

let[@inline] br_in_wide_bounds index size = 0L <= index && index < size

let rec br_wide_bit_length n =
  if n = 0L then 0L else Int64.succ (br_wide_bit_length (Int64.shift_right_logical n 1))

let br_wide_overflow position a operator b =
  br_fail position "integer overflow in %Ld %c %Ld" a operator b

let br_checked_wide_add a b position =
  let total = Int64.add a b in
  if total < a <> (b < 0L) then br_wide_overflow position a '+' b else total

let br_checked_wide_sub a b position =
  let difference = Int64.sub a b in
  if difference > a <> (b < 0L) then br_wide_overflow position a '-' b else difference

let br_checked_wide_mul a b position =
  let product = Int64.mul a b in
  let is_exact = a = 0L || (Int64.div product a = b && not (a = -1L && b = Int64.min_int)) in
  if is_exact then product else br_wide_overflow position a '*' b

let br_wide_array length filler =
  br_array (Int64.to_int (br_min_wide length (Int64.of_int max_int))) filler

let br_slice array start length = Array.sub array (Int64.to_int start) (Int64.to_int length)

let[@inline] br_with array index value =
  array.(Int64.to_int index) <- value;
  array

let[@inline] br_with_float (array : float array) index value =
  array.(Int64.to_int index) <- value;
  array

let br_paste array start part =
  Array.blit part 0 array (Int64.to_int start) (Array.length part);
  array

let[@inline] br_single x = Int32.float_of_bits (Int32.bits_of_float x)

(* Low bits that a double would lose are kept as one, so that the number is rounded only once. *)
let br_single_of_int n =
  let is_exact = Int64.logand n 0x7ffL = 0L || Int64.abs n < 0x20000000000000L in
  let kept = if is_exact then n else Int64.logor (Int64.logand n (-0x800L)) 0x800L in
  br_single (Int64.to_float kept)

let br_atan2 = Float.atan2

let br_cbrt = Float.cbrt

let br_ceil = Float.ceil

let br_copysign = Float.copy_sign

let br_erfc = Float.erfc

let br_fma = Float.fma

let br_fmaf a b c = br_single (Float.fma a b c)

let br_fmod = Float.rem

let br_hypot = Float.hypot

let br_ldexp x exponent = Float.ldexp x (Int64.to_int exponent)

(* OCaml's library lacks these, but every program is linked with C's. *)
external br_lgamma : float -> float = "unused" "lgamma" [@@unboxed] [@@noalloc]

external br_tgamma : float -> float = "unused" "tgamma" [@@unboxed] [@@noalloc]

external br_rint : float -> float = "unused" "rint" [@@unboxed] [@@noalloc]

let br_log10 = Float.log10

let br_log2 = Float.log2

let br_nextafter = Float.next_after

let br_nextafterf x towards =
  if Float.is_nan x || Float.is_nan towards then nan
  else if x = towards then towards
  else if x = 0. then Float.copy_sign 0x1p-149 towards
  else Int32.(float_of_bits ((if x < towards = (x > 0.) then succ else pred) (bits_of_float x)))

let br_pow = Float.pow

let br_trunc = Float.trunc

let rec br_count_ones n =
  if n = 0L then 0L else Int64.succ (br_count_ones (Int64.logand n (Int64.pred n)))

let br_leading_zeros n = Int64.sub 64L (br_wide_bit_length n)

let rec br_wrapping_power base exponent =
  if exponent = 0L then 1L
  else
    let rest = br_wrapping_power (Int64.mul base base) (Int64.shift_right_logical exponent 1) in
    if Int64.logand exponent 1L = 0L then rest else Int64.mul base rest

let br_unsigned_quotient a b = if b = 0L then 0L else Int64.unsigned_div a b

let br_unsigned_high_product a b =
  let open Int64 in
  let low n = logand n 0xffffffffL and high n = shift_right_logical n 32 in
  let first = add (mul (high a) (low b)) (high (mul (low a) (low b))) in
  let second = add (mul (low a) (high b)) (low first) in
  add (mul (high a) (high b)) (add (high first) (high second))

let br_unsigned_to_real n =
  if n >= 0L then Int64.to_float n
  else 2. *. Int64.(to_float (logor (shift_right_logical n 1) (logand n 1L)))

let br_wrapped_whole x =
  let size = if Float.is_finite x then Float.rem (Float.abs x) 0x1p64 else 0. in
  let whole = Int64.of_float (if size < 0x1p63 then size else size -. 0x1p64) in
  if x < 0. then Int64.neg whole else whole

let br_bits_of_real = Int64.bits_of_float

let br_bits_of_single x = Int64.logand (Int64.of_int32 (Int32.bits_of_float x)) 0xffffffffL

let br_single_of_bits bits = Int32.float_of_bits (Int64.to_int32 bits)

let br_bits_of_half x = Int64.of_int (br_nearest_half_bits x)

let br_half_of_bits bits = br_value_of_half_bits (Int64.to_int bits)

let br_bools_in (value : br_value) =
  match value.column with Bools all -> all | _ -> assert false

let br_ints_in (value : br_value) =
  match value.column with Ints all -> all | _ -> assert false

let br_floats_in (value : br_value) =
  match value.column with Floats all -> all | _ -> assert false

let br_halves_in value = Array.map br_bits_of_half (br_floats_in value)

let br_bools_out sizes all : br_value =
  { shape = Array.map Int64.to_int sizes; column = Bools all }

let br_ints_out sizes all : br_value =
  { shape = Array.map Int64.to_int sizes; column = Ints all }

let br_floats_out sizes all : br_value =
  { shape = Array.map Int64.to_int sizes; column = Floats all }

let br_halves_out sizes all = br_floats_out sizes (Array.map br_half_of_bits all)

external br_serve_in_c : string array -> int = "serve_from_ocaml"

(* The protocol is the C runtime's, which calls back for each entry point. *)
let br_serve entries =
  let call number arguments =
    Fun.protect ~finally:flush_all @@ fun () ->
    try Ok (entries.(number) arguments) with
    | Failure message -> Error message
    | Stack_overflow ->
      br_survives_failures := false;
      br_stop 1 br_program_name "calls are nested too deeply for the stack"
    | Out_of_memory -> Error "error: there is not enough memory"
    | raised -> Error ("error: an external raised the exception " ^ Printexc.to_string raised)
  in
  br_survives_failures := true;
  Callback.register "call_entry" call;
  exit (br_serve_in_c Sys.argv)
