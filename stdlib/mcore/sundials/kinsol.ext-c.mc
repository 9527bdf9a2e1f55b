include "./entry.mc"

let entry = sundialsEntry "kinsol"

let kinsolMap = [
  entry "_kinsolOpen" "kinsol_open" "kinsol_close",
  entry "_kinsolSolve" "kinsol_solve" ""
]
