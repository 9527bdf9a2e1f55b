(* These call the C library directly, so that no stub or package is needed. *)
external br_getrlimit : (int[@untagged]) -> bytes -> (int[@untagged]) = "native_only" "getrlimit"
[@@noalloc]
external br_setrlimit : (int[@untagged]) -> bytes -> (int[@untagged]) = "native_only" "setrlimit"
[@@noalloc]
external br_execv : string -> string array -> (int[@untagged]) = "native_only" "execv" [@@noalloc]

(* OCaml 4 runs on the system's stack, whose room is fixed when a program starts. So the program
   raises the limit and starts again. OCaml 5 grows its own stacks as far. *)
let br_deepen_stack () =
  let stack = 3 and wanted = 0x4000_0000L and limits = Bytes.create 16 in
  let is_below a b = Int64.unsigned_compare a b < 0 in
  if Sys.ocaml_version < "5" && br_getrlimit stack limits land 1 = 0 then begin
    let current = Bytes.get_int64_ne limits 0 and most = Bytes.get_int64_ne limits 8 in
    let raised = if is_below most wanted then most else wanted in
    Bytes.set_int64_ne limits 0 raised;
    if is_below current raised && br_setrlimit stack limits land 1 = 0 then begin
      let arguments = Array.append Sys.argv [| "" |] in
      Obj.set_raw_field (Obj.repr arguments) (Array.length Sys.argv) 0n;
      ignore (br_execv Sys.executable_name arguments)
    end
  end

external br_exit_at_once : int -> 'a = "caml_sys_exit"

(* After a stack overflow OCaml 4.13 forgets its latest allocations, so the collector must not run. *)
let br_overflowed () =
  (try flush stdout with Sys_error _ -> ());
  prerr_string br_program_name;
  prerr_endline ": error: calls are nested too deeply for the stack";
  br_exit_at_once 1

let br_blamed = ref (-1)

(* Each blame is the position of a foreign call, and what to say if it raises an exception.
   After a colon goes the text of a stub's failure. *)
let br_command blames main =
  Gc.set { (Gc.get ()) with minor_heap_size = 1 lsl 20; space_overhead = 120 };
  match main () with
  | () -> ( try flush stdout with Sys_error problem -> br_cannot_write problem)
  | exception Stack_overflow -> br_overflowed ()
  | exception Out_of_memory -> br_stop 1 br_program_name "there is no memory left"
  | exception raised when !br_blamed >= 0 ->
    let position, message = List.nth blames !br_blamed in
    let problem =
      match raised with
      | Failure text when String.ends_with ~suffix:":" message -> text
      | _ -> Printexc.to_string raised
    in
    br_stop 1 position (message ^ " " ^ problem)
