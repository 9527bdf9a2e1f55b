-- Stopping the program with a message.

external print ! : String -> ()
external printError ! : String -> ()
external flushStdout ! : () -> ()
external flushStderr ! : () -> ()
external exit ! : all a. Int -> a
external _stopWith ! : all a. String -> a
external _digits : Int -> String
let _slowShowInt = lam n. _digits n

-- Goes around a call that stops the program, so that no register is saved for after it.
external _stopped ! : all a. () -> a

-- A row of the table: a file's name, a line and a column.
type Here = Int

let _slowJoin : all a. [[a]] -> [a] = lam parts. foldl concat [] parts

let _slowList : String -> String -> Int -> (Int -> String) -> String -> String =
  lam open. lam separator. lam count. lam item. lam close.
    let separated = lam i. if eqi i 0 then item i else _slowJoin [separator, item i] in
    _slowJoin [open, _slowJoin (_made false count separated), close]

-- A row of the table: a length, and then code points.
let _slowText : Int -> String = lam row.
  _made false (_table row) (lam i. int2char (_table (addi (addi row 1) i)))

let _slowStop : all a. [String] -> a = lam message.
  _stopWith (_slowJoin [_slowJoin message, "\n"])

let error : all a. String -> a = lam message. _slowStop ["ERROR: ", message]

let _slowFail : all a. Here -> [String] -> a = lam here. lam message.
  let number = lam at. _slowShowInt (_table (addi here at)) in
  _slowStop [_slowText (_table here), ":", number 1, ":", number 2, ": error: ", _slowJoin message]

let _slowNever : Here -> () = lam here.
  _slowFail here ["no case matches the value, or `never` is reached"]

let _never : all a. Here -> a = lam here. _stopped (_slowNever here)
