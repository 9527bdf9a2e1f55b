//! Epoch: its messages, programs of several files, its limits, and its values against a model.

use std::collections::BTreeSet;
use std::fmt::Write;

use itertools::{Itertools, iproduct};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::support::{C, Flags, Folder, Outcome, ROOT, Run, TARGETS};

fn braidc(command: &str, program: &str, flags: Flags) -> Outcome {
    let folder = Folder::new();
    folder.write("main.epoch", program);
    folder.braidc(&[command, "main.epoch"]).args(flags).outcome()
}

const OPERATE: &str = r#"structure Numeric : integer alpha, integer beta
structure Textual : string alpha, string beta
type Anything : Numeric | Textual
operate : Numeric n -> integer gamma = n.alpha + n.beta
operate : Textual t -> string gamma = n.alpha ; n.beta
entrypoint : {
  Anything a = Numeric(40, 2)
  Anything b = Textual("Hello ", "World")
  print(operate(a))
  print(operate(b))
}"#;

#[test]
fn a_parameter_of_another_overload_gets_a_suggestion() {
    let refused = braidc("check", OPERATE, C);
    refused.assert_fails(1, "main.epoch:5:39");
    refused.assert_fails(1, "did you mean `t`?");
    let mended = OPERATE.replace("n.alpha ; n.beta", "t.alpha ; t.beta");
    for target in TARGETS {
        assert_eq!(braidc("run", &mended, target).success(), "42\nHello World\n");
    }
}

const SHAPES: [&str; 4] = ["Sphere", "Box", "Cylinder", "PolygonMesh"];

/// Tries every pair in turn. An overload prints the pair that it is for.
fn collisions(has_overload: impl Fn(&str, &str) -> bool) -> String {
    let mut program = format!("type Geometry : {}\n", SHAPES.join(" | "));
    program.extend(SHAPES.map(|shape| format!("structure {shape} : real size\n")));
    for (a, b) in iproduct!(SHAPES, SHAPES).filter(|(a, b)| has_overload(a, b)) {
        let body = format!("print(\"{a} {b}\") collision = a.size < b.size");
        writeln!(program, "collide : {a} a, {b} b -> boolean collision = false {{ {body} }}")
            .unwrap();
    }
    let all = SHAPES.map(|shape| format!("{shape}(1.0)")).join(", ");
    program
        + &format!(
            "entrypoint : {{ Geometry[4] all = {all} integer n = 0
               while(n < 16) {{ collide(all[n / 4], all[n & 3]) ++n }} }}"
        )
}

#[test]
fn dispatch_reaches_all_sixteen_pairs() {
    let wanted = iproduct!(SHAPES, SHAPES).map(|(a, b)| format!("{a} {b}\n")).join("");
    for target in TARGETS {
        let outcome = braidc("run", &collisions(|_, _| true), target);
        assert_eq!(outcome.stderr, "");
        assert_eq!(outcome.success(), wanted);
    }
}

#[test]
fn missing_pairs_are_listed_and_stop_the_program() {
    let written = [("Sphere", "Sphere"), ("Sphere", "Box"), ("Cylinder", "Box")];
    let program = collisions(|a, b| written.contains(&(a, b)));
    let checked = braidc("check", &program, C);
    checked.assert_fails(0, "warning: no overload of `collide` takes 13 of the combinations");
    for (a, b) in iproduct!(SHAPES, SHAPES) {
        let is_listed = checked.stderr.contains(&format!("collide({a}, {b})"));
        assert_eq!(is_listed, !written.contains(&(a, b)), "{a} {b}");
    }
    for target in TARGETS {
        let outcome = braidc("run", &program, target);
        outcome
            .assert_fails(1, ":10:32: error: no overload of `collide` takes (Sphere, Cylinder)\n");
        assert_eq!(outcome.stdout, "Sphere Sphere\nSphere Box\n");
    }
}

