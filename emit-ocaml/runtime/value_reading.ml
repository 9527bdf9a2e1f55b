type br_input = {
  contents : string;
  (* After the byte order mark, if there is one. *)
  origin : int;
  mutable offset : int;
  (* Binary data has no lines, so places after it are offsets. *)
  mutable is_past_binary : bool;
  (* Ends each message, to say which argument is being read. *)
  mutable subject : string;
}

let br_refuse_input (input : br_input) format =
  let place =
    if input.is_past_binary then Printf.sprintf "<stdin>: byte %d" input.offset
    else
      let before = String.sub input.contents input.origin (input.offset - input.origin) in
      let line = String.fold_left (fun line c -> if c = '\n' then line + 1 else line) 1 before in
      let line_end = Option.value (String.rindex_opt before '\n') ~default:(-1) in
      Printf.sprintf "<stdin>:%d:%d" line (String.length before - line_end)
  in
  Printf.ksprintf (fun message -> br_stop 1 place (message ^ input.subject)) format

let br_bytes_left input = String.length input.contents - input.offset

(* A zero byte past the end. *)
let br_byte_ahead input distance =
  if distance < br_bytes_left input then input.contents.[input.offset + distance] else '\000'

let br_advance input count = input.offset <- input.offset + count

(* Skips blanks and comments, and gives the byte after them. *)
let rec br_next_mark input =
  match br_byte_ahead input 0 with
  | ' ' | '\t' | '\r' | '\n' ->
    br_advance input 1;
    br_next_mark input
  | '-' when br_byte_ahead input 1 = '-' ->
    let line_end = String.index_from_opt input.contents input.offset '\n' in
    input.offset <- Option.value line_end ~default:(String.length input.contents);
    br_next_mark input
  | mark -> mark

let br_is_in_word = function
  | '0' .. '9' | 'a' .. 'z' | 'A' .. 'Z' | '.' | '-' | '+' | '_' -> true
  | _ -> false

(* The next number or name, which is not taken. *)
let br_next_word input =
  ignore (br_next_mark input);
  let rec length at = if br_is_in_word (br_byte_ahead input at) then length (at + 1) else at in
  String.sub input.contents input.offset (length 0)

let br_abridged word = String.sub word 0 (min 40 (String.length word))

let br_expected_input input what =
  let word = br_next_word input in
  let found =
    match br_next_mark input with
    | _ when br_bytes_left input = 0 -> "the end of the input"
    | _ when word <> "" -> "`" ^ br_abridged word ^ "`"
    | ' ' .. '~' as mark -> Printf.sprintf "`%c`" mark
    | byte -> Printf.sprintf "the byte 0x%02x" (Char.code byte)
  in
  br_refuse_input input "expected %s, found %s" what found

let br_accept_mark input mark = br_next_mark input = mark && (br_advance input 1; true)

let br_require_mark input mark =
  if not (br_accept_mark input mark) then br_expected_input input (Printf.sprintf "`%c`" mark)

let br_accept_word input word =
  br_next_word input = word && (br_advance input (String.length word); true)

type br_word_verdict = Word_fits of int64 | Word_is_other | Word_is_too_large

let br_integer_word ty is_negative digits : br_word_verdict =
  let prefix = String.lowercase_ascii (String.sub digits 0 (min 2 (String.length digits))) in
  let prefix, digits, alphabet =
    match prefix with
    | "0x" -> (prefix, br_drop 2 digits, "_0123456789abcdefABCDEF")
    | "0b" -> (prefix, br_drop 2 digits, "_01")
    | _ -> ("0u", digits, "_0123456789")
  in
  if digits = "" || digits.[0] = '_' || not (String.for_all (String.contains alphabet) digits) then
    Word_is_other
  else
    let is_signed = ty.element.[0] = 'i' in
    let highest = Int64.shift_right_logical (-1L) (64 - (8 * ty.width) + Bool.to_int is_signed) in
    let most = if not is_negative then highest else if is_signed then Int64.succ highest else 0L in
    match Int64.of_string_opt (prefix ^ digits) with
    | Some size when Int64.unsigned_compare size most <= 0 ->
      Word_fits (if is_negative then Int64.neg size else size)
    | _ -> Word_is_too_large

let br_float_word ty is_negative digits =
  let bits size = br_bits_of_float ty.width (if is_negative then -.size else size) in
  let is_number = digits <> "" && String.contains "0123456789." digits.[0] in
  match if is_number then float_of_string_opt digits else None with
  | Some size when Float.is_finite (br_float_of_bits ty.width (bits size)) -> Word_fits (bits size)
  | Some _ -> Word_is_too_large
  | None when digits = ty.element ^ ".inf" -> Word_fits (bits infinity)
  | None when digits = ty.element ^ ".nan" -> Word_fits (bits (Float.abs (0. /. 0.)))
  | None -> Word_is_other

