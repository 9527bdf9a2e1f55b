-- Running utests. Values are compared and shown by descriptions of their types, which are rows of
-- the table. A row starts with its kind:
--
--   0 Int, 1 Float, 2 Bool, 3 Char
--   4 sequence, 5 tensor    the element's type
--   6 tuple, 7 record       the number of fields, and then each one's label and type
--   8 variant               its constructors, and then its arguments
--   9 parameter             its number among the arguments of the variant around it
--   10 anything else
--
-- Each constructor is its name, its payload's type, and 1 if its block holds that record's fields.
-- A utest is its file, its first and last line and column, two types, and the text after `using`.

-- What the parameters stand for: where the arguments are listed, and what those may mention.
type Arguments
con Closed : () -> Arguments
con Listed : (Int, Arguments) -> Arguments

type Value

let _entry = lam row. lam at. _table (addi row at)
external _fieldOf : Value -> Int -> Value
let _constructorOf = lam ty. lam value. addi (_entry ty 1) (muli 3 (constructorTag value))

let _payloadOf = lam constructor. lam value.
  if eqi (_entry constructor 2) 1 then value
  else if _isImmediate value then _packedPayload value
  else _fieldOf value (if eqi (_tag value) 240 then 1 else 0)

recursive
  let _slowEqual : Int -> Arguments -> Value -> Value -> Bool = lam ty. lam arguments. lam a. lam b.
    let elementsAgree = _slowEqual (_entry ty 1) arguments in
    switch _table ty
    case 0 | 2 | 3 then eqi (unsafeCoerce a) (unsafeCoerce b)
    case 1 then eqf (unsafeCoerce a) (unsafeCoerce b)
    case 4 then _pairwise elementsAgree (unsafeCoerce a) (unsafeCoerce b)
    case 5 then tensorEq elementsAgree (unsafeCoerce a) (unsafeCoerce b)
    case 6 | 7 then
      _holdsForAll (_entry ty 1) (lam i.
        _slowEqual (_entry ty (addi 3 (muli 2 i))) arguments (_fieldOf a i) (_fieldOf b i))
    case 8 then
      let constructor = _constructorOf ty a in
      if eqi constructor (_constructorOf ty b) then
        _slowEqual (_entry constructor 1) (Listed (addi ty 2, arguments))
          (_payloadOf constructor a) (_payloadOf constructor b)
      else false
    case 9 then
      match arguments with Listed (first, outer) in
      _slowEqual (_entry first (_entry ty 1)) outer a b
    case _ then error "a utest cannot compare functions or abstract values without `using`"
    end
end

let _showChar = lam c.
  switch c
  case '\n' then "'\\n'"
  case '\t' then "'\\t'"
  case '\r' then "'\\r'"
  case '\\' | '\'' then ['\'', '\\', c, '\'']
  case _ then ['\'', c, '\'']
  end

recursive
  let _slowShow : Int -> Arguments -> Value -> String = lam ty. lam arguments. lam value.
    let showElement = _slowShow (_entry ty 1) arguments in
    let field = lam i. _slowShow (_entry ty (addi 3 (muli 2 i))) arguments (_fieldOf value i) in
    let labelled = lam i. _slowJoin [_slowText (_entry ty (addi 2 (muli 2 i))), " = ", field i] in
    let element = lam i. showElement (_slowElement (unsafeCoerce value) i) in
    switch _table ty
    case 0 then _slowShowInt (unsafeCoerce value)
    case 1 then float2string (unsafeCoerce value)
    case 2 then if unsafeCoerce value then "true" else "false"
    case 3 then _showChar (unsafeCoerce value)
    case 4 then _slowList "[" "," (length (unsafeCoerce value)) element "]"
    case 5 then tensor2string showElement (unsafeCoerce value)
    case 6 then if eqi (_entry ty 1) 0 then "{}" else _slowList "(" ", " (_entry ty 1) field ")"
    case 7 then _slowList "{" ", " (_entry ty 1) labelled "}"
    case 8 then
      let constructor = _constructorOf ty value in
      let inner = Listed (addi ty 2, arguments) in
      let payload = _slowShow (_entry constructor 1) inner (_payloadOf constructor value) in
      _slowJoin [_slowText (_table constructor), " ", payload]
    case 9 then
      match arguments with Listed (first, outer) in
      _slowShow (_entry first (_entry ty 1)) outer value
    case _ then "?"
    end
end

-- For `braidc test`, which cannot tell a pass from a full stop that the program prints.
external _recordCounts ! : Int -> Int -> ()

let _passes = ref 0
let _failures = ref 0

let _slowUtestEqual = lam test. lam a. lam b. _slowEqual (_entry test 5) (Closed ()) a b

-- `explain` gives the text of a failure from the two values.
let _slowUtestElse : Int -> Bool -> Value -> Value -> (Value -> Value -> String) -> () =
  lam test. lam passed. lam a. lam b. lam explain.
    let count = if passed then _passes else _failures in
    modref count (addi (deref count) 1);
    _recordCounts (deref _passes) (deref _failures);
    if passed then print "."
    else
      let place = lam at.
        _slowJoin [_slowShowInt (_entry test at), ":", _slowShowInt (_entry test (addi at 1))]
      in
      let using_ = _slowText (_entry test 7) in
      print (_slowJoin [
        "\n ** Unit test FAILED: <", _slowText (_table test), " ", place 1, "-", place 3, "> **\n",
        explain a b, "\n", if null using_ then "" else "    Using: ", using_, "\n"
      ])

let _slowUtest = lam test. lam passed. lam a. lam b.
  _slowUtestElse test passed a b (lam a. lam b.
    let show = lam at. _slowShow (_entry test at) (Closed ()) in
    _slowJoin ["    LHS: ", show 5 a, "\n    RHS: ", show 6 b])

let _slowUtestFinish = lam.
  if eqi (deref _failures) 0 then ()
  else
    print (_slowJoin [
      "ERROR! ", _slowShowInt (deref _passes), " successful tests and ", _slowShowInt
        (deref _failures),
      " failed tests.\n"
    ]);
    exit 1
