include "./entry.mc"

let entry = sundialsEntry "cvode"

let cvodeMap = [
  entry "_cvodeOpen" "cvode_open" "cvode_close",
  entry "_cvodeSolve" "cvode_solve" "",
  entry "_cvodeSetStopTime" "cvode_set_stop_time" ""
]