(* Gives the element's bits. *)
let br_read_text_element input ty =
  if ty.element = "bool" then
    if br_accept_word input "true" then 1L
    else if br_accept_word input "false" then 0L
    else br_expected_input input "`true` or `false`"
  else
    let word = br_next_word input in
    let suffix = if String.ends_with ~suffix:ty.element word then String.length ty.element else 0 in
    let digits = br_without_sign (String.sub word 0 (String.length word - suffix)) in
    let parse = if ty.element.[0] = 'f' then br_float_word else br_integer_word in
    match parse ty (br_byte_ahead input 0 = '-') digits with
    | Word_fits bits ->
      br_advance input (String.length word);
      bits
    | Word_is_other -> br_expected_input input ("a value of type " ^ ty.element)
    | Word_is_too_large ->
      br_refuse_input input "`%s` is out of range for %s" (br_abridged word) ty.element

let br_checked_element_count input ty shape =
  match br_elements_in_shape ty shape with
  | Some count -> count
  | None -> br_refuse_input input "the shape has a negative size, or is too large"

(* A size that no int can hold becomes one that is refused. *)
let br_size_of_bits bits = Option.value (Int64.unsigned_to_int bits) ~default:(-1)

(* Reads what follows the word `empty`. *)
let br_read_empty_shape input ty shape =
  br_require_mark input '(';
  for axis = 0 to ty.rank - 1 do
    br_require_mark input '[';
    shape.(axis) <- br_size_of_bits (br_read_text_element input (br_value_types "i64").(0));
    br_require_mark input ']'
  done;
  if br_checked_element_count input ty shape > 0 then
    br_refuse_input input "the shape of an empty array must have a size of 0";
  if not (br_accept_word input ty.element) then br_expected_input input ty.element;
  br_require_mark input ')'

let br_read_text_value input ty =
  let shape = Array.make ty.rank 0 and elements = Buffer.create 256 in
  let rec read axis =
    if axis = ty.rank then br_add_bits elements ty.width (br_read_text_element input ty)
    else begin
      br_require_mark input '[';
      if br_next_mark input = ']' then
        br_refuse_input input
          "an array with no elements is written with its shape, as in `empty([0]i32)`";
      read_row axis 1
    end
  (* The first row of an axis settles its size. *)
  and read_row axis length =
    read (axis + 1);
    if br_accept_mark input ',' && br_next_mark input <> ']' then read_row axis (length + 1)
    else if br_next_mark input <> ']' then br_expected_input input "`,` or `]`"
    else if shape.(axis) <> 0 && shape.(axis) <> length then
      br_refuse_input input "this row has length %d, but those before it have length %d" length
        shape.(axis)
    else begin
      shape.(axis) <- length;
      br_advance input 1
    end
  in
  if ty.rank > 0 && br_accept_word input "empty" then br_read_empty_shape input ty shape
  else read 0;
  let count = Buffer.length elements / ty.width in
  { shape; column = br_decode_column ty (Buffer.contents elements) 0 count }

(* Gives the shape. *)
let br_read_binary_header input ty =
  let wanted = br_binary_header ty in
  let ahead count =
    if br_bytes_left input < count then br_refuse_input input "the header is cut short"
    else String.sub input.contents input.offset count
  in
  let found = ahead (String.length wanted) in
  if found.[1] <> wanted.[1] then
    br_refuse_input input "the binary format has version %d, not %d" (Char.code found.[1])
      (Char.code wanted.[1]);
  if found <> wanted then
    br_refuse_input input "found a binary value of rank %d with elements of type %s"
      (Char.code found.[2])
      (String.escaped (String.trim (br_drop 3 found)));
  br_advance input (String.length wanted);
  let sizes = ahead (8 * ty.rank) in
  br_advance input (8 * ty.rank);
  Array.init ty.rank (fun axis -> br_size_of_bits (String.get_int64_le sizes (8 * axis)))

let br_read_binary_value input ty =
  input.is_past_binary <- true;
  let shape = br_read_binary_header input ty in
  let count = br_checked_element_count input ty shape and start = input.offset in
  let bytes = count * ty.width in
  if bytes > br_bytes_left input then
    br_refuse_input input "the header promises %d bytes of elements, but %d follow" bytes
      (br_bytes_left input);
  if ty.element = "bool" && String.exists (( < ) '\001') (String.sub input.contents start bytes)
  then br_refuse_input input "a bool from here on is neither 0 nor 1";
  br_advance input bytes;
  { shape; column = br_decode_column ty input.contents start count }

(* The contents must be a value of each type, as text or in binary. *)
let br_read_values types contents =
  let origin = if String.starts_with ~prefix:"\xef\xbb\xbf" contents then 3 else 0 in
  let input = { contents; origin; offset = origin; is_past_binary = false; subject = "" } in
  let read index ty =
    let axes = String.concat "" (List.init ty.rank (fun _ -> "[]")) in
    input.subject <- Printf.sprintf " (in argument %d, of type %s%s)" (index + 1) axes ty.element;
    (* A control character follows the mark, so a stray word is still reported as text. *)
    if br_next_word input = "b" then br_read_binary_value input ty else br_read_text_value input ty
  in
  let values = Array.mapi read types and count = Array.length types in
  input.subject <- "";
  ignore (br_next_mark input);
  if br_bytes_left input > 0 then
    br_expected_input input
      (Printf.sprintf "the end of the input after %d argument%s" count
         (if count = 1 then "" else "s"));
  values
