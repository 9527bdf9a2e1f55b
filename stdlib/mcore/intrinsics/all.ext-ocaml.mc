-- The intrinsics that OCaml provides. It is read for every program, so it includes nothing, and is
-- a plain sequence of entries. Names that start with `br_` are in the OCaml runtime.

let entry = lam name. lam ty. lam expr. (name, [{expr = expr, ty = ty}])

let intrinsicsMap = [
  entry "slli" "int -> int -> int" "( lsl )",
  entry "srli" "int -> int -> int" "( lsr )",
  entry "srai" "int -> int -> int" "( asr )",
  entry "floorfi" "float -> int" "fun x -> truncate (floor x)",
  entry "ceilfi" "float -> int" "fun x -> truncate (ceil x)",
  entry "roundfi" "float -> int" "fun x -> truncate (Float.round x)",
  entry "float2string" "float -> string" "fun x -> if x = x then string_of_float x else \"nan\"",
  entry "_digits" "int -> string" "string_of_int",
  entry "_parseFloat" "string -> bool * float"
    "fun text -> match float_of_string_opt text with Some x -> (true, x) | None -> (false, 0.)",
  entry "_noteOn" "'a -> 'b" "fun _ -> br_any_array 1",

  entry "print" "string -> unit" "br_writing print_string",
  entry "flushStdout" "unit -> unit" "fun () -> br_writing flush stdout",
  entry "printError" "string -> unit" "fun text -> try prerr_string text with Sys_error _ -> ()",
  entry "flushStderr" "unit -> unit" "fun () -> try flush stderr with Sys_error _ -> ()",
  entry "dprint" "'a -> unit" "fun value -> br_writing print_string (br_dump (Obj.repr value))",
  entry "readLine" "unit -> string"
    "fun () -> try read_line () with End_of_file | Sys_error _ -> \"\"",
  entry "exit" "int -> 'a" "br_exit",
  entry "_stopWith" "string -> 'a" "br_stop_with",
  entry "_argumentCount" "unit -> int" "fun () -> Array.length Sys.argv",
  entry "_argument" "int -> string" "Array.get Sys.argv",
  entry "command" "string -> int" "fun line -> br_writing flush stdout; Sys.command line",
  entry "fileExists" "string -> bool" "Sys.file_exists",
  entry "_readFile" "string -> bool * string" "br_attempt br_read_file",
  entry "_writeFile" "string -> string -> bool * string"
    "fun path -> br_attempt (br_write_file path)",
  entry "_deleteFile" "string -> bool * string"
    "br_attempt (fun path -> if Sys.file_exists path then Sys.remove path; \"\")",
  entry "_recordCounts" "int -> int -> unit" "br_record_counts",
  entry "wallTimeMs" "unit -> float" "br_wall_time",
  entry "sleepMs" "int -> unit" "br_sleep",
  entry "randSetSeed" "int -> unit" "fun seed -> br_random := lazy (Random.State.make [| seed |])",
  entry "_randomBelow" "int -> int"
    "fun bound -> Random.State.full_int (Lazy.force !br_random) bound",

  entry "_beginCall" "bool -> bool" "fun _ -> not !br_has_started",
  entry "_keepValue" "'a -> unit" "ignore",
  entry "_noteStart" "unit -> unit" "fun () -> br_has_started := true",
  entry "_endCall" "unit -> unit" "ignore",

  entry "_newInts" "int -> 'a" "br_zeros Bigarray.int 0",
  entry "_loadInt" "'a -> int -> int" "fun (a : br_ints) i -> Bigarray.Array1.unsafe_get a i",
  entry "_replaceInt" "'a -> int -> int -> unit"
    "fun (a : br_ints) i x -> Bigarray.Array1.unsafe_set a i x",
  entry "_newFloats" "int -> 'a" "br_zeros Bigarray.float64 0.",
  entry "_loadFloat" "'a -> int -> float" "fun (a : br_floats) i -> Bigarray.Array1.unsafe_get a i",
  entry "_replaceFloat" "'a -> int -> float -> unit"
    "fun (a : br_floats) i x -> Bigarray.Array1.unsafe_set a i x"
]
