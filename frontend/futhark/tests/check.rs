//! Programs that the checker must accept, and others that it must refuse at the right place.

use std::path::{Path, PathBuf};

use braidc_futhark::check;
use braidc_futhark::typed::{Form, Program, Size, Type};
use braidc_ir::interface::Primitive;
use braidc_source::{Disk, SourceFile, Sources};

struct Files;

const FILES: [(&str, &str); 4] = [
    ("lib/outer.fut", "import \"../lib/inner\" def twice x = one * 2 * x local def secret = 1"),
    ("lib/inner.fut", "def one = 1i32"),
    ("ping.fut", "import \"pong\""),
    ("pong.fut", "import \"ping\""),
];

impl Disk for Files {
    fn read(&mut self, path: &Path, sources: &mut Sources) -> Result<SourceFile, String> {
        let (name, text) = FILES.iter().find(|it| Path::new(it.0) == path).ok_or("no such file")?;
        Ok(sources.add(name, text))
    }

    fn canonical(&self, path: &Path) -> Option<PathBuf> {
        Some(path.to_owned())
    }
}

/// A refusal is the text that it points at, and the whole diagnostic.
fn outcome(text: &str) -> Result<Program, (String, String)> {
    let mut sources = Sources::default();
    let file = sources.add("main.fut", text);
    check(Path::new("main.fut"), &file, &mut sources, &mut Files, &[]).map_err(|errors| {
        (sources.text(errors[0].span()).to_owned(), sources.render(errors, false))
    })
}

#[track_caller]
fn accepts(text: &str) -> Program {
    outcome(text).unwrap_or_else(|(_, diagnostic)| panic!("{diagnostic}"))
}

#[track_caller]
fn refuses(text: &str, place: &str, cause: &str) {
    let Err((found, diagnostic)) = outcome(text) else { panic!("accepted") };
    assert!(found == place && diagnostic.contains(cause), "at `{found}`: {diagnostic}");
}

fn on_a_large_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(1 << 30).spawn(test).unwrap().join().unwrap();
}

#[test]
fn syntax() {
    accepts("def f (p: ((i32, i32), [2]i32)) = p.0.1 + p.1[0] `i32.max` 0x1F i32.+ 0rXIV - 'a'");
    accepts(
        "def f (a: *[]{x: f32}) = let a[0].x = 0x1.8p1 in map (.x) a |> map (2 *) |> map (/ 3)",
    );
    accepts("def (a: i32) +^ (b: i32) = #[trace(x)] assert (a > b) a - b  let c = 2 +^ 1");
    refuses("def f x = let y = x def g = 1", "def", "expected `in`");
    refuses("def f = 1..3", "", "`a..<b`");
    refuses("def r = {a = 1, a = 2}", "a", "appears twice");
}

#[test]
fn literals_get_their_types() {
    let program = accepts("def main = (1, 2.0, 3 + 4u8)");
    let Type::Record(fields) = &program.defs[program.entries[0].def].result else { panic!() };
    let primitive = |ty: &Type| if let Type::Primitive(it) = ty { *it } else { panic!() };
    let types: Vec<_> = fields.iter().map(|field| primitive(&field.1)).collect();
    assert_eq!(types, [Primitive::I32, Primitive::F64, Primitive::U8]);
    refuses("def x: i8 = 128", "128", "out of range");
}

#[test]
fn types() {
    accepts("def swap (a, b) = (b, a) def x = (swap (1, true), swap ([1], ()))");
    accepts("def fact (n: i32) : i32 = if n == 0 then 1 else n * fact (n - 1)");
    refuses("def f (x: i32) = if x then 1 else 2", "x", "expected `bool`, found `i32`");
    refuses("def f r = r.x", "r", "ambiguous");
    refuses("def f b = if b then (+ 1) else id", "(+ 1)", "is a function");
    refuses("def f 'a (x: a) = x == x", "x == x", "cannot be compared");
    refuses("def f = lenght [1]", "lenght", "did you mean `length`?");
    refuses("def f (x: #a bool | #b) = match x case #a true -> 1 case #b -> 2", "x", "`#a false`");
    refuses("def main x = x", "main", "polymorphic");
}

#[test]
fn sizes() {
    accepts("def f [n] [m] (a: [n][m]i32) : [m][n]i32 = transpose (unflatten (flatten a))");
    accepts(
        "def f (a: []i32) = let (b, c) = a |> filter (> 0) |> map (\\x -> (x, x)) |> unzip in zip b c",
    );
    accepts("def f [n] (a: [n]i32) : [n]i32 = loop a for i < 3 do map (+ 1) a");
    refuses("def f [n] (a: [n]i32) : [n]i32 = a[1:]", "a[1:]", "`n` and `n - 1`");
    refuses("def f (a: []i32) = map iota (indices a)", "iota", "not in scope");
    refuses(
        "def f [n] (a: [n]i32) = zip a (loop a for i < 3 do a ++ a)",
        "(loop a for i < 3 do a ++ a)",
        "do not match",
    );
    refuses("def f (a: []i32) = zip (filter (> 0) a) (rep 0)", "rep", "not been computed yet");
}

