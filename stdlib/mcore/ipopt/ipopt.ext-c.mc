-- Ipopt's headers moved from coin/ to coin-or/ in version 3.13.
let entry = lam name. lam ident. lam finaliser.
  let including = lam header. {
    ident = ident,
    finaliser = finaliser,
    header = header,
    libraries = ["ipopt"],
    sources = ["ipopt.c"],
    debian = "coinor-libipopt-dev"
  } in
  (name, [including "<coin/IpStdCInterface.h>", including "<coin-or/IpStdCInterface.h>"])

let ipoptMap = [
  entry "_ipoptOpen" "ipopt_open" "ipopt_close",
  entry "_ipoptSetText" "ipopt_set_text" "",
  entry "_ipoptSetFloat" "ipopt_set_float" "",
  entry "_ipoptSetInt" "ipopt_set_int" "",
  entry "_ipoptSolve" "ipopt_solve" ""
]
