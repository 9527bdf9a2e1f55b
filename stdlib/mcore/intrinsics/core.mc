-- Functions of the core library, for `ext/dist-ext.mc`. No ordinary name can clash with these.

external #var"core.plain_unit" : Int -> Float
external #var"core.plain_normal" : Int -> Float -> Float -> Float
external #var"core.plain_log_of_gamma" : Int -> Float -> Float
external #var"core.plain_poisson" : Int -> Float -> Int
external #var"core.normal_log_density" : Float -> Float -> Float -> Float
external #var"core.gamma_log_density" : Float -> Float -> Float -> Float
external #var"core.beta_log_density" : Float -> Float -> Float -> Float
external #var"core.poisson_log_density" : Int -> Float -> Float
