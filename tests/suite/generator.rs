//! Writes random well-typed Hakaru programs that cannot fail.
//!
//! Numbers stay small, and floats are compared only with awkward constants, so that rounding
//! cannot change a branch.

use std::fmt;

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use Ty::{Array, Bool, Either, Function, Int, Maybe, Measure, Nat, Pair, Prob, Real};

#[derive(Clone, PartialEq)]
enum Ty {
    Nat,
    Int,
    Real,
    Prob,
    Bool,
    Array(Box<Ty>),
    Maybe(Box<Ty>),
    Measure(Box<Ty>),
    Pair(Box<Ty>, Box<Ty>),
    Either(Box<Ty>, Box<Ty>),
    Function(Box<Ty>, Box<Ty>),
}

impl fmt::Display for Ty {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Nat => write!(out, "nat"),
            Int => write!(out, "int"),
            Real => write!(out, "real"),
            Prob => write!(out, "prob"),
            Bool => write!(out, "bool"),
            Array(a) => write!(out, "array({a})"),
            Maybe(a) => write!(out, "maybe({a})"),
            Measure(a) => write!(out, "measure({a})"),
            Pair(a, b) => write!(out, "pair({a}, {b})"),
            Either(a, b) => write!(out, "either({a}, {b})"),
            Function(a, b) => write!(out, "({a} -> {b})"),
        }
    }
}

// In a form, `$n`, `$i`, `$r`, `$p` and `$b` are expressions of the scalar types, `$t` is one of the
// wanted type, and `$s` is a loop's count. `$u` has some other type, `%u`; `$U` is an array of
// those, and `$M` a measure. `$1` and `$2` have the types of the wanted type's parts. `?x` binds a
// name, which has the type of hole `x` from the next `:` or line on. `#0` is the form's first name,
// and `@` the innermost loop's index. `hole_type` has the other letters.

const ANY: &[&str] = &[
    "if $b: $t else: $t",
    "?u = $u\n$t",
    "?u = $u\n$t",
    "?U = $U\n?n = $n\nif size(#0) <= #1: $t else: (fn ?u %u: $t)(#0[#1])",
    "match $P:\n  (?u, ?n): $t",
    "match $E:\n  right(_): $t\n  left(?u): $t",
    "match $Y:\n  nothing(): $t\n  just(?u): $t",
    "$F($u)",
    "?t = $t\n?T = $T\nreduce(fn ?t %t: fn ?t %t: if $b: #2 else: #3, #0, #1)",
];

const NATS: &[&str] = &[
    "min($n + $n, 40)",
    "min($n * $n, 37)",
    "abs($i)",
    "size($U)",
    "floor($n / ($n + 1))",
    "min(choose($n, $n), 50)",
    "min(summate ?x from 0 to $s: $n, 200)",
    "min(summate ?n from $n to $s: $n, 200)",
    "min(summate ?x from 0 to size(z): if z[#0] == @: $n else: 0, 200)",
    "if @ < size(z): z[@] else: 1",
];

const INTS: &[&str] = &[
    "$n - $n",
    "max(min($i * $i, 30), -30)",
    "signum($i) + $i",
    "min(summate ?i from $i to $i: $i, 50)",
    "max(min($i, 3), -3) ^ min($n, 4)",
];

const REALS: &[&str] = &[
    "$r + $r",
    "$r - $i",
    "max(min($r * $r, 20), -20)",
    "$r / (1 + $r ^ 2)",
    "sin($r)",
    "atan($r)",
    "erf($r)",
    "tanh($r) ^ $n",
    "log(min($p, 1e9) + 1e-9)",
    "prob2real(min($p, 30))",
    "atan(summate ?x from 0 to $s: $r)",
    "atan(summate ?x from 0 to size(x): x[#0] * $r)",
    "atan(summate ?x from 0 to size(z): if z[#0] == @: x[#0] + $r else: 0)",
    "atan(summate ?x from 0 to size(z): if z[#0] == @ && $b: $r else: 0)",
    "product ?x from 0 to $s: cos($r)",
    "?R = array ?x of $s + 1: $r\natan(summate ?x from 0 to size(#0): #0[#2] * #0[0] + $r)",
    "if @ + 1 < size(x): x[@ + 1] - x[@] else: 0.5",
];

const PROBS: &[&str] = &[
    "$p + $p",
    "$p * $p",
    "$p / ($p + 0.1)",
    "exp($r)",
    "exp(900 * sin($r))",
    "sqrt($p)",
    "($p + 0.01) ** tanh($r)",
    "abs($r) + 0.01",
    "max($p, $p)",
    "gammaFunc(min($p, 30) + 0.1)",
    "summate ?x from 0 to $s: $p",
    "product ?x from 0 to $s: min($p, 1e30)",
    "summate ?x from 0 to size(z): if z[#0] == @: $p else: 0",
];

