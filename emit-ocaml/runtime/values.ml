(* Every integer is sign- or zero-extended to 64 bits, and every float is a double. *)
type br_column = Bools of bool array | Ints of int64 array | Floats of float array

(* A regular array in row-major order, or a scalar: one element, and an empty shape. *)
type br_value = { shape : int array; column : br_column }

(* The element's name starts with its kind: b, i, u or f. Its width is in bytes. *)
type br_value_type = { rank : int; element : string; width : int }

let br_drop count text = String.sub text count (String.length text - count)

(* Of a list such as "[][]f32 i64". *)
let br_value_types list : br_value_type array =
  let parse text =
    let start = match String.rindex_opt text ']' with Some at -> at + 1 | None -> 0 in
    let element = br_drop start text in
    let width = if element = "bool" then 1 else int_of_string (br_drop 1 element) / 8 in
    { rank = start / 2; element; width }
  in
  if list = "" then [||] else Array.of_list (List.map parse (String.split_on_char ' ' list))

(* None if a size is negative, or if the bytes of the other sizes than 0 overflow. *)
let br_elements_in_shape (ty : br_value_type) shape =
  let times bytes size =
    match bytes with
    | Some bytes when size >= 0 && size <= max_int / bytes -> Some (bytes * max size 1)
    | _ -> None
  in
  Array.fold_left times (Some ty.width) shape
  |> Option.map (fun bytes -> if Array.mem 0 shape then 0 else bytes / ty.width)

(* A binary value is a mark, a version, a byte of rank and the element's name in four bytes; then
   the shape and the elements, all little-endian. *)
let br_binary_header (ty : br_value_type) =
  Printf.sprintf "b\002%c%4s" (Char.chr ty.rank) ty.element

let br_value_of_half_bits bits =
  let exponent = (bits lsr 10) land 31 and fraction = bits land 1023 in
  let size =
    if exponent = 31 then if fraction = 0 then infinity else nan
    else if exponent = 0 then ldexp (float fraction) (-24)
    else ldexp (float (1024 + fraction)) (exponent - 25)
  in
  if bits land 0x8000 = 0 then size else -.size

let br_nearest_half_bits value =
  let sign = if Float.sign_bit value then 0x8000 else 0 and size = Float.abs value in
  if Float.is_nan value then 0x7e00
  else if size >= 65520. then sign lor 0x7c00
  else
    let exponent = if size < 0x1p-14 then 0 else snd (frexp size) + 13 in
    (* A double this large has no fraction, so the sum is rounded to even. *)
    let units = ldexp size (24 - exponent) +. 0x1p52 -. 0x1p52 in
    sign lor ((exponent lsl 10) + int_of_float units)

let br_float_of_bits width bits =
  match width with
  | 2 -> br_value_of_half_bits (Int64.to_int bits)
  | 4 -> Int32.float_of_bits (Int64.to_int32 bits)
  | _ -> Int64.float_of_bits bits

let br_bits_of_float width value =
  match width with
  | 2 -> Int64.of_int (br_nearest_half_bits value)
  | 4 -> Int64.of_int32 (Int32.bits_of_float value)
  | _ -> Int64.bits_of_float value

let br_add_bits buffer width bits =
  match width with
  | 1 -> Buffer.add_int8 buffer (Int64.to_int bits)
  | 2 -> Buffer.add_int16_le buffer (Int64.to_int bits)
  | 4 -> Buffer.add_int32_le buffer (Int64.to_int32 bits)
  | _ -> Buffer.add_int64_le buffer bits

(* Keeps the bits that an integer of this type has, and extends them. *)
let br_extend_bits (ty : br_value_type) bits =
  let spare = 64 - (8 * ty.width) in
  let top = Int64.shift_left bits spare in
  if ty.element.[0] = 'i' then Int64.shift_right top spare else Int64.shift_right_logical top spare

let br_decode_column ty bytes start count : br_column =
  let bits index =
    let at = start + (index * ty.width) in
    match ty.width with
    | 1 -> Int64.of_int (String.get_uint8 bytes at)
    | 2 -> Int64.of_int (String.get_uint16_le bytes at)
    | 4 -> Int64.of_int32 (String.get_int32_le bytes at)
    | _ -> String.get_int64_le bytes at
  in
  match ty.element.[0] with
  | 'b' -> Bools (Array.init count (fun index -> bytes.[start + index] <> '\000'))
  | 'f' -> Floats (Array.init count (fun index -> br_float_of_bits ty.width (bits index)))
  | _ -> Ints (Array.init count (fun index -> br_extend_bits ty (bits index)))

let br_write_binary_value ty ({ shape; column } : br_value) =
  let buffer = Buffer.create 65536 in
  let add width bits =
    br_add_bits buffer width bits;
    if Buffer.length buffer >= 65000 then begin
      Buffer.output_buffer stdout buffer;
      Buffer.clear buffer
    end
  in
  Buffer.add_string buffer (br_binary_header ty);
  Array.iter (fun size -> add 8 (Int64.of_int size)) shape;
  (match column with
   | Bools bools -> Array.iter (fun value -> add 1 (if value then 1L else 0L)) bools
   | Ints ints -> Array.iter (add ty.width) ints
   | Floats floats ->
     Array.iter (fun value -> add ty.width (br_bits_of_float ty.width value)) floats);
  Buffer.output_buffer stdout buffer

(* A float has enough digits to be read back exactly. *)
let br_element_text ty column index =
  match column with
  | Bools bools -> string_of_bool bools.(index)
  | Ints ints when ty.element = "u64" -> Printf.sprintf "%Luu64" ints.(index)
  | Ints ints -> Int64.to_string ints.(index) ^ ty.element
  | Floats floats ->
    let value = floats.(index) in
    if Float.is_nan value then ty.element ^ ".nan"
    else if Float.is_finite value then
      br_format_float (if ty.width = 8 then "%.17g" else "%.9g") value ^ ty.element
    else (if value < 0. then "-" else "") ^ ty.element ^ ".inf"

let br_write_text_value ty ({ shape; column } : br_value) =
  let next = ref 0 in
  let rec write axis =
    if axis = ty.rank then begin
      print_string (br_element_text ty column !next);
      incr next
    end
    else begin
      for index = 0 to shape.(axis) - 1 do
        print_string (if index = 0 then "[" else ", ");
        write (axis + 1)
      done;
      print_char ']'
    end
  in
  if Array.mem 0 shape then begin
    print_string "empty(";
    Array.iter (Printf.printf "[%d]") shape;
    Printf.printf "%s)" ty.element
  end
  else write 0
