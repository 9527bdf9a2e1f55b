let entry = lam name. lam ident. lam ty. (name, {ident = ident, ty = ty, sources = ["array-ext.c"]})

let arrayExtMap = [
  entry "arrayCreateFloat" "array_ext_zeros" "int64_t -> br_any",
  entry "arrayLength" "br_length" "br_any -> int64_t",
  entry "arrayGet" "array_ext_get" "br_any -> int64_t -> br_any",
  entry "arraySet" "array_ext_set" "br_any -> int64_t -> br_any -> void",
  entry "cArray1CreateFloat" "array_ext_zeros" "int64_t -> br_any",
  entry "cArray1Dim" "br_length" "br_any -> int64_t",
  entry "cArray1Get" "array_ext_get" "br_any -> int64_t -> br_any",
  entry "cArray1Set" "array_ext_set" "br_any -> int64_t -> br_any -> void"
]
