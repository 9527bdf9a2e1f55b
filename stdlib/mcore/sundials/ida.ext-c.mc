include "./entry.mc"

let entry = sundialsEntry "ida"

let idaMap = [
  entry "_idaOpen" "ida_open" "ida_close",
  entry "_idaRestart" "ida_restart" "",
  entry "_idaRun" "ida_run" "",
  entry "_idaSetStopTime" "ida_set_stop_time" ""
]
