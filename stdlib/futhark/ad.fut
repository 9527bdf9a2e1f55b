-- | Automatic differentiation. These have their types, but using one is not supported yet.

-- | `f x`, and the Jacobian at `x` times the tangent `x'`.
#[intrinsic(unsupported)]
def jvp2 'a 'b (f: a -> b) (x: a) (x': a) : (b, b) = ???

-- | `f x`, and the adjoint `y'` times the Jacobian at `x`.
#[intrinsic(unsupported)]
def vjp2 'a 'b (f: a -> b) (x: a) (y': b) : (b, a) = ???

-- | `jvp2` for several tangents.
#[intrinsic(unsupported)]
def jmp2 'a 'b [n] (f: a -> b) (x: a) (x': [n]a) : (b, [n]b) = ???

-- | `vjp2` for several adjoints.
#[intrinsic(unsupported)]
def mjp2 'a 'b [n] (f: a -> b) (x: a) (y': [n]b) : (b, [n]a) = ???

-- | The derivative alone, of `jvp2`.
#[intrinsic(unsupported)]
def jvp 'a 'b (f: a -> b) (x: a) (x': a) : b = ???

-- | The derivative alone, of `vjp2`.
#[intrinsic(unsupported)]
def vjp 'a 'b (f: a -> b) (x: a) (y': b) : a = ???

-- | The derivatives alone, of `jmp2`.
#[intrinsic(unsupported)]
def jmp 'a 'b [n] (f: a -> b) (x: a) (x': [n]a) : [n]b = ???

-- | The derivatives alone, of `mjp2`.
#[intrinsic(unsupported)]
def mjp 'a 'b [n] (f: a -> b) (x: a) (y': [n]b) : [n]a = ???

-- | `f x`, with `f'` as its reverse derivative.
#[intrinsic(unsupported)]
def with_vjp 'a 'b (f: a -> b) (f': (res: b) -> (b_adj: b) -> a) (x: a) : b = ???

-- | `with_vjp` where `f` also saves a value for `f'`.
#[intrinsic(unsupported)]
def with_vjp_tape 'a 'b 'c (f: a -> (c, b)) (f': (c, b) -> a) (x: a) : b = ???
