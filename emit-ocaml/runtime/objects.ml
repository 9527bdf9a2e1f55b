external br_box : 'a -> br_any = "%identity"

external br_cast : br_any -> 'a = "%identity"

external br_int : br_any -> int = "%identity"

external br_bool : br_any -> bool = "%identity"

external br_float : br_any -> float = "%identity"

external br_fields : br_any -> br_any array = "%identity"

let br_nth block at = (br_fields block).(at)

external br_is_immediate : br_any -> bool = "%obj_is_int"

(* The lowest byte of the block's header. Obj.tag would be a call into C. *)
let[@inline] br_tag (block : br_any) =
  let offset = if Sys.big_endian then -1 else -(Sys.word_size / 8) in
  Char.code (String.unsafe_get (Obj.magic block) offset)

(* Array.make is a call into C, which costs more than a small array does. *)
let br_any_array length : br_any array =
  let z = Sys.opaque_identity (br_box 0) in
  match length with
  | 1 -> [| z |]
  | 2 -> [| z; z |]
  | 3 -> [| z; z; z |]
  | 4 -> [| z; z; z; z |]
  | 5 -> [| z; z; z; z; z |]
  | 6 -> [| z; z; z; z; z; z |]
  | 7 -> [| z; z; z; z; z; z; z |]
  | 8 -> [| z; z; z; z; z; z; z; z |]
  | 16 -> [| z; z; z; z; z; z; z; z; z; z; z; z; z; z; z; z |]
  | _ -> br_array length z

(* One immediate over another needs no write barrier. *)
let[@inline] br_initialise (array : br_any array) index value =
  if br_is_immediate value then Array.unsafe_set (Obj.magic array : int array) index (br_int value)
  else Array.unsafe_set array index value

(* Array.blit would pass every element through the write barrier. *)
let br_copy target at (source : br_any array) from count =
  for step = 0 to count - 1 do
    br_initialise target (at + step) (Array.unsafe_get source (from + step))
  done

let[@inline] br_update (array : br_any array) index value =
  if br_is_immediate (Array.unsafe_get array index) then br_initialise array index value
  else Array.unsafe_set array index value

(* From any OCaml array, which may hold unboxed floats. *)
let br_of_array (source : 'a array) : br_any array =
  let array = br_any_array (Array.length source) in
  Array.iteri (fun index value -> br_initialise array index (br_box value)) source;
  array

let br_to_array (array : br_any array) : 'a array = Array.map br_cast array

(* From UTF-8. A byte that starts no valid sequence stands for U+FFFD. *)
let br_decode text : br_any array =
  let size = String.length text and count = ref 0 and at = ref 0 in
  let points = br_any_array size in
  let byte at = if at < size then Char.code (String.unsafe_get text at) else 0 in
  let rec sequence at left point =
    if left = 0 then point
    else if byte at land 0xc0 <> 0x80 then -1
    else sequence (at + 1) (left - 1) ((point lsl 6) lor (byte at land 0x3f))
  in
  while !at < size do
    let first = byte !at in
    let more =
      if first < 0x80 then 0 else if first < 0xe0 then 1 else if first < 0xf0 then 2 else 3
    in
    let point = if more = 0 then first else sequence (!at + 1) more (first land (0x3f lsr more)) in
    let least = match more with 0 -> 0 | 1 -> 0x80 | 2 -> 0x800 | _ -> 0x10000 in
    let is_valid =
      more = 0 || (first >= 0xc2 && first < 0xf5 && point >= least && Uchar.is_valid point)
    in
    br_initialise points !count (br_box (if is_valid then point else 0xfffd));
    incr count;
    at := !at + if is_valid then 1 + more else 1
  done;
  if !count = size then points else Array.sub points 0 !count

let br_encode (points : br_any array) =
  let buffer = Buffer.create (Array.length points) in
  let add point =
    let point = br_int point in
    Buffer.add_utf_8_uchar buffer (if Uchar.is_valid point then Uchar.of_int point else Uchar.rep)
  in
  Array.iter add points;
  Buffer.contents buffer

(* A tensor's storage is a flat Bigarray. These two share memory with their argument. *)
let br_view storage offset dimensions =
  let size = Array.fold_left ( * ) 1 dimensions in
  Bigarray.(reshape (genarray_of_array1 (Array1.sub storage offset size)) dimensions)

let br_storage whole = Bigarray.(reshape_1 whole (Array.fold_left ( * ) 1 (Genarray.dims whole)))
