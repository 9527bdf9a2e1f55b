include "map.mc"
include "ocaml/ast.mc"

let zarith = lam expr. lam ty. [{expr = expr, ty = ty, libraries = ["zarith"], cLibraries = []}]

let factorialMap = mapFromSeq cmpString [
  ("bigOfInt", zarith "Z.of_int" "int -> Z.t"),
  ("bigMul", zarith "Z.mul" "Z.t -> Z.t -> Z.t"),
  ("bigToString", zarith "Z.to_string" "Z.t -> string")
]
