let br_seed = ref None

let br_draw_count = ref max_int

let br_usage channel parameters samples =
  let names = List.map (fun (name, _, _) -> " " ^ name) parameters in
  Printf.fprintf channel "Usage: %s%s%s\n" br_program_name
    (if samples then " [-n COUNT] [-s SEED]" else "")
    (String.concat "" names);
  List.iter (fun (_, declaration, _) -> Printf.fprintf channel "  %s\n" declaration) parameters;
  if samples then
    output_string channel
      "  -n COUNT  stop after this many draws (default: never)\n\
      \  -s SEED   fix the draws (default: a seed from the system)\n";
  if List.exists (fun (_, _, shape) -> shape.[0] = 'a') parameters then
    output_string channel
      "An array is a literal such as [1,2,3], or a file with an element on each line, \
       or - for stdin.\n"

let br_read_option argument text parse =
  let parse_unsigned digits = if digits.[0] = '-' then None else parse digits in
  match Option.bind (br_whole text) parse_unsigned with
  | Some value -> value
  | None ->
    br_expected { text; at = 0; argument; file = None; is_row = false } "a nat (0, 1, 2, ...)"

let br_set_option name text =
  if name = "-n" then br_draw_count := br_read_option name text int_of_string_opt
  else
    let parse digits = Int64.of_string_opt ("0u" ^ digits) in
    br_seed := Some (br_read_option name text parse)

(* Each parameter is a name, a declaration and a descriptor. *)
let br_read_command_line parameters samples =
  let is_option word =
    samples && List.exists (fun prefix -> String.starts_with ~prefix word) [ "-n"; "-s" ]
  in
  let rec arguments = function
    | [] -> []
    | "--" :: rest -> rest
    | ("--help" | "-h") :: _ -> br_usage stdout parameters samples; exit 0
    | word :: _ when samples && String.starts_with ~prefix:"--" word ->
      br_stop 2 br_program_name
        ("there is no option `" ^ word
       ^ "` here; for summaries, CSV and shards, make the sampler with `braidc build`")
    | (("-n" | "-s") as name) :: value :: rest when samples ->
      br_set_option name value;
      arguments rest
    | word :: rest when is_option word ->
      br_set_option (String.sub word 0 2) (String.sub word 2 (String.length word - 2));
      arguments rest
    | word :: rest -> word :: arguments rest
  in
  let given = arguments (List.tl (Array.to_list Sys.argv)) and wanted = List.length parameters in
  let refuse message =
    Printf.eprintf "%s: error: %s\n" br_program_name message;
    br_usage stderr parameters samples;
    exit 2
  in
  if List.length given <> wanted then
    refuse
      (Printf.sprintf "expected %d argument%s, found %d" wanted
         (if wanted = 1 then "" else "s")
         (List.length given));
  if List.length (List.filter (( = ) "-") given) > 1 then
    refuse "only one argument can come from stdin";
  let read text (_, declaration, shape) = br_read_argument text declaration shape in
  List.iter2 read given parameters

let br_run_seed () =
  match !br_seed with
  | Some seed -> seed
  | None -> Random.State.int64 (Random.State.make_self_init ()) Int64.max_int

(* Batches grow while they are quick, so the first lines come at once. *)
let br_batches draw least_size =
  let first = ref 0 and size = ref least_size in
  while !first < !br_draw_count do
    let count = min !size (!br_draw_count - !first) and started = Sys.time () in
    draw !first count;
    flush stdout;
    first := !first + count;
    if !br_draw_count = max_int && !br_rejections = !first && !first >= 100_000_000 then
      br_stop 1 br_program_name "the first 100000000 draws were all rejected; -n allows more";
    if Sys.time () -. started < 0.005 then size := 2 * !size
  done

(* Runs `main` and writes out what it printed. What the system refuses it is reported. *)
let br_guard_process main =
  Sys.set_signal Sys.sigpipe Sys.Signal_ignore;
  Sys.set_signal Sys.sigxfsz Sys.Signal_ignore;
  try main (); flush stdout with
  | Sys_error problem -> br_cannot_write problem
  | Stack_overflow -> br_stop 1 br_program_name "calls are nested too deeply for the stack"

let br_main parameters samples main =
  br_read_command_line parameters samples;
  br_guard_process main;
  if !br_rejections > 0 then
    Printf.eprintf "%s: %d of %d draws were rejected\n" br_program_name !br_rejections
      !br_draw_count
