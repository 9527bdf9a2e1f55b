let br_program_name = Filename.basename Sys.argv.(0)

let br_survives_failures = ref false

(* Ends the program. What is already in the output's buffer is written first. *)
let br_stop status place message =
  if !br_survives_failures then failwith (place ^ ": error: " ^ message);
  (try flush stdout with Sys_error _ -> ());
  Printf.eprintf "%s: error: %s\n" place message;
  exit status

(* A reader that has gone away is not an error. *)
let br_cannot_write problem =
  close_out_noerr stdout;
  if problem = "Broken pipe" then exit 0
  else br_stop 1 br_program_name ("cannot write the output: " ^ problem)

let br_fail position format = Printf.ksprintf (br_stop 1 position) format

let br_overflow position a operator b =
  br_fail position "integer overflow in %d %c %d" a operator b

let[@inline] br_checked_add a b position =
  let total = a + b in
  if (a lxor total) land (b lxor total) < 0 then br_overflow position a '+' b else total

let[@inline] br_checked_sub a b position =
  let difference = a - b in
  if (a lxor b) land (a lxor difference) < 0 then br_overflow position a '-' b else difference

let br_wide_mul a b position =
  let product = a * b in
  let is_exact = a = 0 || (product / a = b && not (a = -1 && b = min_int)) in
  if is_exact then product else br_overflow position a '*' b

let[@inline] br_checked_mul a b position =
  let half = 1 lsl 30 in
  if ((a + half) lor (b + half)) lsr 31 = 0 then a * b else br_wide_mul a b position

let[@inline] br_min_int (a : int) b = if a < b then a else b

let[@inline] br_max_int (a : int) b = if a > b then a else b

let[@inline] br_min_float (a : float) b = if a < b then a else b

let[@inline] br_max_float (a : float) b = if a > b then a else b

let[@inline] br_in_bounds index size = 0 <= index && index < size

let rec br_bit_length n = if n <= 0 then 0 else 1 + br_bit_length (n lsr 1)

let br_allocate make length =
  try make length
  with Out_of_memory | Invalid_argument _ ->
    br_fail "memory" "an array of %d elements does not fit" length

let br_float_array length = br_allocate Array.create_float length

let br_array length filler = br_allocate (fun length -> Array.make length filler) length
