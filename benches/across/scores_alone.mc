-- scores.mc in MCore alone.
include "common.mc"
include "string.mc"
include "math.mc"

let logDensity = lam x. lam centre. lam width.
  let z = divf (subf x centre) width in
  subf (divf (negf (mulf z z)) 2.) (log width)

recursive let total = lam i. lam sum.
  if eqi i 0 then sum
  else
    let x = mulf 1e-7 (int2float i) in
    total (subi i 1) (addf sum (logDensity x 1. (addf 1. x)))
end

mexpr
printLn (float2string (total (string2int (get argv 1)) 0.))
