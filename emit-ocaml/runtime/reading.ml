(* Arguments are read onto two tapes, by descriptors: both are defined in the IR's arguments.rs. *)
type 'a br_tape = { mutable cells : 'a array; mutable size : int }

let br_int_tape : int br_tape = { cells = [||]; size = 0 }

let br_float_tape : float br_tape = { cells = [||]; size = 0 }

let br_push tape value =
  if tape.size = Array.length tape.cells then
    tape.cells <- Array.append tape.cells (Array.make (tape.size + 64) value);
  tape.cells.(tape.size) <- value;
  tape.size <- tape.size + 1

(* Pushes a length, and counts in it the elements that [read] reads while [more] holds. *)
let br_counted ~first ~more read =
  let length_at = br_int_tape.size and again = ref first in
  br_push br_int_tape 0;
  while !again do
    read ();
    br_int_tape.cells.(length_at) <- br_int_tape.cells.(length_at) + 1;
    again := more ()
  done

type br_shape =
  | Scalar of char
  | Elements of br_shape
  | Fields of br_shape list
  | Cases of (string * br_shape option) list

let br_parse_shape descriptor : br_shape =
  let at = ref 0 in
  let next () = incr at; descriptor.[!at - 1] in
  let rec until closer item =
    if descriptor.[!at] = closer then (incr at; [])
    else
      let first = item () in
      first :: until closer item
  in
  let rec shape () =
    match next () with
    | 'a' -> Elements (shape ())
    | '(' -> Fields (until ')' shape)
    | '<' -> Cases (until '>' (fun () -> case ""))
    | kind -> Scalar kind
  and case name =
    match next () with
    | ';' -> (name, None)
    | ':' -> (name, Some (shape ()))
    | letter -> case (name ^ String.make 1 letter)
  in
  shape ()

type br_reader = {
  text : string;
  mutable at : int;
  argument : string;
  file : string option;
  (* Whether the end of a line ends the value. *)
  is_row : bool;
}

let br_char_at (reader : br_reader) at =
  if at < String.length reader.text then reader.text.[at] else '\000'

let br_line reader =
  let line = ref 1 in
  for at = 0 to reader.at - 1 do
    let c = br_char_at reader at in
    if c = '\n' || (c = '\r' && br_char_at reader (at + 1) <> '\n') then incr line
  done;
  !line

let br_refuse reader message =
  let message = Printf.sprintf "%s (in the argument %s)" message reader.argument in
  match reader.file with
  | Some file -> br_stop 1 (Printf.sprintf "%s:%d" file (br_line reader)) message
  | None -> br_stop 2 br_program_name message

let br_ends_line c = c = '\n' || c = '\r' || c = '\000'