const BOOLS: &[&str] = &[
    "$n < $n",
    "$i == $i",
    "@ <= $n",
    "$r < 0.31830988",
    "$p > 1.2020569",
    "$b && $b",
    "$b || not($b)",
];

const ARRAYS: &[&str] = &["array ?x of $s: $1", "array ?x of $s: $1", "[$1, $1, $1]"];

const MEASURES: &[&str] = &[
    "return $1",
    "?u <~ $M\n$t",
    "?u <~ $M\n$t",
    "?u <~ $M\n?u <~ $M\n$t",
    "weight(min($p, 1e50), $t)",
    "weight(min($p, 1e50) + 1e-50, $t) <|> $t",
    "if $n == 3: reject else: $t",
    "_ <~ observe(normal($r, min($p, 9) + 1), $r)\n$t",
    "?H <~ chain ?n from $n of $s: $C\n$t",
];

fn distributions(outcome: &Ty) -> &'static [&'static str] {
    match outcome {
        Nat => &[
            "poisson(min($p, 15))",
            "categorical(array ?x of $s + 1: $p + 1e-400)",
            "categorical([1, 0, $p])",
        ],
        Real => &["normal($r, min($p, 5))", "uniform(-1, min($p, 5))", "lebesgue(0, 2)"],
        Prob => &[
            "gamma(min($p, 9) + 0.1, 2)",
            "beta(min($p, 9) + 0.3, 2)",
            "weibull(2, min($p, 9) + 1)",
        ],
        Array(_) => &["plate ?x of $s: $D"],
        _ => &["return $1"],
    }
}

pub struct Generator {
    random: StdRng,
    /// With whether it is a loop's index.
    scope: Vec<(String, Ty, bool)>,
    names: usize,
}

/// Appends text whose later lines are indented to where it starts, as Hakaru's layout needs.
fn append(text: &mut String, more: &str) {
    let column = text.len() - text.rfind('\n').map_or(0, |at| at + 1);
    *text += &more.replace('\n', &format!("\n{}", " ".repeat(column)));
}

impl Generator {
    pub fn new(number: u64) -> Generator {
        let parameters =
            [("n", Nat), ("r", Real), ("x", Array(Real.into())), ("z", Array(Nat.into()))];
        let scope = parameters.map(|(name, ty)| (name.to_owned(), ty, false)).to_vec();
        Generator { random: StdRng::seed_from_u64(number), scope, names: 0 }
    }

    pub fn arguments(&mut self) -> Vec<String> {
        let size = self.random.random_range(0..14);
        let x: Vec<f64> = (0..size).map(|_| self.random.random_range(-2.0..2.0)).collect();
        let z: Vec<u32> = (0..size).map(|_| self.random.random_range(0..6)).collect();
        let n = self.random.random_range(0..20);
        vec![n.to_string(), "0.77".to_owned(), format!("{x:?}"), format!("{z:?}").replace(' ', "")]
    }

    pub fn value_program(&mut self) -> String {
        let parts = [Real, Nat, Array(Real.into()), Array(Prob.into()), self.data_type(2)];
        let parts = parts.map(|ty| self.expression(&ty, 4));
        self.program(&parts)
    }

    pub fn sampler_program(&mut self) -> String {
        let outcome = Pair(Real.into(), self.data_type(1).into());
        let form = "?u <~ $M\n?r <~ $N\n?R <~ plate ?x of $s: $N\n$t";
        let measure = self.fill(form, &Measure(outcome.into()), 3);
        self.program(&[measure])
    }

    fn program(&self, parts: &[String]) -> String {
        let header: String =
            self.scope.iter().map(|(name, ty, _)| format!("fn {name} {ty}:\n")).collect();
        format!("{header}(\n{})", parts.join(",\n"))
    }

    fn data_type(&mut self, depth: u32) -> Ty {
        let kind = self.random.random_range(0..if depth == 0 { 7 } else { 12 });
        let mut part = || Box::new(self.data_type(depth - 1));
        match kind {
            0 | 1 => Real,
            2 | 3 => Prob,
            4 => Nat,
            5 => Int,
            6 => Bool,
            7 => Pair(part(), part()),
            8 => Either(part(), part()),
            9 => Maybe(part()),
            _ => Array(part()),
        }
    }