#[test]
fn faulty_programs_are_refused_at_their_fault() {
    let declarations = "structure P : integer x, real y type S : P | nothing type Metres : integer
        bump : integer ref n { ++n } reset : S ref s { s = nothing } same<type T> : T a -> a + a
        both : integer a -> 1 both : integer a -> true";
    let statements = [
        ("bump(1)", "a literal cannot be passed as `integer ref`"),
        ("P p = 1, 2.0 reset(p)", "`P` cannot be passed as `S ref`"),
        ("S s = nothing print(s.x)", "to look inside a sum"),
        ("S s = nothing P p = 1, 2.0 p = s", "expected `P`, and found `S`"),
        ("integer n = 1 Metres m = n", "convert it with `cast(Metres, ...)`"),
        ("integer16 n = 40000", "too large for `integer16`"),
        ("P p = 1", "there is `P(integer, real)`"),
        ("integer[3] a = 1, 2", "takes 3 values, and has 2"),
        ("print(both(1))", "this call could give `integer` or `boolean`"),
        ("same(1)", "as in `same<integer>`"),
        ("same<boolean>(true)", "in this instance, `T` is `boolean`"),
        ("print(1 < 2 && 2 < 3)", "put each side in brackets"),
        ("print(1 <= 2)", "write `!(a > b)`"),
        ("print(1);", "nothing ends a statement"),
        ("return(1)", "takes no value"),
        ("{ integer n = 1 } print(n)", "the block that declares `n` has ended"),
        ("prnit(1)", "did you mean `print`?"),
        ("P(1, 2.0).x = 2", "only a variable"),
        ("print(\"open)", "this string never ends"),
    ];
    for (statement, complaint) in statements {
        let program = format!("{declarations} entrypoint : {{ {statement} }}");
        braidc("check", &program, C).assert_fails(1, complaint);
    }
    let programs = [
        ("structure A : B b structure B : A a", "`A` holds itself"),
        ("type A : B | real type B : A | string", "is a case of itself"),
        ("alias A = B alias B = A", "is an alias of itself"),
        ("structure A : integer[2000000000][2000000000] all", "too large"),
        ("f : integer n -> f(n)", "depends on itself"),
        ("global { integer a = f() } f : -> integer n = a", "depends on `a` itself"),
        ("f : integer a { } f : integer b { }", "declared twice"),
        ("f : [nativ]", "did you mean `native`?"),
        ("f : [constructor]", "named after its type"),
        ("f : { }", "no `entrypoint`"),
        ("entrypoint : [external(\"Absent.dll\", \"f\")]", "there is no `Absent.c`"),
        ("entrypoint : [external(\"c\", \"a b\")]", "not the name of a C function"),
        ("entrypoint : [external(\"c\", \"absent_from_libc\")]", "nothing defines the symbol"),
        (
            "f : (g : real) [external(\"c\", \"f\")] h : real x entrypoint : { f(h) }",
            "not supported yet",
        ),
        ("entrypoint : { print(widenfromptr(1, 2)) }", "not supported yet"),
    ];
    for (program, complaint) in programs {
        braidc("build", program, C).assert_fails(1, complaint);
    }
}

#[test]
fn failures_name_their_place_and_values() {
    let faults = [
        ("print(7 / zero)", "7 is divided by zero"),
        ("integer[2] a = 0 a[zero - 1] = 1", "the index -1 is outside an array of 2 elements"),
        ("print(subchar(\"ab\", zero + 3))", "the index 3 is outside a string of length 2"),
        ("print(substring(\"ab\", zero + 3))", "the start 3 is outside a string of length 2"),
        ("buffer b = 7 plotpixel(b, 1, 0)", "the bytes from 4 up to 8 are outside a buffer of 7"),
        ("buffer b = zero - 1", "a buffer cannot have -1 bytes"),
        ("print(cast(integer16, 32768.0))", "32768 does not fit in `integer16`"),
        ("print(cmdlineget(2))", "there is no argument 2 among 2"),
        ("assert(zero > 0)", "Assertion failure"),
        ("fault(zero - 5)", "no overload of `fault` takes (-5)"),
    ];
    let overloads = faults.iter().zip(0..).map(|((code, _), at)| {
        format!("fault : {at} {{ integer zero = cmdlinegetcount() - 2 {code} }}\n")
    });
    let folder = Folder::new();
    let entry = "entrypoint : { fault(cast(integer, cmdlineget(1))) }";
    folder.write("main.epoch", overloads.collect::<String>() + entry);
    for target in TARGETS {
        folder.braidc(&["build", "main.epoch"]).args(target).outcome().success();
        for (at, (_, complaint)) in faults.iter().enumerate() {
            let outcome = folder.main(&[&at.to_string()]).outcome();
            outcome.assert_fails(1, &format!("main.epoch:{}:", at + 1));
            outcome.assert_fails(1, complaint);
        }
    }
}

