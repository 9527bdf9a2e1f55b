-- What surrounds each call of an entry point.

-- Takes whether calls must take turns, and says whether to compute the top-level values.
external _beginCall ! : Bool -> Bool
external _keepValue ! : all a. a -> ()
external _noteStart ! : () -> ()
external _endCall ! : () -> ()

let _begin = lam takesTurns. _beginCall takesTurns
let _keep = lam value. _keepValue value
let _started = lam. _noteStart ()
let _end = lam. _endCall ()

-- A tensor as the outside sees it.
let _tensorParts : all a. Tensor[a] -> {data : [a], shape : [Int]} = lam t.
  {data = _made false (_grid t).size (_read t), shape = tensorShape t}

let _tensorOfParts : all a. Here -> Int -> {data : [a], shape : [Int]} -> Tensor[a] =
  lam here. lam kind. lam parts.
    if eqi (_slowCountOf here parts.shape) (length parts.data) then
      let t = _slowNew here kind parts.shape in
      iteri (_write t) parts.data;
      t
    else
      let count = _slowShowInt (length parts.data) in
      _slowFail here [count, " elements do not fill a tensor of shape ", _slowShowIndex parts.shape]