    fn pick(&mut self, forms: &[&'static str]) -> &'static str {
        forms.choose(&mut self.random).unwrap()
    }

    fn variable(&mut self, wanted: &Ty) -> Option<String> {
        let fitting: Vec<_> = self.scope.iter().filter(|(_, ty, _)| ty == wanted).collect();
        let recent = &fitting[fitting.len().saturating_sub(3)..];
        recent.choose(&mut self.random).map(|(name, ..)| name.clone())
    }

    fn expression(&mut self, ty: &Ty, depth: u32) -> String {
        let is_leaf = depth == 0 || self.random.random_bool(0.1);
        if is_leaf
            && self.random.random_bool(0.8)
            && let Some(name) = self.variable(ty)
        {
            return name;
        }
        let form = match ty {
            Nat if is_leaf => self.pick(&["0", "1", "2", "5", "@"]),
            Int if is_leaf => self.pick(&["-2", "+3", "@ - 4"]),
            Real if is_leaf => self.pick(&["-0.6", "1.25", "@ * 0.37"]),
            Prob if is_leaf => self.pick(&["0", "1", "0.4", "1e-320", "@ + 0.5", "exp(r)"]),
            Bool if is_leaf => self.pick(&["true", "@ < 3", "n > 9"]),
            Array(_) if is_leaf => self.pick(&["[]", "array ?x of 5: $1"]),
            Measure(outcome) if is_leaf || self.random.random_bool(0.4) => {
                self.pick(distributions(outcome))
            }
            _ if !is_leaf && self.random.random_bool(0.25) => self.pick(ANY),
            Nat => self.pick(NATS),
            Int => self.pick(INTS),
            Real => self.pick(REALS),
            Prob => self.pick(PROBS),
            Bool => self.pick(BOOLS),
            Array(_) => self.pick(ARRAYS),
            Measure(_) => self.pick(MEASURES),
            Pair(..) => "($1, $2)",
            Either(..) => self.pick(&["left($1)", "right($2)"]),
            Maybe(_) => self.pick(&["just($1)", "nothing"]),
            Function(..) => "fn ?1 %1: $2",
        };
        self.fill(form, ty, depth.saturating_sub(1))
    }

    fn fill(&mut self, form: &str, ty: &Ty, depth: u32) -> String {
        let other = self.data_type(depth.min(1));
        let (outer, mut names, mut pending) = (self.scope.len(), Vec::new(), Vec::new());
        let (mut text, mut rest, mut line_start) = ("((".to_owned(), form.chars(), outer);
        while let Some(next) = rest.next() {
            let mut hole = || rest.next().unwrap();
            match next {
                '$' => {
                    let filling = match hole() {
                        's' => self
                            .pick(&["n", "size(x)", "3", "9", "min(@, 7)"])
                            .replace('@', &self.index()),
                        code => self.expression(&hole_type(code, ty, &other), depth),
                    };
                    append(&mut text, &filling);
                }
                '%' => text += &hole_type(hole(), ty, &other).to_string(),
                '?' => {
                    self.names += 1;
                    let (name, code) = (format!("v{}", self.names), hole());
                    text += &name;
                    names.push(name.clone());
                    // What a line binds is in scope from the next line on.
                    let binds_line =
                        rest.as_str().starts_with(" =") || rest.as_str().starts_with(" <~");
                    pending.push(((name, hole_type(code, ty, &other), code == 'x'), binds_line));
                }
                '#' => text += &names[hole().to_digit(10).unwrap() as usize],
                '@' => text += &self.index(),
                ':' | '\n' => {
                    if next == '\n' {
                        // The binders inside a line end with it.
                        self.scope.truncate(line_start);
                    }
                    let ready =
                        pending.extract_if(.., |(_, binds_line)| *binds_line == (next == '\n'));
                    self.scope.extend(ready.map(|(local, _)| local));
                    if next == '\n' {
                        line_start = self.scope.len();
                    }
                    text += if next == ':' { ":" } else { "\n  " };
                }
                plain => text.push(plain),
            }
        }
        self.scope.truncate(outer);
        format!("{text}). {ty})")
    }

    fn index(&self) -> String {
        self.scope
            .iter()
            .rfind(|(.., is_index)| *is_index)
            .map_or("n".to_owned(), |(name, ..)| name.clone())
    }
}

fn hole_type(code: char, wanted: &Ty, other: &Ty) -> Ty {
    let boxed = || Box::new(other.clone());
    match (code, wanted) {
        ('n' | 'x', _) => Nat,
        ('i', _) => Int,
        ('r', _) => Real,
        ('p', _) => Prob,
        ('b', _) => Bool,
        ('t', _) => wanted.clone(),
        ('u', _) => other.clone(),
        ('R', _) => Array(Real.into()),
        ('N', _) => Measure(Real.into()),
        ('T', _) => Array(wanted.clone().into()),
        ('U', _) => Array(boxed()),
        ('M', _) => Measure(boxed()),
        ('Y', _) => Maybe(boxed()),
        ('P', _) => Pair(boxed(), Nat.into()),
        ('H', _) => Pair(Array(boxed()).into(), Nat.into()),
        ('C', _) => Measure(Pair(boxed(), Nat.into()).into()),
        ('E', _) => Either(boxed(), Real.into()),
        ('F', _) => Function(boxed(), wanted.clone().into()),
        ('D', Measure(array)) => Measure(hole_type('1', array, other).into()),
        ('1', Array(a) | Maybe(a) | Measure(a) | Pair(a, _) | Either(a, _) | Function(a, _))
        | ('2', Pair(_, a) | Either(_, a) | Function(_, a)) => (**a).clone(),
        _ => panic!("`{code}` is no hole of a form for `{wanted}`"),
    }
}
