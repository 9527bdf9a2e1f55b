-- Each term of a sum is a Hakaru density.
include "common.mc"
include "string.mc"
include "./densities.hk"

recursive let total = lam i. lam sum.
  if eqi i 0 then sum
  else
    let x = mulf 1e-7 (int2float i) in
    total (subi i 1) (addf sum (logDensity x 1. (addf 1. x)))
end

mexpr
printLn (float2string (total (string2int (get argv 1)) 0.))
