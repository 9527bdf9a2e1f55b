let br_writing write value = try write value with Sys_error problem -> br_cannot_write problem

let br_exit status =
  if !br_survives_failures then br_fail "exit" "the program exits with status %d" status;
  br_writing flush stdout;
  exit status

(* The text is a whole line. *)
let br_stop_with text =
  if !br_survives_failures then failwith (String.sub text 0 (String.length text - 1));
  br_writing flush stdout;
  (try prerr_string text with Sys_error _ -> ());
  exit 1

(* Whether the top-level values that entry points share have been computed. *)
let br_has_started = ref false

(* Whether it succeeded, with its result or the problem. *)
let br_attempt act value = try (true, act value) with Sys_error problem -> (false, problem)

let br_read_all channel =
  let contents = Buffer.create 65536 in
  (try
     while true do
       Buffer.add_channel contents channel 65536
     done
   with End_of_file -> ());
  Buffer.contents contents

let br_read_file path =
  let channel = open_in_bin path in
  Fun.protect ~finally:(fun () -> close_in_noerr channel) (fun () -> br_read_all channel)

let br_write_file path text =
  let channel = open_out_bin path in
  output_string channel text;
  close_out channel;
  ""

external br_clock_gettime : (int[@untagged]) -> bytes -> (int[@untagged])
  = "native_only" "clock_gettime"
[@@noalloc]

let br_wall_time () =
  let time = Bytes.create 16 in
  ignore (br_clock_gettime 0 time);
  let part at = Int64.to_float (Bytes.get_int64_ne time at) in
  (part 0 *. 1e3) +. (part 8 *. 1e-6)

external br_usleep : (int[@untagged]) -> (int[@untagged]) = "native_only" "usleep" [@@noalloc]

let rec br_sleep milliseconds =
  if milliseconds > 0 then begin
    ignore (br_usleep (1000 * min milliseconds 999));
    br_sleep (milliseconds - 999)
  end

let br_random = ref (lazy (Random.State.make_self_init ()))

(* A value's layout in memory, since its type is not known. *)
let rec br_dump value =
  if Obj.is_int value then string_of_int (Obj.obj value)
  else if Obj.tag value = Obj.double_tag then string_of_float (Obj.obj value)
  else if Obj.tag value >= Obj.lazy_tag then "<opaque>"
  else
    let fields = List.init (Obj.size value) (fun at -> br_dump (Obj.field value at)) in
    string_of_int (Obj.tag value) ^ "(" ^ String.concat ", " fields ^ ")"

type br_ints = (int, Bigarray.int_elt, Bigarray.c_layout) Bigarray.Array1.t

type br_floats = (float, Bigarray.float64_elt, Bigarray.c_layout) Bigarray.Array1.t

let br_zeros kind zero size =
  let storage = Bigarray.Array1.create kind Bigarray.c_layout size in
  Bigarray.Array1.fill storage zero;
  storage

(* The last counts are written at exit, to the file that the test runner names. *)
let br_record_counts =
  let counts = ref (0, 0) in
  let write path =
    ignore (br_write_file path (string_of_int (fst !counts) ^ " " ^ string_of_int (snd !counts)))
  in
  at_exit (fun () -> Option.iter write (Sys.getenv_opt "BRAIDC_UTEST_COUNTS"));
  fun passed failed -> counts := (passed, failed)