#[test]
fn several_files_are_one_program() {
    let folder = Folder::new();
    folder
        .write("main.epoch", "\u{feff}entrypoint :\r\n{\r\n\tprint(order(\"a\", name)) // é\r\n}");
    folder.write(
        "parts/b & c.epoch",
        "global { string name = \"b\" }
         order : string a, string b -> integer sign = 0 [external(\"Kernel32.dll\", \"lstrcmpA\")]",
    );
    folder.write(
        "windows/Kernel32.c",
        "static int lstrcmpA(const char *a, const char *b) { return (*a > *b) - (*a < *b); }",
    );
    folder.write(
        "old.eprj",
        "[source]\r\nmain.epoch\r\nparts\\b & c.epoch\r\n\r\n[options]\r\nuse-console",
    );
    folder.write(
        "new.eprj",
        r#"<Project><!-- <EpochCompile Include="gone.epoch"/> -->
             <EpochCompile Include="parts\b &amp; c.epoch"/><EpochCompile Include='main.epoch'/>
           </Project>"#,
    );
    let both = ["main.epoch", "parts/b & c.epoch"];
    let run = |command: &str, files: &[&str]| {
        folder.braidc(&[command, "-I", "windows"]).args(files).outcome()
    };
    for files in [&both[..], &["old.eprj"], &["new.eprj", "main.epoch", "--target=ocaml"]] {
        assert_eq!(run("run", files).success(), "-1\n");
    }
    run("check", &both).success();
    assert!(run("emit", &both).success().contains("lstrcmpA"));
    assert!(run("externals", &["old.eprj"]).success().contains("int32_t lstrcmpA(const char *"));
    run("check", &both[..1]).assert_fails(1, "there is no variable or function `order`");
    run("run", &["main.epoch", "3"]).assert_fails(2, "arguments follow `--`");
    run("build", &[both[0], both[1], "-o", both[1]]).assert_fails(2, "b & c.epoch");

    folder.write(
        "windows/Kernel32.c",
        "static int lstrcmpA(const char *a, const char *b) { return 5; }",
    );
    assert_eq!(run("run", &both).success(), "5\n");
}

#[test]
fn deep_programs_are_refused_by_name() {
    let nested = |before: &str, inner: &str, after: &str| {
        before.repeat(20_000) + inner + &after.repeat(20_000)
    };
    let bodies = [
        format!("print({})", nested("(", "1", ")")),
        nested("f(", "1", ")"),
        nested("if(true) {", "", "}"),
        nested("a = ", "1", ""),
        nested("", "a", ".b") + " = 1",
        nested("T<", "T", ">") + " a = 1",
        nested("", "T", "[1]") + " a = 1",
    ];
    for body in bodies {
        braidc("check", &format!("entrypoint : {{ {body} }}"), C).assert_fails(1, "nesting");
    }
    let pair = "structure Two<type T> : T a, T b";
    let endless = [
        "f<type T> : { f<Two<T>>() } entrypoint : { f<real>() }",
        "structure More<type T> : More<Two<T>> ref a, More<T[2]> ref b f : More<real> m",
    ];
    for program in endless {
        braidc("check", &format!("{pair} {program}"), C).assert_fails(1, "ever larger types");
    }
}

#[test]
fn long_flat_programs_are_not_nesting() {
    let sum = format!("print(0{})", " + 1".repeat(50_000));
    let steps = format!("integer n = 0 {} print(n)", "++n ".repeat(50_000));
    let arms = (0..200).map(|k| format!("if(n == {k}) {{ r = {} }} else", k * k)).join("");
    let returns = (0..200)
        .map(|k| format!("integer v{k} = r + {k} if(n == {k}) {{ return() }} r = v{k}\n"))
        .join("");
    let doubled = (0..24).map(|k| format!("structure D{} : D{k} a, D{k} b\n", k + 1)).join("");
    let program = format!(
        "square : integer n -> integer r = 0 {{ {arms} {{ r = -1 }} }}
         triangle : integer n -> integer r = 0 {{ {returns} r += v0 + v199 }}
         structure D0 : real x {doubled} first : D24 d -> d.a
         entrypoint : {{ {sum} {steps} n = 0
           while(n < 201) {{ print(square(n)) print(triangle(n)) n += cmdlinegetcount() * 100 }} }}"
    );
    assert_eq!(
        braidc("run", &program, C).success(),
        "50000\n50000\n0\n0\n10000\n4950\n-1\n39800\n"
    );
}

#[test]
fn a_sum_may_have_thousands_of_cases() {
    let cases = (0..1500).map(|k| format!("structure S{k} : integer a\nf : S{k} s -> s.a + {k}\n"));
    let program = format!(
        "{} type All : S{} g : integer n -> All all = S7(n) {{ if(n > 0) {{ all = S1400(n) }} }}
         entrypoint : {{ print(f(g(cmdlinegetcount()))) }}",
        cases.collect::<String>(),
        (0..1500).join(" | S")
    );
    assert_eq!(braidc("run", &program, C).success(), "1401\n");
}

const TREES: &str = "type Tree : Branch | nothing
structure Branch : integer key, Tree left, Tree right
structure Grove : Tree first, Tree[2] rest
global { Tree kept = nothing Tree spare = nothing }
insert : Tree ref tree, integer key { if(!descend(tree, key)) { tree = Branch(key, nothing, nothing) } }
descend : nothing, integer key -> false
descend : Branch ref at, integer key -> true
{ if(key < at.key) { insert(at.left, key) } elseif(key > at.key) { insert(at.right, key) } }

// Copies the whole at the bottom of the descent, while refs reach into it.
save : Tree ref whole, Tree ref tree, integer key
{ if(!deeper(whole, tree, key)) { kept = whole tree = Branch(key, nothing, nothing) } }
deeper : Tree ref whole, nothing, integer key -> false
deeper : Tree ref whole, Branch ref at, integer key -> true
{
  if(key < at.key) { save(whole, at.left, key) } elseif(key > at.key) { save(whole, at.right, key) }
  else { kept = whole }
}
flat : nothing -> \"\"
flat : Branch b -> string text = flat(b.left) ; cast(string, b.key) ; \" \" ; flat(b.right)
";

#[test]
fn copies_of_trees_are_independent() {
    let places = [
        "a.first",
        "a.rest[0]",
        "a.rest[1]",
        "b.first",
        "b.rest[0]",
        "b.rest[1]",
        "c",
        "spare",
        "kept",
    ];
    let mut sets = places.map(|_| BTreeSet::new());
    let (mut random, mut body, mut wanted) =
        (StdRng::seed_from_u64(1), String::new(), String::new());
    for _ in 0..200 {
        let [to, from, key] = [8, 9, 40].map(|bound| random.random_range(0..bound));
        let (target, source) = (places[to], places[from]);
        body += &match random.random_range(0..12) {
            0 => {
                let (a, b) = sets.split_at_mut(3);
                a.clone_from_slice(&b[..3]);
                "a = b\n".to_owned()
            }
            1 | 2 => {
                sets[to] = sets[from].clone();
                format!("{target} = {source}\n")
            }
            3 | 4 => {
                sets[8] = sets[to].clone();
                sets[to].insert(key);
                format!("save({target}, {target}, {key})\n")
            }
            5..8 => {
                wanted += &(sets[from].iter().map(|key| format!("{key} ")).join("") + "\n");
                format!("print(flat({source}))\n")
            }
            _ => {
                sets[to].insert(key);
                format!("insert({target}, {key})\n")
            }
        };
    }
    let start = "Tree c = nothing Tree[2] none = nothing Grove a = c, none Grove b = a";
    for target in TARGETS {
        assert_eq!(
            braidc("run", &format!("{TREES} entrypoint : {{ {start} {body} }}"), target).success(),
            wanted
        );
    }
}

/// The C program traces the same rays, and draws the same picture but for rounding at edges.
#[test]
fn the_ray_tracer_draws_as_c_does_and_allocates_nothing_for_a_ray() {
    let folder = Folder::new();
    let script = format!(
        "gcc -O1 '{ROOT}/benches/epoch/raytracer.c' -lm && ./a.out && mv raytracer.png wanted.png
         for target in c ocaml; do
           $BRAIDC run --target $target '{ROOT}/examples/raytracer.epoch' && mv raytracer.png $target.png
         done"
    );
    folder.shell(&script).success();
    let picture = |name: &str| std::fs::read(folder.path(&format!("{name}.png"))).unwrap();
    for target in ["c", "ocaml"] {
        let pairs = picture(target).into_iter().zip_eq(picture("wanted"));
        assert!(pairs.filter(|(a, b)| a.abs_diff(*b) > 2).count() < 300 * 300 / 50);
    }
    let ir =
        folder.shell(&format!("$BRAIDC emit --ir '{ROOT}/examples/raytracer.epoch'")).success();
    let trace = ir.split("\nfn ").find(|function| function.starts_with("trace")).unwrap();
    assert!(
        !trace.contains("allocate")
            && trace.matches("call ").count() == trace.matches("call trace").count()
    );
}
