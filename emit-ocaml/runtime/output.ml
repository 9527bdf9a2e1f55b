external br_format_float : string -> float -> string = "caml_format_float"

let br_write_text = print_string

let br_write_int = print_int

let br_write_wide value = print_string (Int64.to_string value)

(* Only the C runtime makes anything of records. *)
let br_wants_records (_ : string) = false

let br_record_int (_ : int) = ()

let br_record_wide (_ : int64) = ()

let br_record_float (_ : float) = ()

let br_record_prob (_ : float) (_ : float) = ()

let br_rejections = ref 0

let br_count_rejection () = incr br_rejections

(* Rounds to a number of digits, drops the zeros that end them, and adds to the exponent. *)
let br_write_scientific value digit_count more_tens =
  let text = br_format_float (Printf.sprintf "%%.%de" (digit_count - 1)) value in
  let e = String.index text 'e' in
  let rec trimmed length =
    match text.[length - 1] with
    | '0' -> trimmed (length - 1)
    | '.' -> length - 1
    | _ -> length
  in
  let tens = Scanf.sscanf (String.sub text e (String.length text - e)) "e%d" Fun.id in
  Printf.printf "%se%+03d" (String.sub text 0 (trimmed e)) (tens + more_tens)

let br_write_float value =
  let size = Float.abs value in
  if size = 0. then print_string "0.00000000000000000"
  else if size >= 1e-4 && size <= 1e16 then print_string (br_format_float "%.17f" value)
  else if size < infinity then br_write_scientific value 16 0
  else print_string (if value > 0. then "inf" else if value < 0. then "-inf" else "nan")

(* Shows only the digits that the logarithm settles. *)
let br_write_exp logarithm =
  let log_ten_high = 2.302585092994046 and log_ten_low = -2.1707562233822494e-16 in
  let tens = Float.floor (logarithm /. log_ten_high) in
  if Float.abs tens > 1e15 then Printf.printf "1e%+.0f" tens
  else
    let rest = Float.fma (-.tens) log_ten_high logarithm -. (tens *. log_ten_low) in
    let exponent = int_of_float tens in
    let digit_count = max 1 (15 - String.length (string_of_int (abs exponent))) in
    br_write_scientific (exp rest) digit_count exponent
