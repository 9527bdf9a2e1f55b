-- | Between arrays of tuples and tuples of arrays.

-- | Joins two arrays, position by position.
#[intrinsic(zip)]
def zip [n] 'a 'b (as: [n]a) (bs: [n]b) : *[n](a, b) = ???

-- | The same as `zip`.
#[intrinsic(zip)]
def zip2 [n] 'a 'b (as: [n]a) (bs: [n]b) : *[n](a, b) = ???

-- | Joins three arrays, position by position.
#[intrinsic(zip)]
def zip3 [n] 'a 'b 'c (as: [n]a) (bs: [n]b) (cs: [n]c) : *[n](a, b, c) = ???

-- | Joins four arrays, position by position.
#[intrinsic(zip)]
def zip4 [n] 'a 'b 'c 'd (as: [n]a) (bs: [n]b) (cs: [n]c) (ds: [n]d) : *[n](a, b, c, d) = ???

-- | Joins five arrays, position by position.
#[intrinsic(zip)]
def zip5 [n] 'a 'b 'c 'd 'e (as: [n]a) (bs: [n]b) (cs: [n]c) (ds: [n]d) (es: [n]e) : *[n](a, b, c, d, e) = ???

-- | Undoes `zip`.
#[intrinsic(unzip)]
def unzip [n] 'a 'b (xs: [n](a, b)) : ([n]a, [n]b) = ???

-- | Undoes `zip2`.
#[intrinsic(unzip)]
def unzip2 [n] 'a 'b (xs: [n](a, b)) : ([n]a, [n]b) = ???

-- | Undoes `zip3`.
#[intrinsic(unzip)]
def unzip3 [n] 'a 'b 'c (xs: [n](a, b, c)) : ([n]a, [n]b, [n]c) = ???

-- | Undoes `zip4`.
#[intrinsic(unzip)]
def unzip4 [n] 'a 'b 'c 'd (xs: [n](a, b, c, d)) : ([n]a, [n]b, [n]c, [n]d) = ???

-- | Undoes `zip5`.
#[intrinsic(unzip)]
def unzip5 [n] 'a 'b 'c 'd 'e (xs: [n](a, b, c, d, e)) : ([n]a, [n]b, [n]c, [n]d, [n]e) = ???
