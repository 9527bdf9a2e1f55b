let full = lam name. lam ident. lam header. lam ty. lam finaliser.
  (name, {ident = ident, header = header, ty = ty, finaliser = finaliser, sources = ["crossings.c"]})
let own = lam name. lam ident. full name ident "" "" ""

let crossingsMap = [
  full "largestInt" "INT_MAX" "<limits.h>" "" "",
  full "split" "frexp" "<math.h>" "double -> (double, int)" "",
  own "negate" "negate",
  full "upper" "toupper" "<ctype.h>" "int -> int" "",
  full "byteCount" "strlen" "<string.h>" "" "",
  full "twice" "twice" "" "bytes -> bytes" "free",
  own "scale" "scale",
  full "total" "total" "" "const int64_t * -> size_t -> long" "",
  full "counterNew" "counter_new" "" "" "counter_free",
  own "counterNext" "counter_next",
  own "liveCounters" "live_counters",
  own "integrate" "integrate",
  full "visit" "visit" "" "(int -> const char * -> double * -> int) -> (int, double)" ""
]
