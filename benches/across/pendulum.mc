-- Each step of a long loop is a Futhark function of scalars.
include "common.mc"
include "string.mc"
include "./kernels.fut"

recursive let run = lam steps. lam angle. lam speed.
  if eqi steps 0 then angle
  else match swing angle speed with (angle, speed) in run (subi steps 1) angle speed
end

mexpr
printLn (float2string (run (string2int (get argv 1)) 1. 0.))
