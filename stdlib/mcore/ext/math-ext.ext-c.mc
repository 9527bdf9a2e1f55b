let entry = lam name. lam ident. lam sources.
  (name, {ident = ident, header = "<math.h>", sources = sources})

let mathExtMap = [
  entry "externalExp" "exp" [],
  entry "externalLog" "log" [],
  entry "externalSqrt" "sqrt" [],
  entry "externalPow" "pow" [],
  entry "externalSin" "sin" [],
  entry "externalCos" "cos" [],
  entry "externalAtan" "atan" [],
  entry "externalAtan2" "atan2" [],
  entry "externalLogGamma" "math_ext_log_gamma" ["math-ext.c"],
  entry "externalLogCombination" "math_ext_log_combination" ["math-ext.c"]
]
