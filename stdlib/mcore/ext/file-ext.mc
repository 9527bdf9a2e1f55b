-- Files as channels. Some names here hide the intrinsics of the same names.
include "option.mc"

type WriteChannel
type ReadChannel

external fileExists ! : String -> Bool
external deleteFile ! : String -> ()
external fileSize ! : String -> Int
external writeOpen ! : String -> (WriteChannel, Bool)
external writeString ! : WriteChannel -> String -> ()
external writeFlush ! : WriteChannel -> ()
external writeClose ! : WriteChannel -> ()
external readOpen ! : String -> (ReadChannel, Bool)
external readLine ! : ReadChannel -> (String, Bool)
external readString ! : ReadChannel -> String
external readClose ! : ReadChannel -> ()
external stdin ! : ReadChannel
external stdout ! : WriteChannel
external stderr ! : WriteChannel

let deleteFile = lam path. deleteFile path
let writeString = lam channel. lam text. writeString channel text

let writeOpen : String -> Option WriteChannel = lam path.
  match writeOpen path with (channel, true) then Some channel else None ()

let readOpen : String -> Option ReadChannel = lam path.
  match readOpen path with (channel, true) then Some channel else None ()

-- Without its newline, or `None` at the end of the file.
let readLine : ReadChannel -> Option String = lam channel.
  match readLine channel with (line, false) then Some line else None ()

mexpr
let path = "file-ext-utest.txt" in
match writeOpen path with Some out in
writeString out "blå\nbär";
writeClose out;
match readOpen path with Some input in
utest (fileSize path, readLine input, readString input, readLine input)
with (9, Some "blå", "bär", None ()) in
readClose input;
deleteFile path;
utest (fileExists path, optionIsNone (readOpen path)) with (false, true) in
()