(* The first position from the reader's on whose character fails the test. *)
let br_scan reader test =
  let rec from at =
    if at < String.length reader.text && test reader.text.[at] then from (at + 1) else at
  in
  from reader.at

let br_word reader =
  let in_word = function ',' | ';' | '"' | '(' | ')' | '[' | ']' -> false | c -> c > ' ' in
  String.sub reader.text reader.at (br_scan reader in_word - reader.at)

let br_expected reader what =
  let next = br_char_at reader reader.at and word = br_word reader in
  let found =
    if br_ends_line next then "nothing"
    else if word = "" then Printf.sprintf "`%c`" next
    else Printf.sprintf "`%s`" (String.sub word 0 (min 40 (String.length word)))
  in
  let may_be_header = reader.is_row && br_line reader = 1 && (next = '#' || next >= 'A') in
  let hint = if may_be_header then "; if this line is a header or a title, remove it" else "" in
  br_refuse reader (Printf.sprintf "expected %s, found %s%s" what found hint)

(* Gives the next character that is not blank. In a row, tabs and line ends are not blank. *)
let br_peek reader =
  let is_blank = function ' ' -> true | '\t' | '\r' | '\n' -> not reader.is_row | _ -> false in
  reader.at <- br_scan reader is_blank;
  br_char_at reader reader.at

let br_accept reader c = br_peek reader = c && (reader.at <- reader.at + 1; true)

let br_require reader c =
  if not (br_accept reader c) then br_expected reader (Printf.sprintf "`%c`" c)

let br_without_sign word =
  if word <> "" && (word.[0] = '-' || word.[0] = '+') then String.sub word 1
    (String.length word - 1)
  else word

(* The digits of a number, without the zeros around them, and the power of ten that they are
   multiplied by. *)
let br_decimal word =
  let is_digits text = text <> "" && String.for_all (fun c -> '0' <= c && c <= '9') text in
  let split separator text default =
    match String.split_on_char separator text with [ a; b ] -> (a, b) | _ -> (text, default)
  in
  let mantissa, exponent = split 'e' (String.lowercase_ascii (br_without_sign word)) "0" in
  let whole, fraction = split '.' mantissa "" in
  let digits = whole ^ fraction in
  let is_number = is_digits digits && is_digits (br_without_sign exponent) in
  if is_number && Float.abs (float_of_string exponent) < 1e15 then
    let first = ref 0 and stop = ref (String.length digits) in
    while !first < !stop && digits.[!first] = '0' do incr first done;
    while !first < !stop && digits.[!stop - 1] = '0' do decr stop done;
    let tens = int_of_float (float_of_string exponent) + String.length whole - !stop in
    Some (String.sub digits !first (!stop - !first), tens)
  else None

(* The plain digits of a whole number. R writes 100000 as 1e+05, and spreadsheets write 3 as 3.0. *)
let br_whole word =
  match br_decimal word with
  | Some ("", _) -> Some "0"
  | Some (digits, tens) when tens >= 0 && tens < 20 ->
    Some ((if word.[0] = '-' then "-" else "") ^ digits ^ String.make tens '0')
  | _ -> None

(* Says whether the word is a scalar of this kind. *)
let br_push_scalar kind word =
  let ints values = List.iter (br_push br_int_tape) values; true in
  let floats value tens =
    List.iter (br_push br_float_tape) (if kind = 'p' then [ value; tens ] else [ value ]);
    true
  in
  let is_negative = word <> "" && word.[0] = '-' in
  match (kind, String.lowercase_ascii word) with
  | 'b', truth -> (truth = "true" || truth = "false") && ints [ Bool.to_int (truth = "true") ]
  | ('n' | 'i'), _ -> (
      match Option.bind (br_whole word) int_of_string_opt with
      | Some value -> (kind = 'i' || value >= 0) && ints [ value ]
      | None -> false)
  | _, lower when List.mem (br_without_sign lower) [ "inf"; "infinity"; "\u{221e}" ] ->
    (kind = 'r' || not is_negative) && floats (if is_negative then neg_infinity else infinity) 0.
  | _ -> (
      match br_decimal word with
      | None -> false
      | Some (digits, tens) ->
        let value = float_of_string word and kept = min 19 (String.length digits) in
        if kind = 'r' || digits = "" then Float.is_finite value && floats value 0.
        else if is_negative then false
        else if value >= min_float && value < infinity then floats value 0.
        else
          let dropped = String.length digits - kept in
          floats (float_of_string (String.sub digits 0 kept)) (float (tens + dropped)))

let br_refuse_comma reader =
  br_refuse reader "a number holds a comma; write decimals with a point, and thousands with nothing"

let br_read_scalar reader kind =
  let is_quoted = br_accept reader '"' in
  let word = br_word reader in
  if not (br_push_scalar kind word) then
    br_expected reader
      (match kind with
       | 'b' -> "`true` or `false`"
       | 'n' -> "a nat (0, 1, 2, ...)"
       | 'i' -> "an int"
       | 'p' -> "a prob (a number that is not negative)"
       | _ -> "a real");
  reader.at <- reader.at + String.length word;
  if is_quoted && br_peek reader = ',' then br_refuse_comma reader;
  if is_quoted then br_require reader '"'

let br_is_closed reader closer =
  match closer with Some closer -> br_peek reader = closer | None -> br_ends_line (br_peek reader)

(* Moves to the next item of a list that [closer] or the line's end ends, and says whether there is
   one. Items are separated by spaces or by one kind of mark, which [separator] remembers. *)
let br_next_item reader separator closer =
  let before = reader.at in
  (not (br_is_closed reader closer))
  &&
  let next = br_peek reader in
  let found = if next = ',' || next = ';' || next = '\t' then next else ' ' in
  if found = ' ' && (reader.at = before || next = '\000') then
    br_expected reader (if closer = None then "the next field" else "`,` or a closing bracket");
  if !separator <> None && !separator <> Some found then
    br_refuse reader
      "values are separated in more than one way; if a comma marks decimals, write a point";
  separator := Some found;
  if found <> ' ' then reader.at <- reader.at + 1;
  true

(* Whether the text has all the parentheses that the shape starts with. A tuple that ends another
   needs none of its own. *)
let rec br_opens_tuple reader shape =
  let ahead = { reader with at = reader.at } in
  match shape with
  | Fields [] -> br_accept ahead '('
  | Fields (first :: _) -> br_accept ahead '(' && br_opens_tuple ahead first
  | _ -> true

let rec br_read_value reader shape =
  let between opener closer read =
    br_require reader opener;
    read (Some closer);
    br_require reader closer
  in
  match shape with
  | Scalar kind -> br_read_scalar reader kind
  | Elements element -> between '[' ']' (br_read_elements reader element (ref None))
  | Fields fields -> between '(' ')' (br_read_fields reader fields (ref None))
  | Cases cases -> (
      ignore (br_peek reader);
      let name = br_word reader in
      let numbered = List.mapi (fun tag (name, payload) -> (name, (tag, payload))) cases in
      match List.assoc_opt name numbered with
      | None ->
        let names = List.map (fun (name, _) -> "`" ^ name ^ "`") cases in
        br_expected reader (String.concat " or " names)
      | Some (tag, payload) -> (
          reader.at <- reader.at + String.length name;
          br_push br_int_tape tag;
          match payload with
          | Some payload -> between '(' ')' (fun _ -> br_read_value reader payload)
          | None -> if br_char_at reader reader.at = '(' then between '(' ')' ignore))
and br_read_elements reader element separator closer =
  br_counted
    ~first:(not (br_is_closed reader closer))
    ~more:(fun () -> br_next_item reader separator closer)
    (fun () -> br_read_value reader element)
and br_read_fields reader fields separator closer =
  match fields with
  | [] -> ()
  | [ (Fields (_ :: _ as inner) as last) ] when not (br_opens_tuple reader last) ->
    br_read_fields reader inner separator closer
  | field :: rest ->
    br_read_value reader field;
    if rest <> [] && not (br_next_item reader separator closer) then
      br_expected reader "another field";
    br_read_fields reader rest separator closer

let br_read_literal reader shape =
  br_read_value reader shape;
  (match shape with Scalar _ when br_peek reader = ',' -> br_refuse_comma reader | _ -> ());
  if br_peek reader <> '\000' then br_expected reader "nothing more"

let br_after_blanks reader = br_scan reader (fun c -> c = ' ' || c = '\t')

let br_next_line reader =
  let skip c = if br_char_at reader reader.at = c then reader.at <- reader.at + 1 in
  skip '\r';
  skip '\n'

let br_read_row reader shape separator =
  (match shape with
   | Elements element when br_peek reader <> '[' -> br_read_elements reader element separator None
   | Fields fields when not (br_opens_tuple reader shape) ->
     br_read_fields reader fields separator None
   | _ -> br_read_value reader shape);
  reader.at <- br_after_blanks reader;
  let next = br_char_at reader reader.at in
  let hint = if next = ',' then "; if the comma marks decimals, write a point" else "" in
  if not (br_ends_line next) then br_refuse reader ("this line holds more than one element" ^ hint);
  br_next_line reader

let br_read_rows reader element =
  let separator = ref None and has_warned = ref false in
  let skip_empty_line () =
    (match element with
     | Elements _ -> br_refuse reader "this line is empty; remove it, or write [] for an empty row"
     | _ when !has_warned -> ()
     | _ ->
       Printf.eprintf "%s:%d: warning: empty lines, such as this one, hold no element\n%!"
         (Option.get reader.file) (br_line reader));
    has_warned := true;
    reader.at <- br_after_blanks reader;
    br_next_line reader
  in
  let more () = br_peek { reader with is_row = false } <> '\000' in
  br_counted ~first:(more ()) ~more (fun () ->
      while br_ends_line (br_char_at reader (br_after_blanks reader)) do
        skip_empty_line ()
      done;
      br_read_row reader element separator)

let br_load reader path =
  let text =
    try if path = "-" then br_read_all stdin else br_read_file path
    with Sys_error problem ->
      let cause = String.trim (List.hd (List.rev (String.split_on_char ':' problem))) in
      br_refuse reader (Printf.sprintf "cannot read `%s`: %s" path cause)
  in
  let file = Some (if path = "-" then "<stdin>" else path) in
  let at = if String.starts_with ~prefix:"\xef\xbb\xbf" text then 3 else 0 in
  let reader = { reader with text; at; file } in
  if String.contains text '\000' then
    br_refuse reader "this is UTF-16 or not text; save it as UTF-8";
  reader

(* An array that is not a literal is a file, which holds a literal or an element on each line. *)
let br_read_argument text argument descriptor =
  let reader = { text; at = 0; argument; file = None; is_row = false } in
  match br_parse_shape descriptor with
  | Elements element as shape when br_peek reader <> '[' || Sys.file_exists text ->
    let reader = br_load reader text in
    let ahead = { reader with at = reader.at } in
    let is_nested = match element with Elements _ -> true | _ -> false in
    if br_accept ahead '[' && ((not is_nested) || br_peek ahead = '[' || br_peek ahead = ']') then
      br_read_literal reader shape
    else br_read_rows { reader with is_row = true } element
  | shape -> br_read_literal reader shape
