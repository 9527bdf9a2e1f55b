-- The vocabulary of binding maps. A type is simply its OCaml text, so a map may write either
-- `tyarrow_ tyfloat_ tyfloat_` or "float -> float".
include "map.mc"
include "string.mc"

lang Ast
  type Type = String
end
lang OCamlTypeAst = Ast end
lang OCamlAst = Ast end

let tyint_ = "int"
let tyfloat_ = "float"
let tybool_ = "bool"
let tychar_ = "int"
let otystring_ = "string"
let otyunit_ = "unit"
let tyunit_ = otyunit_

-- Values of these types cross as they are.
let otyopaque_ = "_"
let tyunknown_ = otyopaque_
let otyparam_ = lam name : String. otyopaque_
let tyvar_ = otyparam_
let otyvarext_ = lam name : String. lam arguments : [String].
  let holes =
    if null arguments then "" else join ["(", strJoin ", " (map (lam. "_") arguments), ") "]
  in
  join ["<", holes, name, ">"]

let otylist_ = lam element. join ["(", element, ") list"]
let otyarray_ = lam element. join ["(", element, ") array"]

let otytuple_ = lam parts. if null parts then otyunit_ else join ["(", strJoin " * " parts, ")"]
let tytuple_ = otytuple_

let otylabel_ = lam label. lam parameter. join [label, ":", parameter]
let tyarrow_ = lam parameter. lam result. join ["(", parameter, " -> ", result, ")"]
let tyarrows_ = lam types. foldr1 tyarrow_ types

-- `label` is OCaml's name for a field, and `asLabel` is MCore's.
let otyrecordext_ = lam name. lam fields : [{label : String, asLabel : String, ty : String}].
  let name = if strStartsWith "<" name then name else otyvarext_ name [] in
  let fields = map (lam field. join [field.label, " = ", field.asLabel, " : ", field.ty]) fields in
  join ["{", name, " ", strJoin "; " fields, "}"]

let _bigarray = lam element. lam kind. lam module_.
  join ["(", element, ", Bigarray.", kind, ", Bigarray.c_layout) Bigarray.", module_, ".t"]
let _ofRank = lam rank. concat "Array" (int2string rank)

let otygenarrayclayoutint_ = _bigarray "int" "int_elt" "Genarray"
let otygenarrayclayoutfloat_ = _bigarray "float" "float64_elt" "Genarray"
let otybaarrayclayoutint_ = lam rank. _bigarray "int" "int_elt" (_ofRank rank)
let otybaarrayclayoutfloat_ = lam rank. _bigarray "float" "float64_elt" (_ofRank rank)
