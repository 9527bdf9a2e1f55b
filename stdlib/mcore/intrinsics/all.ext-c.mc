-- The intrinsics that the C runtime provides. It is read for every program, so it includes nothing,
-- and is a plain sequence of entries. One without `!` in its declaration is safe on any thread.

let full = lam threadSafe. lam finaliser. lam name. lam ident. lam ty.
  (name, {ident = ident, ty = ty, finaliser = finaliser, threadSafe = threadSafe})
let entry = full false ""
let safe = full true ""

let intrinsicsMap = [
  entry "slli" "br_shift_left" "",
  entry "srli" "br_shift_bits_right" "",
  entry "srai" "br_shift_right" "",
  entry "floorfi" "br_floor_to_int" "",
  entry "ceilfi" "br_ceil_to_int" "",
  entry "roundfi" "br_round_to_int" "",
  entry "float2string" "br_show_real" "double -> br_any",
  entry "_digits" "br_show_int" "int64_t -> br_any",
  entry "_parseFloat" "br_parse_real" "bytes -> (bool, double)",
  safe "_noteOn" "br_note_on" "br_any -> br_any",

  entry "print" "br_print" "bytes -> void",
  entry "flushStdout" "br_flush_stdout" "",
  entry "printError" "br_print_error" "bytes -> void",
  entry "flushStderr" "br_flush_stderr" "",
  entry "dprint" "br_dump" "br_any -> void",
  full false "free" "readLine" "br_read_line" "void -> bytes",
  entry "exit" "br_exit" "int64_t -> noreturn",
  safe "_stopWith" "br_stop_with" "br_any -> noreturn",
  entry "_argumentCount" "br_count_arguments" "",
  entry "_argument" "br_argument" "",
  entry "command" "br_run_command" "",
  entry "fileExists" "br_file_exists" "",
  entry "_readFile" "br_read_file" "const char * -> (bool, br_any)",
  entry "_writeFile" "br_write_file" "const char * -> bytes -> (bool, br_any)",
  entry "_deleteFile" "br_delete_file" "const char * -> (bool, br_any)",
  entry "_recordCounts" "br_record_counts" "",
  entry "wallTimeMs" "br_wall_time" "",
  entry "sleepMs" "br_sleep" "",
  entry "randSetSeed" "br_seed_random" "",
  entry "_randomBelow" "br_random_below" "",

  entry "_beginCall" "br_begin_call" "bool -> bool",
  entry "_keepValue" "br_keep_value" "br_any -> void",
  entry "_noteStart" "br_note_start" "",
  entry "_endCall" "br_end_call" "",

  safe "_newInts" "br_new_storage" "int64_t -> br_any",
  safe "_loadInt" "br_load_int" "br_any -> int64_t -> int64_t",
  entry "_replaceInt" "br_store_int" "br_any -> int64_t -> int64_t -> void",
  safe "_newFloats" "br_new_storage" "int64_t -> br_any",
  safe "_loadFloat" "br_load_real" "br_any -> int64_t -> double",
  entry "_replaceFloat" "br_store_real" "br_any -> int64_t -> double -> void"
]
