-- An entry of a solver's binding map. Sundials 7 has a core library, which 6 lacks.
let sundialsEntry = lam solver. lam name. lam ident. lam finaliser.
  let linking = lam core. {
    ident = ident,
    finaliser = finaliser,
    header = foldl concat "<" [solver, "/", solver, ".h>"],
    libraries = cons (concat "sundials_" solver) core,
    sources = [concat solver ".c"],
    debian = "libsundials-dev"
  } in
  (name, [linking [], linking ["sundials_core"]])
