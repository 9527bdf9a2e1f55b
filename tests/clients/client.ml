let fails_with words call =
  match call () with
  | _ -> false
  | exception (Failure text | Invalid_argument text) ->
    List.exists (String.equal words) (String.split_on_char ' ' text)

let () =
  let open Shapes in
  assert (scaled 10. [| [| 1.; 2. |]; [| 3.; 4. |] |] = [| [| 10.; 20. |]; [| 30.; 40. |] |]);
  assert (fails_with "differ" (fun () -> scaled 1. [| [| 1. |]; [||] |]));
  assert (extremes [| 4; -9; 2 |] = (-9, 4));
  assert (fails_with "bounds" (fun () -> at [| 1 |] 1L));
  assert (fails_with "i32" (fun () -> at [| 1 lsl 31 |] 0L));
  assert (add (start 2L) [| 1.5; 2.5 |] = { count = 1; totals = [| 1.5; 2.5 |] });
  let line = diagonal 2L in
  assert (line = [| { x = 0.; y = 0. }; { x = 1.; y = -1. } |]);
  assert (reach (Path line) = 1. && reach Dot = 0.);
  assert (grown [| Dot; Circle (line.(1), 0.5); Path line |]
          = [| Dot; Circle (line.(1), 1.); Path line |]);
  let bytes = [| 7; 255 |] in
  assert (zeroed' bytes = [| 0; 255 |] && bytes.(0) = 7);
  assert (reach (Circle (corner 2., 1.)) = 3. && corner_ 2. = 4.);
  nothing ()

let () =
  let values, weights = Model.spread 5. 1 1000 in
  assert (Float.abs ((Model.total values /. 1000.) -. 5.) < 0.4);
  assert (Float.abs (weights.(9) -. log 0.5) < 1e-12 && Model.main () = 3.5);
  print_endline "done"
