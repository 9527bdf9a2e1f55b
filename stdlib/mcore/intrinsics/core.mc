-- What the embedded library needs of the compiler. No ordinary name can clash with these.

-- A stable merge sort, back and forth between two arrays.
let #var"core.sort" : all a. (a -> a -> Int) -> [a] -> [a] = lam cmp. lam s.
  let count = length s in
  let within = lam i. if lti i count then i else count in
  recursive let pass = lam source. lam target. lam width.
    if geqi width count then source
    else
      let move = lam from. lam limit. lam at.
        _times (_minus limit from) (lam i. _update target (_plus at i) (_load source (_plus from i)))
      in
      let mergeRun = lam number.
        let start = _product number (_plus width width) in
        let middle = within (_plus start width) in
        let limit = within (_plus middle width) in
        recursive let merge = lam i. lam j. lam at.
          if (if lti i middle then lti j limit else false) then
            let taken = if leqi (cmp (_load source i) (_load source j)) 0 then 1 else 0 in
            _update target at (_load source (_plus j (_product taken (_minus i j))));
            merge (_plus i taken) (_plus j (_minus 1 taken)) (_plus at 1)
          else if lti i middle then move i middle at
          else move j limit at
        in
        merge start middle start
      in
      _times (_plus 1 (_quotient (_minus count 1) (_plus width width))) mergeRun;
      pass target source (_plus width width)
  in
  let sorted = pass (_toElements s) (_allocate count) 1 in
  Flat {length = count, list = isList s, start = 0, store = sorted}

-- Functions of the core library, for `ext/dist-ext.mc`.

external #var"core.plain_unit" : Int -> Float
external #var"core.plain_normal" : Int -> Float -> Float -> Float
external #var"core.plain_log_of_gamma" : Int -> Float -> Float
external #var"core.plain_poisson" : Int -> Float -> Int
external #var"core.normal_log_density" : Float -> Float -> Float -> Float
external #var"core.gamma_log_density" : Float -> Float -> Float -> Float
external #var"core.beta_log_density" : Float -> Float -> Float -> Float
external #var"core.poisson_log_density" : Int -> Float -> Float
