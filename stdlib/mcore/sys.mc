-- Files and processes, through the shell. Paths are quoted. The words of a command are not, since
-- a command is shell text.
include "string.mc"

type ReturnCode = Int
type ExecResult = {stdout : String, stderr : String, returncode : ReturnCode}

let _quoted = lam text. join ["'", strReplace "'" "'\\''" text, "'"]
let _onPaths = lam program. lam paths.
  command (strJoin " " (concat [program, "--"] (map _quoted paths)))

let sysFileExists : String -> Bool = lam path. fileExists path
let sysCommandExists : String -> Bool = lam name. eqi (_onPaths "> /dev/null command -v" [name]) 0
let sysCopyFile = lam from. lam to. _onPaths "cp -f" [from, to]
let sysMoveFile = lam from. lam to. _onPaths "mv -f" [from, to]
let sysDeleteFile = lam path. _onPaths "rm -f" [path]
let sysDeleteDir = lam path. _onPaths "rm -rf" [path]
let sysChmodWriteAccessFile = lam path. _onPaths "chmod +w" [path]

let sysJoinPath = lam folder. lam name.
  if strEndsWith "/" folder then concat folder name else join [folder, "/", name]

-- Makes a new, empty file or folder that only its owner can use, and gives its path.
let sysTempMake = lam isFolder : Bool. lam prefix : String. lam.
  recursive let attempt = lam left.
    let time = float2string (wallTimeMs ()) in
    let path = join ["/tmp/", prefix, filter isDigit time, create 8 (lam. randAlphanum ())] in
    let maker = if isFolder then "mkdir " else "set -C; : > " in
    if eqi (command (join ["(umask 077; ", maker, _quoted path, ") 2> /dev/null"])) 0 then path
    else if eqi left 0 then error "sysTempMake: cannot write to /tmp"
    else attempt (subi left 1)
  in
  attempt 100

let sysTempDirMakePrefix : String -> () -> String = sysTempMake true
let sysTempFileMakePrefix : String -> () -> String = sysTempMake false
let sysTempDirMake : () -> String = sysTempDirMakePrefix "miking-tmp."
let sysTempFileMake : () -> String = sysTempFileMakePrefix "miking-tmp."
let sysTempDirName = lam folder. folder
let sysTempDirDelete = lam folder. lam. sysDeleteDir folder

-- The limit is in seconds, and the time that it gives is in milliseconds.
let sysRunCommandWithTimingTimeoutFileIO
  : Option Float -> [String] -> String -> String -> String -> String -> (Float, ReturnCode) =
  lam limit. lam words. lam input. lam output. lam errors. lam folder.
    let timeout =
      optionMapOr "" (lam seconds. join ["timeout ", float2string seconds, " "]) limit
    in
    let line = join [
      "(cd ", _quoted folder, " && ", timeout, "sh -c ", _quoted (strJoin " " words), ")",
      " < ", _quoted input, " > ", _quoted output, " 2> ", _quoted errors
    ] in
    let start = wallTimeMs () in
    let status = command line in
    (subf (wallTimeMs ()) start, status)

let sysRunCommandWithTimingTimeout
  : Option Float -> [String] -> String -> String -> (Float, ExecResult) =
  lam limit. lam words. lam input. lam folder.
    let scratch = sysTempDirMake () in
    let file = sysJoinPath scratch in
    writeFile (file "in") input;
    match sysRunCommandWithTimingTimeoutFileIO limit words (file "in") (file "out")
      (file "err") folder
    with (time, status) in
    let outcome =
      {stdout = readFile (file "out"), stderr = readFile (file "err"), returncode = status}
    in
    sysDeleteDir scratch;
    (time, outcome)

let sysRunCommandWithTimingFileIO = sysRunCommandWithTimingTimeoutFileIO (None ())
let sysRunCommandWithTiming = sysRunCommandWithTimingTimeout (None ())

let sysRunCommandFileIO : [String] -> String -> String -> String -> String -> ReturnCode =
  lam words. lam input. lam output. lam errors. lam folder.
    (sysRunCommandWithTimingFileIO words input output errors folder).1
let sysRunCommand : [String] -> String -> String -> ExecResult =
  lam words. lam input. lam folder. (sysRunCommandWithTiming words input folder).1

let _firstLine = lam words.
  match sysRunCommand words "" "." with {returncode = 0, stdout = line ++ "\n"} then Some line
  else None ()

let sysGetCwd : () -> String = lam. optionGetOr "." (_firstLine ["pwd"])
let sysGetEnv : String -> Option String = lam name. _firstLine ["printenv", "--", _quoted name]

-- Appends the file `from` to the file `to`.
let sysAppendFile : String -> String -> ReturnCode = lam file. lam text.
  let part = sysTempFileMake () in
  writeFile part text;
  let status = _onPaths (join [">> ", _quoted file, " cat"]) [part] in
  deleteFile part;
  status

mexpr
let folder = sysTempDirMake () in
let awkward = sysJoinPath folder "it's $HOME; *" in
writeFile awkward "text";
utest sysMoveFile awkward (sysJoinPath folder "b") with 0 in
utest sysRunCommand ["cat", "-", "b;", "echo oops >&2; exit 3"] "some " folder
with {stdout = "some text", stderr = "oops\n", returncode = 3} in
utest (sysDeleteDir folder, sysFileExists folder) with (0, false) in
utest (sysCommandExists "sh", sysCommandExists "no such", sysGetEnv "NO_SUCH")
with (true, false, None ()) in
()
