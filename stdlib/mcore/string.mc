include "bool.mc"
include "char.mc"
include "option.mc"
include "seq.mc"

let emptyStr : String = ""

let eqString = lam a. lam b. eqSeq eqc a b
let neqString = lam a. lam b. not (eqString a b)
let eqStringSlice = lam a. lam b. lam from. lam count.
  if eqi (length a) count then eqString a (subsequence b from count) else false

-- The shorter comes first, whatever its characters.
let cmpString : String -> String -> Int = lam a. lam b. seqCmp cmpChar a b

-- These two are in dictionary order.
let ltString : String -> String -> Bool = lam a. lam b.
  let shared = _shorter a b in
  let i = _firstBelow shared (lam i. neqChar (get a i) (get b i)) in
  if lti i shared then ltChar (get a i) (get b i) else lti (length a) (length b)
let gtString : String -> String -> Bool = lam a. lam b. ltString b a

let strStartsWith : String -> String -> Bool = lam prefix. lam s. isPrefix eqc prefix s
let strEndsWith : String -> String -> Bool = lam suffix. lam s. isSuffix eqc suffix s
let strIndex = lam c. lam s. index (eqc c) s
let strLastIndex = lam c. lam s. lastIndex (eqc c) s

let str2upper = lam s. map char2upper s
let str2lower = lam s. map char2lower s
let escapeString = lam s. joinMap escapeChar s

let strJoin : String -> [String] -> String = lam separator. lam parts. seqJoin separator parts
let strSplit = lam separator. lam s. _splitOn eqc separator s
let strReplace : String -> String -> String -> String = lam old. lam new. lam s.
  subseqReplace eqc old new s

let strTrim = lam s.
  let isInk = lam c. not (isWhitespace c) in
  match (index isInk s, lastIndex isInk s) with (Some first, Some last) then
    subsequence s first (addi (subi last first) 1)
  else ""

let _digitsOf = lam s. match s with "-" ++ digits then digits else s

let stringIsInt : String -> Bool = lam s.
  let digits = _digitsOf s in
  and (not (null digits)) (forAll isDigit digits)

-- The empty string is 0. Anything else that is not an integer is an error.
let string2int = lam s.
  let digits = _digitsOf s in
  let addDigit = lam n. lam c.
    if isDigit c then addi (muli n 10) (cmpChar c '0')
    else error (join ["string2int: `", s, "` is not an integer"])
  in
  let size = foldl addDigit 0 digits in
  if eqi (length digits) (length s) then size else negi size

let digit2char = lam digit. int2char (addi (char2int '0') digit)

-- It works on the negative of the size, which the least integer has too.
let int2string = lam n.
  recursive let digits = lam done. lam rest.
    let done = cons (digit2char (negi (modi rest 10))) done in
    if gti rest -10 then done else digits done (divi rest 10)
  in
  if lti n 0 then cons '-' (digits "" n) else digits "" (negi n)

mexpr
let numbers = [0, 7, -10, 4611686018427387903, -4611686018427387904] in
let texts = ["0", "7", "-10", "4611686018427387903", "-4611686018427387904"] in
utest (map int2string numbers, map string2int texts) with (texts, numbers) in
utest map stringIsInt ["-12", "-", "", "1a"] with [true, false, false, false] in
utest map (strSplit ", ") ["a, b, ", "", "a,b"] with [["a", "b", ""], [""], ["a,b"]] in
utest (strJoin "-" ["a", "b"], strJoin "-" []) with ("a-b", "") in
utest map strTrim [" \ta b\n", "  "] with ["a b", ""] in
utest (ltString "abc" "b", ltString "a" "ab", gti (cmpString "abc" "b") 0)
with (true, true, true) in
utest (strIndex 'a' "bab", strLastIndex 'b' "bab") with (Some 1, Some 2) in
utest (strReplace "a" "xy" "bab", escapeString "a\"\n") with ("bxyb", "a\\\"\\n") in
utest (strStartsWith "ab" "abc", strEndsWith "ab" "abc", eqStringSlice "b" "abc" 1 1)
with (true, false, true) in
()
