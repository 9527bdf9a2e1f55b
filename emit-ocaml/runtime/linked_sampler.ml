(* A sampler that is linked with the C runtime leaves it the command line and all the output. *)
external br_start_sampler : string array -> unit = "start_sampler"

external br_finish_sampler : unit -> (int[@untagged]) = "native_only" "br_finish_sampler"

type 'a br_tape = { mutable cells : 'a array }

let br_int_tape : int br_tape = { cells = [||] }

let br_float_tape : float br_tape = { cells = [||] }

external br_arguments : bool -> 'a array = "argument_tape"

external br_run_seed : unit -> (int64[@unboxed]) = "native_only" "br_seed" [@@noalloc]

(* A C function with no result leaves any bits behind, which only an untagged int may hold. *)
type br_void = int

external br_c_write_text : string -> (br_void[@untagged]) = "native_only" "br_write_text"
[@@noalloc]
let[@inline] br_write_text text = ignore (br_c_write_text text)

external br_c_write_int : (int[@untagged]) -> (br_void[@untagged]) = "native_only" "br_write_int"
[@@noalloc]
let[@inline] br_write_int value = ignore (br_c_write_int value)

external br_c_write_wide : (int64[@unboxed]) -> (br_void[@untagged]) = "native_only" "br_write_int"
[@@noalloc]
let[@inline] br_write_wide value = ignore (br_c_write_wide value)

external br_c_write_float : (float[@unboxed]) -> (br_void[@untagged])
  = "native_only" "br_write_float"
[@@noalloc]
let[@inline] br_write_float value = ignore (br_c_write_float value)

external br_c_write_exp : (float[@unboxed]) -> (br_void[@untagged]) = "native_only" "br_write_exp"
[@@noalloc]
let[@inline] br_write_exp logarithm = ignore (br_c_write_exp logarithm)

external br_c_count_rejection : unit -> (br_void[@untagged]) = "native_only" "br_count_rejection"
[@@noalloc]
let[@inline] br_count_rejection () = ignore (br_c_count_rejection ())

(* Of a C bool, only the lowest bit is sure. *)
external br_c_wants_records : string -> (int[@untagged]) = "native_only" "br_wants_records"
[@@noalloc]
let br_wants_records outline = br_c_wants_records outline land 1 = 1

external br_c_record_int : (int[@untagged]) -> (br_void[@untagged]) = "native_only" "br_record_int"
[@@noalloc]
let[@inline] br_record_int value = ignore (br_c_record_int value)

external br_c_record_wide : (int64[@unboxed]) -> (br_void[@untagged])
  = "native_only" "br_record_int"
[@@noalloc]
let[@inline] br_record_wide value = ignore (br_c_record_wide value)

external br_c_record_float : (float[@unboxed]) -> (br_void[@untagged])
  = "native_only" "br_record_float"
[@@noalloc]
let[@inline] br_record_float value = ignore (br_c_record_float value)

external br_c_record_prob : (float[@unboxed]) -> (float[@unboxed]) -> (br_void[@untagged])
  = "native_only" "br_record_prob"
[@@noalloc]
let[@inline] br_record_prob scale power = ignore (br_c_record_prob scale power)

external br_run_batches : int -> unit = "run_batches"

(* No exception may pass through C, so a failure goes there as its message. *)
let br_batches draw least_size =
  let attempt (first : int) (count : int) =
    try draw first count; "" with
    | Failure message -> message
    | Stack_overflow -> br_program_name ^ ": error: calls are nested too deeply for the stack"
    | Out_of_memory -> br_program_name ^ ": error: there is no memory left"
  in
  Callback.register "draw" attempt;
  br_survives_failures := true;
  br_run_batches least_size;
  br_survives_failures := false

let br_sampler main =
  br_start_sampler Sys.argv;
  br_int_tape.cells <- br_arguments false;
  br_float_tape.cells <- br_arguments true;
  main ();
  exit (br_finish_sampler ())
