-- Files, processes, time, randomness and symbols.

external _argumentCount ! : () -> Int
external _argument ! : Int -> String
external readLine ! : () -> String
external dprint ! : all a. a -> ()
external fileExists ! : String -> Bool
external command ! : String -> Int
external wallTimeMs ! : () -> Float
external sleepMs ! : Int -> ()
external randSetSeed ! : Int -> ()
external _randomBelow ! : Int -> Int

-- Each says whether it succeeded, and gives the contents or the problem.
external _readFile ! : String -> (Bool, String)
external _writeFile ! : String -> String -> (Bool, String)
external _deleteFile ! : String -> (Bool, String)

let argv = _made false (_argumentCount ()) (lam i. _argument i)

let _orFail : Here -> (Bool, String) -> String = lam here. lam outcome.
  match outcome with (true, contents) then contents else _slowFail here [outcome.1]

let readFile = lam here. lam path. _orFail here (_readFile path)
let writeFile = lam here. lam path. lam text. _orFail here (_writeFile path text); ()
let deleteFile = lam here. lam path. _orFail here (_deleteFile path); ()

let randIntU = lam here. lam low. lam high.
  if gti (subi high low) 0 then addi low (_randomBelow (subi high low))
  else _slowFail here ["cannot draw from ", _slowShowInt low, " up to ", _slowShowInt high]

type Symbol

let _symbolCount = ref 0

let gensym : () -> Symbol = lam.
  modref _symbolCount (addi (deref _symbolCount) 1);
  unsafeCoerce (deref _symbolCount)

let sym2hash : Symbol -> Int = lam symbol. unsafeCoerce symbol
let eqsym = lam a. lam b. eqi (sym2hash a) (sym2hash b)

-- These have no binding, so a program that needs one is told that it is not supported yet.
type BootParseTree
external bootParserParseMExprString : (Bool,) -> [String] -> String -> BootParseTree
external bootParserParseMLangString : String -> BootParseTree
external bootParserParseMLangFile : String -> BootParseTree
external bootParserParseMCoreFile
  : (Bool, Bool, [String], Bool, Bool, Bool) -> [String] -> String -> BootParseTree
external bootParserGetId : BootParseTree -> Int
external bootParserGetTerm : BootParseTree -> Int -> BootParseTree
external bootParserGetTop : BootParseTree -> Int -> BootParseTree
external bootParserGetDecl : BootParseTree -> Int -> BootParseTree
external bootParserGetType : BootParseTree -> Int -> BootParseTree
external bootParserGetConst : BootParseTree -> Int -> BootParseTree
external bootParserGetPat : BootParseTree -> Int -> BootParseTree
external bootParserGetInfo : BootParseTree -> Int -> BootParseTree
external bootParserGetString : BootParseTree -> Int -> String
external bootParserGetInt : BootParseTree -> Int -> Int
external bootParserGetFloat : BootParseTree -> Int -> Float
external bootParserGetListLength : BootParseTree -> Int -> Int
external readBytesAsString : Int -> (String, Int)
external pyimport : all a. String -> a
external pycall : all a. all b. all c. a -> String -> b -> c
external pycallkw : all a. all b. all c. all d. a -> String -> b -> c -> d
external pyconvert : all a. all b. a -> b
external pythonGetAttr : all a. all b. a -> String -> b
