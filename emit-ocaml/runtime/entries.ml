type br_entry_options = {
  mutable entry_name : string;
  mutable times_path : string option;
  (* Zero for a single run, with no warm-up. *)
  mutable runs : int;
  mutable writes_binary : bool;
  mutable writes_nothing : bool;
}

let br_entries_usage channel entries =
  Printf.fprintf channel
    "Usage: %s [OPTIONS] < ARGUMENTS\n\
     Reads an entry point's arguments, as text or in binary, and prints its results.\n\
    \  -e, --entry-point NAME       run this entry point (default: main)\n\
    \  -b, --binary-output          print the results in binary\n\
    \  -n, --no-print-result        do not print the results\n\
    \  -r, --runs COUNT             run this many times, after one warm-up\n\
    \  -t, --write-runtime-to FILE  write the microseconds of each run, one on a line\n\
     Without effect: -D, -L, -P, --param, --tuning, --cache-file, --print-params, --num-threads.\n\
     Entry points:\n"
    br_program_name;
  let show (name, params, results, _) =
    Printf.fprintf channel "  %s : (%s) -> (%s)\n" name params results
  in
  List.iter show entries

let br_refuse_option entries problem word =
  Printf.eprintf "%s: error: %s `%s`\n" br_program_name problem word;
  br_entries_usage stderr entries;
  exit 2

(* Switches may share a word, and a value may be joined to its option, as with getopt. *)
let br_read_entry_options entries : br_entry_options =
  let options =
    { entry_name = "main"; times_path = None; runs = 0; writes_binary = false;
      writes_nothing = false }
  in
  let refuse problem word = br_refuse_option entries problem word in
  let count what least text =
    match int_of_string_opt text with
    | Some count when count >= least -> count
    | _ -> refuse ("expected " ^ what ^ ", found") text
  in
  let with_value = function
    | "-e" | "--entry-point" -> Some (fun name -> options.entry_name <- name)
    | "-r" | "--runs" -> Some (fun text -> options.runs <- count "a positive number of runs" 1 text)
    | "-t" | "--write-runtime-to" -> Some (fun path -> options.times_path <- Some path)
    | "--num-threads" -> Some (fun text -> ignore (count "a number of threads" min_int text))
    | "--param" | "--tuning" | "--cache-file" -> Some ignore
    | _ -> None
  in
  let switch = function
    | "-b" | "--binary-output" -> options.writes_binary <- true
    | "-n" | "--no-print-result" -> options.writes_nothing <- true
    | "-h" | "--help" -> br_entries_usage stdout entries; exit 0
    (* There are no tuning parameters to list. *)
    | "--print-params" -> exit 0
    | "-D" | "--debugging" | "-L" | "--log" | "-P" | "--profile" -> ()
    | word -> refuse "there is no option" word
  in
  let rec read = function
    | [] | [ "--" ] -> options
    | word :: _ when String.length word < 2 || word.[0] <> '-' ->
      refuse "arguments are read from stdin, but found" word
    | word :: rest -> (
      let is_long = word.[1] = '-' in
      let name = if is_long then List.hd (String.split_on_char '=' word) else String.sub word 0 2 in
      let joined = br_drop (String.length name) word in
      match (with_value name, rest) with
      | Some set, _ when joined <> "" -> set (br_drop (Bool.to_int is_long) joined); read rest
      | Some set, value :: rest -> set value; read rest
      | Some _, [] -> refuse "a value must follow" word
      | None, _ when is_long || joined = "" -> switch word; read rest
      | None, _ -> switch name; read (("-" ^ joined) :: rest))
  in
  read (List.tl (Array.to_list Sys.argv))

let br_find_entry entries wanted =
  match List.find_opt (fun (name, _, _, _) -> name = wanted) entries with
  | None -> br_refuse_option entries "there is no entry point" wanted
  | Some (_, params, results, _) when String.contains (params ^ results) '?' ->
    br_fail br_program_name
      "the entry point `%s` cannot be run from the command line: only scalars and arrays of them \
       can be %s"
      wanted
      (if String.contains params '?' then "read" else "printed")
  | Some entry -> entry

external br_isatty : (int32[@unboxed]) -> (int32[@unboxed]) = "native_only" "isatty" [@@noalloc]

let br_read_entry_arguments params =
  let is_typed = br_isatty 0l <> 0l in
  if is_typed && params = "" then [||]
  else begin
    if is_typed then Printf.eprintf "Type the arguments (%s), and then Ctrl-D.\n%!" params;
    match br_read_all stdin with
    | contents -> br_read_values (br_value_types params) contents
    | exception Sys_error problem -> br_fail "<stdin>" "cannot read the input: %s" problem
  end

(* Gives the results of the last run. *)
let br_time_runs options run =
  let times = Buffer.create 64 in
  let write_times path =
    try ignore (br_write_file path (Buffer.contents times))
    with Sys_error problem -> br_fail br_program_name "cannot write %s" problem
  in
  let rec repeat count =
    let start = br_wall_time () in
    let results = run () in
    Printf.bprintf times "%.0f\n" (Float.max 0. ((br_wall_time () -. start) *. 1e3));
    if count > 1 then repeat (count - 1) else results
  in
  (* A path that cannot be written is refused before the work is done. *)
  Option.iter write_times options.times_path;
  if options.runs > 0 then ignore (run ());
  let results = repeat options.runs in
  Option.iter write_times options.times_path;
  results

(* The whole program. An entry point is a name, its parameters' and its results' types, and a
   function that must not change its arguments. The type `?` has no outside form. *)
let br_run_entries entries =
  let options = br_read_entry_options entries in
  let _, params, results, run = br_find_entry entries options.entry_name in
  let write ty value =
    (if options.writes_binary then br_write_binary_value else br_write_text_value) ty value;
    print_char '\n'
  in
  br_guard_process (fun () ->
    let arguments = br_read_entry_arguments params in
    let values = br_time_runs options (fun () -> run arguments) in
    if not options.writes_nothing then Array.iter2 write (br_value_types results) values)
