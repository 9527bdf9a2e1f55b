include "ocaml/ast.mc"

let entry = lam name. lam ty. lam expr.
  (name, [{expr = expr, ty = ty, libraries = [], cLibraries = []}])

let arrayExtMap = mapFromSeq cmpString [
  entry "arrayCreateFloat" "int -> 'a" "fun size -> Array.make size 0.",
  entry "arrayLength" "'a -> int" "Array.length",
  entry "arrayGet" "'a -> int -> 'b" "Array.get",
  entry "arraySet" "'a -> int -> 'b -> unit" "Array.set",
  entry "cArray1CreateFloat" "int -> 'a"
    "fun size -> Bigarray.(Array1.init float64 c_layout size (fun _ -> 0.))",
  entry "cArray1Dim" "'a -> int" "Bigarray.Array1.dim",
  entry "cArray1Get" "'a -> int -> 'b" "Bigarray.Array1.get",
  entry "cArray1Set" "'a -> int -> 'b -> unit" "Bigarray.Array1.set"
]
