include "ocaml/ast.mc"

let entry = lam name. lam ty. lam expr.
  (name, [{expr = expr, ty = ty, libraries = [], cLibraries = []}])

-- OCaml's own library has no log-gamma, but it links C's.
let lgamma = "let open struct
  external lgamma : float -> float = \"native_only\" \"lgamma\" [@@unboxed] [@@noalloc]
end in "

let mathExtMap = mapFromSeq cmpString [
  entry "externalExp" "float -> float" "Float.exp",
  entry "externalLog" "float -> float" "Float.log",
  entry "externalSqrt" "float -> float" "Float.sqrt",
  entry "externalPow" "float -> float -> float" "Float.pow",
  entry "externalSin" "float -> float" "Float.sin",
  entry "externalCos" "float -> float" "Float.cos",
  entry "externalAtan" "float -> float" "Float.atan",
  entry "externalAtan2" "float -> float -> float" "Float.atan2",
  entry "externalLogGamma" "float -> float" (concat lgamma "lgamma"),
  entry "externalLogCombination" "int -> int -> float" (concat lgamma
    "fun n k -> lgamma (float (n + 1)) -. lgamma (float (k + 1)) -. lgamma (float (n - k + 1))")
]
