-- The 5%, 50% and 95% quantiles of counts that are below the limit.
def band [n] (limit: i64) (counts: [n]i64) =
  let at_most = scan (+) 0 (hist (+) 0 limit counts (replicate n 1))
  let quantile share = i64.sum (map (\k -> i64.bool (f64.i64 k < share * f64.i64 n)) at_most)
  in {low = quantile 0.05, median = quantile 0.5, high = quantile 0.95}

-- From the counts of many simulated epidemics, each day's band.
entry bands [runs] [days] (counts: [runs][days]i64) =
  map (band (1 + i64.maximum (flatten counts))) (transpose counts)
