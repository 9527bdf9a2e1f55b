-- The operations on numbers and sequences that can fail.

let _slowDivisionByZero : Here -> Int -> () = lam here. lam dividend.
  _slowFail here ["division of ", _slowShowInt dividend, " by zero"]

let divi = lam here. lam a. lam b.
  if eqi b 0 then _stopped (_slowDivisionByZero here a) 
  else if eqi b -1 then negi a
  else _quotient a b

let modi = lam here. lam a. lam b.
  if eqi b 0 then _stopped (_slowDivisionByZero here a) else _minus a (_product (_quotient a b) b)

let _slowOutOfBounds : Here -> Int -> Int -> () = lam here. lam index. lam size.
  _slowFail here
    ["index ", _slowShowInt index, " is out of bounds for a sequence of length ", _slowShowInt size]

let _outOfBounds : all a. Here -> Int -> Int -> a = lam here. lam index. lam size.
  _stopped (_slowOutOfBounds here index size)

let _slowNegative : Here -> Int -> () = lam here. lam count.
  _slowFail here ["a length cannot be ", _slowShowInt count]

let create : all a. Here -> Int -> (Int -> a) -> [a] = lam here. lam count. lam element.
  if lti count 0 then _stopped (_slowNegative here count) else _made false count element

let createRope : all a. Here -> Int -> (Int -> a) -> [a] = lam here. lam count. lam element.
  create here count element

let createList : all a. Here -> Int -> (Int -> a) -> [a] = lam here. lam count. lam element.
  if lti count 0 then _stopped (_slowNegative here count) else _made true count element

let get : all a. Here -> [a] -> Int -> a = lam here. lam s. lam i.
  if _isIndex i (length s) then _element s i else _outOfBounds here i (length s)

let set : all a. Here -> [a] -> Int -> a -> [a] = lam here. lam s. lam i. lam x.
  if _isIndex i (length s) then
    let s = _claim s in
    let s = if _isSole s then s else _slowCopied s in
    _update (_asView s).store (_plus (_asView s).start i) x;
    s
  else _outOfBounds here i (length s)

let head : all a. Here -> [a] -> a = lam here. lam s. get here s 0

let tail : all a. Here -> [a] -> [a] = lam here. lam s.
  if null s then _outOfBounds here 0 0 else _drop s 1

let splitAt : all a. Here -> [a] -> Int -> ([a], [a]) = lam here. lam s. lam i.
  if _isIndex i (addi (length s) 1) then (_slice s 0 i, _drop s i)
  else _outOfBounds here i (length s)

-- A count that reaches past the end is cut short, and so is a start.
let subsequence : all a. Here -> [a] -> Int -> Int -> [a] = lam here. lam s. lam from. lam count.
  if lti from 0 then _outOfBounds here from (length s)
  else
    let from = if lti from (length s) then from else length s in
    let most = subi (length s) from in
    _slice s from (if lti count 0 then 0 else if lti count most then count else most)

external _parseFloat : String -> (Bool, Float)

let stringIsFloat = lam text. (_parseFloat text).0

let string2float = lam here. lam text.
  match _parseFloat text with (true, value) then value
  else _slowFail here ["`", text, "` is not a float"]
