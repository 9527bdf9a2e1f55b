(* Converts between OCaml's own values and leaves. It works on all the values that lie at one place
   in some arrays at once: [pack] takes the sizes of those arrays, and [unpack] how many arrays and
   how many values there are. *)
type 'a br_form = {
  leaf_count : int;
  filler : 'a;
  pack : int array -> 'a array -> br_value list;
  unpack : int -> int -> br_value list -> 'a array;
}

let br_scalar_form filler to_column of_leaf : _ br_form =
  { leaf_count = 1; filler;
    pack = (fun shape all -> [ { shape; column = to_column all } ]);
    unpack = (fun _ count leaves -> Array.sub (of_leaf (List.hd leaves)) 0 count) }

let br_mapped_form (inner : _ br_form) inward outward : _ br_form =
  { leaf_count = inner.leaf_count; filler = outward inner.filler;
    pack = (fun shape all -> inner.pack shape (Array.map inward all));
    unpack = (fun depth count leaves -> Array.map outward (inner.unpack depth count leaves)) }

let br_bool_form = br_scalar_form false (fun all -> Bools all) br_bools_in

let br_float_form = br_scalar_form 0. (fun all -> Floats all) br_floats_in

let br_single_form = br_mapped_form br_float_form br_single Fun.id

let br_int64_form = br_scalar_form 0L (fun all -> Ints all) br_ints_in

let br_int_form name least most =
  let inward number =
    if number < least || number > most then
      Printf.ksprintf invalid_arg "%d does not fit in the type %s" number name;
    Int64.of_int number
  in
  let outward wide =
    let number = Int64.to_int wide in
    if Int64.of_int number <> wide || number < least then
      Printf.ksprintf failwith "the result %Ld does not fit in an int" wide;
    number
  in
  br_mapped_form br_int64_form inward outward

(* It ends a list of parts. *)
let br_no_form : unit br_form =
  { leaf_count = 0; filler = (); pack = (fun _ _ -> []);
    unpack = (fun _ count _ -> Array.make count ()) }

let br_unit_form : unit br_form =
  let pack shape _ = [ { shape = Array.append shape [| 0 |]; column = Bools [||] } ] in
  { br_no_form with leaf_count = 1; pack }

let br_leaves_after count leaves = List.filteri (fun at _ -> at >= count) leaves

let br_pair_form (first : _ br_form) (rest : _ br_form) : _ br_form =
  let pack shape all = first.pack shape (Array.map fst all) @ rest.pack shape (Array.map snd all) in
  let unpack depth count leaves =
    Array.map2 (fun a b -> (a, b)) (first.unpack depth count leaves)
      (rest.unpack depth count (br_leaves_after first.leaf_count leaves))
  in
  { leaf_count = first.leaf_count + rest.leaf_count; filler = (first.filler, rest.filler); pack;
    unpack }

let br_array_form (row : _ br_form) : _ br_form =
  let pack shape all =
    let length = if Array.length all = 0 then 0 else Array.length all.(0) in
    if Array.exists (fun one -> Array.length one <> length) all then
      invalid_arg "the rows of an array differ in size";
    row.pack (Array.append shape [| length |]) (Array.concat (Array.to_list all))
  in
  let unpack depth count (leaves : br_value list) =
    let length = (List.hd leaves).shape.(depth) in
    let flat = row.unpack (depth + 1) (count * length) leaves in
    if count = 1 then [| flat |] else Array.init count (fun at -> Array.sub flat (at * length) length)
  in
  { leaf_count = row.leaf_count; filler = [||]; pack; unpack }

(* Whether a value is of this variant, and a form for all values, which others fit too: they take the
   payload of the first that has one, so that the sizes agree. *)
let br_variant_form (payload : _ br_form) project inject : _ * _ br_form =
  let pack shape all =
    let default = Option.value (Array.find_map project all) ~default:payload.filler in
    payload.pack shape (Array.map (fun one -> Option.value (project one) ~default) all)
  in
  let unpack depth count leaves = Array.map inject (payload.unpack depth count leaves) in
  ( (fun one -> Option.is_some (project one)),
    { leaf_count = payload.leaf_count; filler = inject payload.filler; pack; unpack } )

let br_sum_form (variants : (_ * _ br_form) list) : _ br_form =
  let rec tag_of number one = function
    | (holds, _) :: rest when not (holds one) -> tag_of (Int64.succ number) one rest
    | _ -> number
  in
  let forms = List.map snd variants in
  let pack shape all =
    let tags = br_int64_form.pack shape (Array.map (fun one -> tag_of 0L one variants) all) in
    tags @ List.concat_map (fun form -> form.pack shape all) forms
  in
  let unpack depth count leaves =
    let take leaves form = (br_leaves_after form.leaf_count leaves, form.unpack depth count leaves) in
    let held = Array.of_list (snd (List.fold_left_map take (List.tl leaves) forms)) in
    Array.mapi (fun at tag -> held.(Int64.to_int tag).(at)) (br_int64_form.unpack depth count leaves)
  in
  { leaf_count = List.fold_left (fun count form -> count + form.leaf_count) 1 forms;
    filler = (List.hd forms).filler; pack; unpack }

let br_call_entry (params : _ br_form) (result : _ br_form) run arguments =
  br_survives_failures := true;
  let leaves = run (Array.of_list (params.pack [||] [| arguments |])) in
  (result.unpack 0 1 (Array.to_list leaves)).(0)
