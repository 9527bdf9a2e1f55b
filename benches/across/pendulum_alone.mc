-- pendulum.mc in MCore alone.
include "common.mc"
include "string.mc"

let swing = lam angle. lam speed.
  let pull = subf angle (divf (mulf (mulf angle angle) angle) 6.) in
  let faster = subf speed (mulf 0.001 pull) in
  (addf angle (mulf 0.001 faster), faster)

recursive let run = lam steps. lam angle. lam speed.
  if eqi steps 0 then angle
  else match swing angle speed with (angle, speed) in run (subi steps 1) angle speed
end

mexpr
printLn (float2string (run (string2int (get argv 1)) 1. 0.))
