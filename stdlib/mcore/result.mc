-- Computations that gather warnings and errors, used as `result.ok`, `result.bind` and so on.
-- Each warning and error has an identity, so one that arrives by two routes is reported once.
include "map.mc"
include "either.mc"
include "common.mc"

type Result w e a
con ResultOk : all w. all e. all a. {warnings : Map Symbol w, value : a} -> Result w e a
con ResultErr : all w. all e. all a. {warnings : Map Symbol w, errors : Map Symbol e} ->
  Result w e a

let _noNotes = lam. mapEmpty (lam a. lam b. subi (sym2hash a) (sym2hash b))
let _oneNote = lam note. mapInsert (gensym ()) note (_noNotes ())

let _warningsOf = lam r.
  match r with ResultOk {warnings = warnings} | ResultErr {warnings = warnings} in warnings
let _errorsOf = lam r. match r with ResultErr failed then failed.errors else _noNotes ()

let _ok = lam value. ResultOk {warnings = _noNotes (), value = value}

-- The value of `r`, with the warnings and errors of both.
let _withAnnotations = lam other. lam r.
  let warnings = mapUnion (_warningsOf other) (_warningsOf r) in
  match (other, r) with (ResultOk _, ResultOk {value = value}) then
    ResultOk {warnings = warnings, value = value}
  else ResultErr {warnings = warnings, errors = mapUnion (_errorsOf other) (_errorsOf r)}

let _failure = lam r. ResultErr {warnings = _warningsOf r, errors = _errorsOf r}

let _bind = lam r. lam f.
  match r with ResultOk {value = value} then _withAnnotations r (f value) else _failure r

let _map = lam f. lam r. _bind r (lam value. _ok (f value))

let _apply = lam function. lam r.
  match function with ResultOk {value = f} then _withAnnotations function (_map f r)
  else _withAnnotations r (_failure function)

-- `f` runs only if all its arguments are there.
let _map2 = lam f. lam a. lam b.
  _map (uncurry f) (_apply (_map (lam x. lam y. (x, y)) a) b)
let _pair = lam a. lam b. _map2 (lam x. lam y. (x, y)) a b
let _map3 = lam f. lam a. lam b. lam c. _map2 (uncurry f) (_pair a b) c
let _map4 = lam f. lam a. lam b. lam c. lam d. _map3 (uncurry f) (_pair a b) c d
let _map5 = lam f. lam a. lam b. lam c. lam d. lam e. _map4 (uncurry f) (_pair a b) c d e

let _mapAccumLM = lam f. lam first. lam s.
  match mapAccumL f first s with (acc, results) in (acc, foldl (_map2 snoc) (_ok []) results)

let _toOption = lam r. match r with ResultOk {value = value} then Some value else None ()

-- The first if it succeeds, and otherwise the second alone.
let _orElse = lam other. lam r. match r with ResultOk _ then r else other ()

let _bindParallel2 = lam both : (Result Unknown Unknown Unknown, Result Unknown Unknown Unknown).
  lam f.
  match both with (ResultOk a, ResultOk b) then
    match f a.value b.value with (first, second) in
    (_withAnnotations both.0 first, _withAnnotations both.1 second)
  else (_failure both.0, _failure both.1)

let result = {
  ok = _ok,
  err = lam problem. ResultErr {warnings = _noNotes (), errors = _oneNote problem},
  warn = lam warning. ResultOk {warnings = _oneNote warning, value = ()},
  consume = lam r.
    let outcome = optionMapOr (Left (mapValues (_errorsOf r))) (lam x. Right x) (_toOption r) in
    (mapValues (_warningsOf r), outcome),
  toOption = _toOption,
  map = _map,
  map2 = _map2,
  map3 = _map3,
  map4 = _map4,
  map5 = _map5,
  apply = _apply,
  withAnnotations = _withAnnotations,
  bind = _bind,
  bind2 = lam a. lam b. lam f. _bind (_map2 f a b) identity,
  bind3 = lam a. lam b. lam c. lam f. _bind (_map3 f a b c) identity,
  bind4 = lam a. lam b. lam c. lam d. lam f. _bind (_map4 f a b c d) identity,
  bind5 = lam a. lam b. lam c. lam d. lam e. lam f. _bind (_map5 f a b c d e) identity,
  bindParallel2 = _bindParallel2,
  mapM = lam f. lam s. (_mapAccumLM (lam. lam x. ((), f x)) () s).1,
  mapAccumLM = _mapAccumLM,
  foldlM = lam f. lam first. lam s.
    foldl (lam acc. lam x. _bind acc (lam acc. f acc x)) (_ok first) s,
  orElse = _orElse,
  or = lam a. lam b. _orElse (lam. b) a
}

mexpr
let checked = lam n.
  if lti n 0 then result.err n else result.withAnnotations (result.warn 'w') (result.ok n)
in
let one = checked 1 in
utest result.consume (result.map2 addi one one) with ("w", Right 2) in
utest result.consume (result.mapM checked [1, -2, 3, -4]) with ("ww", Left [-2, -4]) in
utest result.consume (result.bind (checked -1) (lam. checked -2)) with ("", Left [-1]) in
utest result.consume (result.bind3 one one one (lam a. lam b. lam c. checked (addi a (addi b c))))
with ("ww", Right 3) in
utest result.toOption (result.or (checked -1) one) with Some 1 in
()
