include "ocaml/ast.mc"

let entry = lam name. lam ty. lam expr.
  (name, [{expr = expr, ty = ty, libraries = [], cLibraries = []}])

let fileExtMap = mapFromSeq cmpString [
  entry "fileExists" "string -> bool" "Sys.file_exists",
  entry "deleteFile" "string -> unit" "fun path -> if Sys.file_exists path then Sys.remove path",
  entry "fileSize" "string -> int" "fun path ->
    match open_in_bin path with
    | exception Sys_error _ -> 0
    | file -> Fun.protect ~finally:(fun () -> close_in file) (fun () -> in_channel_length file)",
  entry "writeOpen" "string -> out_channel * bool"
    "fun path -> match open_out_bin path with file -> (file, true) | exception Sys_error _ -> (stderr, false)",
  entry "writeString" "out_channel -> string -> unit" "output_string",
  entry "writeFlush" "out_channel -> unit" "flush",
  entry "writeClose" "out_channel -> unit" "close_out",
  entry "readOpen" "string -> in_channel * bool"
    "fun path -> match open_in_bin path with file -> (file, true) | exception Sys_error _ -> (stdin, false)",
  entry "readLine" "in_channel -> string * bool"
    "fun file -> match input_line file with line -> (line, false) | exception End_of_file -> (\"\", true)",
  entry "readString" "in_channel -> string" "br_read_all",
  entry "readClose" "in_channel -> unit" "close_in",
  entry "stdin" "in_channel" "stdin",
  entry "stdout" "out_channel" "stdout",
  entry "stderr" "out_channel" "stderr"
]