#[test]
fn an_instance_gives_sizes_that_no_argument_has() {
    let program = accepts("def main : [3]bool = rep true");
    let Form::Apply(function, _) = &program.defs[program.entries[0].def].body.form else {
        panic!()
    };
    let Form::Def(_, instance) = &function.form else { panic!() };
    assert!(matches!(instance.sizes[..], [Size::Constant(3)]));
}

#[test]
fn modules() {
    let counter = "module type counter = { type t  val zero: t  val next: t -> t }
        module ints = { type t = i32  def zero = 0i32  def next (x: t) = x + 1 }
        module twos (c: counter) = { def two = c.(next (next zero)) }";
    let with = |rest: &str| format!("{counter} {rest}");
    accepts(&with("module m = twos ints  def main = m.two + 1"));
    accepts(&with(
        "module use (f: (c: counter) -> { val two: c.t }) = f ints
         module m = use twos  def main = m.two + 1",
    ));
    let sealed = accepts(&with("module m = twos (ints: counter)  def main = m.two"));
    assert!(sealed.entries[0].result_is_abstract);
    assert!(matches!(sealed.defs[sealed.entries[0].def].result, Type::Primitive(Primitive::I32)));
    refuses(&with("module m: counter = ints  def x: i32 = m.zero"), "m.zero", "found `t`");
    refuses(&with("module m = twos { type t = i32 }"), "{ type t = i32 }", "lacks the name `zero`");
    refuses(&with("module unused (c: counter) = { def x: i32 = c.zero }"), "c.zero", "found `t`");
}

#[test]
fn imports() {
    accepts("import \"lib/outer\" module a = import \"/prelude/array\" def x = a.copy (twice 1)");
    refuses("import \"lib/outer\" def x = secret", "secret", "unknown name");
    refuses("import \"lib/outer\" def x = one", "one", "unknown name");
    refuses("import \"ping\"", "import \"ping\"", "cycle");
    refuses("import \"absent\"", "import \"absent\"", "no such file");
}

#[test]
fn consumption() {
    accepts("def f (a: *[]i64) = scatter a (indices a) (map (+ 1) a)");
    accepts("def f (a: *[]i32) = loop a for i < 3 do if i == 1 then a else a with [i] = 0");
    accepts("def f (a: *[]i32) = {old = a[0], new = a with [0] = 1}");
    refuses("def f (a: []i32) = a with [0] = 1", "a with [0] = 1", "has no `*`");
    refuses("def f (a: *[]i32) = let b = a[1:] let a[0] = 1 in b", "b", "may alias `a`");
    refuses("def f (a: *[]i32) = map (\\i -> a with [i] = 0) [1]", "a with [i] = 0", "outside");
    refuses("def f (a: []i32) : *[]i32 = a", "a", "declared unique");
}

#[test]
fn outdated_forms_are_given_their_new_spelling() {
    refuses("let f (a: []i32) = unsafe let x = a[0] in x", "unsafe", "`#[unsafe]`");
    refuses("let f (a: []i32) = unsafe a[0]", "unsafe", "`#[unsafe]`");
    refuses("let f (a: []f64) = r64 (length a)", "(length a)", "`f64.i64`");
    refuses("let f [n] (a: [n]f64) : i32 = n", "n", "`i32.i64`");
    refuses("let f [n] (a: [n]f64) = zip a (0...n-1)", "(0...n-1)", "`0..<n`");
    refuses("def f x = intrinsics.sqrt64 x", "intrinsics", "not supported yet");
}

#[test]
fn limits() {
    on_a_large_stack(|| {
        let nested = |depth| format!("def x = {}1{}", "(".repeat(depth), ")".repeat(depth));
        accepts(&nested(10_000));
        refuses(&nested(20_000), "(", "deeper than 10000");
        accepts(&format!("def main (x: i32) = {} in x", "let x = x + 1\n".repeat(100_000)));
        refuses(&format!("def x = {} true", "id ".repeat(99)), "id", "too large");
        let doubling = (1..60).map(|n| format!("module f{n} (p: {{}}) = f{0} (f{0} p) ", n - 1));
        let program = format!("module f0 (p: {{}}) = p {}", doubling.collect::<String>());
        assert!(outcome(&program).is_err_and(|error| error.1.contains("modules are expanded")));
    });
}
