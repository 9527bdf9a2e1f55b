//! Programs that are written in several languages.

use crate::support::{
    C, EVERY_BUILD, Folder, OCAML, ROOT, Run, SANITIZERS, TARGETS, THREADS, assert_close, numbers,
    weighted_draws,
};

const KERNELS: &str = "
def hidden (x: i32) = x
entry hash (x: i64) : i64 = (x * 6364136223846793005 + 1442695040888963407) i64.>>> 33
entry huge (x: i64) : i64 = x << 62
entry bits (x: i64) : u64 = u64.i64 x
entry bytes (xs: []u8) (by: i8) = map (+ u8.i8 by) xs
entry thirds (x: f32) (y: f16) = (x / 3, y / 3, true)
entry times [n][m] (a: [n][m]f64) (v: [m]f64) = map (\\row -> f64.sum (map2 (*) row v)) a
entry bump (xs: *[]i64) = xs with [0] = xs[0] + 1
entry points (n: i64) = tabulate n (\\i -> {x = i, ys = [i, -i]})
entry weigh (ps: []{x: i64, ys: [2]i64}) = i64.sum (map (\\p -> p.x * p.ys[1]) ps)
entry found (xs: []i32) : #none | #some i32 = if null xs then #none else #some xs[0]
entry reverse (xs: []i64) = length xs
entry waves (xs: []f64) = map (\\x -> f64.exp (f64.sin x)) xs
entry shape (s: #round | #square) = s == #round
";

const MODEL: &str = "
import kernels
scale = 2
def odds(p prob): p / real2prob(1 - p)
def side(e either(nat, array(prob))): match e:
  left(n): (nothing. maybe(prob))
  right(ps): (just(ps[1]). maybe(prob))
def hashed(n int): hash(n)
def twice(f real -> real, x real): f(f(x))
def above(m real):
  x <~ normal(m, scale)
  ys <~ plate i of 2: gamma(2, 1)
  if x > m: weight(exp(x), return (x, ys)) else: (reject. measure(pair(real, array(prob))))
";

const HASH_OF_7: u64 =
    7u64.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407) >> 33;

fn with_mcore(body: &str) -> Folder {
    let folder = Folder::new();
    folder.write("lib/kernels.fut", KERNELS);
    folder.write("lib/model.hk", MODEL);
    let includes = ["lib/kernels.fut", "lib/model.hk", "common.mc", "string.mc", "measure.mc"];
    let includes: String = includes.iter().map(|it| format!("include \"{it}\"\n")).collect();
    let printers = "let ints = iter (lam n. printLn (int2string n))
        let floats = iter (lam x. printLn (float2string x))";
    folder.write("main.mc", format!("{includes}{printers}\nmexpr\n{body}"));
    folder
}

fn with_hakaru(body: &str) -> Folder {
    let folder = Folder::with(&format!("import kernels\n{body}"));
    folder.write("kernels.fut", KERNELS);
    folder
}

#[test]
fn mcore_passes_each_kind_of_value() {
    let folder = with_mcore(
        "let one = length argv in
        ints [hash (muli 7 one), hashed 7, scale, weigh (points 4), reverse [5, 6]];
        ints (bytes [1, 255] -2);
        match thirds 1. 1. with (x, y, true) in floats [x, y, odds 0.75];
        floats (times (cons [1., 2.] [concat [3.] [4.]]) (tail [0., 1., 10.]));
        let xs = [one, 2] in
        ints (join (map bump [xs, xs])); ints xs;
        ints (map (lam p. last p.ys) (points 2));
        match (found [], found [9]) with (None _, Some nine) in ints [nine];
        match (side (Left 1), side (Right [0., 0.5])) with (None _, Some p) in floats [p];
        print (int2string 120)",
    );
    let third = f64::from(1f32 / 3.0);
    let wanted = format!(
        "{HASH_OF_7} {HASH_OF_7} 2 -14 2  255 253  {third} 0.333251953125 3  21 43  2 2 2 2 1 2
        0 -1  9 0.5 120"
    );
    for (flags, cflags) in EVERY_BUILD.map(|it| (it, "")).into_iter().chain([(C, SANITIZERS)]) {
        let mut run = folder.braidc(&["run", "main.mc"]);
        assert_close(&run.args(flags).env("CFLAGS", cflags).outcome().success(), &wanted, 1e-11);
    }
}

#[test]
fn hakaru_passes_each_kind_of_value_and_keeps_its_arrays() {
    let folder = with_hakaru(
        "fn n int: fn rows array(array(int)):
  m = array i of 2: array j of 2: int2real(rows[i][j])
  bumped = array i of 3: bump(rows[0])[0]
  (hash(n), huge(1), bytes([1, 255], -2), times(m, [1, 10]), bumped, rows, weigh(points(4)), thirds(3, 6))",
    );
    let wanted =
        format!("{HASH_OF_7} 4611686018427387904 255 253 21 43 2 2 2 1 2 3 4 -14 1 2 true");
    for flags in EVERY_BUILD {
        let mut run = folder.braidc(&["run", "main.hk"]);
        let printed = run.args(flags).args(["--", "7", "[[1,2],[3,4]]"]).outcome().success();
        assert_close(&printed, &wanted, 0.0);
    }
}

#[test]
fn a_sampler_prints_all_64_bits_on_either_target() {
    let folder = with_hakaru("n <~ categorical([0, 1])\nreturn huge(n)");
    for flags in TARGETS {
        folder.braidc(&["build", "main.hk"]).args(flags).outcome().success();
        for args in [&["-n1"][..], &["-n1", "--csv"]] {
            let printed = folder.main(args).outcome().success();
            assert!(
                printed.lines().last().unwrap().starts_with("4611686018427387904"),
                "{printed}"
            );
        }
    }
}

#[test]
fn a_measure_gives_the_draws_of_its_executable() {
    let folder = with_mcore(
        "let show = lam value. lam weight. floats (cons weight (cons value.0 value.1)) in
        let draws = measureDraws (above 0.5) 7 100 in
        iteri (lam i. lam value. show value (get draws.logWeights i)) draws.values;
        repeati (lam i. match measureDraw (above 0.5) 7 i with Some (v, w) then show v w else ()) 100;
        let many = measureDrawsFrom (above 0.) 1 1000 400000 in
        floats [drawsLogMass many, drawsMean (lam it. it.0) many]",
    );
    folder.write("lib/alone.hk", "import model\nabove(0.5)");
    for flags in [C, THREADS, OCAML] {
        let mut alone = folder.braidc(&["run", "lib/alone.hk"]);
        let alone = alone.args(flags).args(["--", "-s7", "-n100"]).outcome().success();
        let draws = weighted_draws(&alone).into_iter();
        let wanted: Vec<f64> = draws.flat_map(|(w, it)| [vec![w.ln()], it].concat()).collect();
        assert!(wanted.len() > 100);
        let printed = folder.braidc(&["run", "main.mc"]).args(flags).outcome().success();
        let found = numbers(&printed);
        let (draws, estimates) = found.split_at(found.len() - 2);
        assert_close(&format!("{draws:?}"), &format!("{:?}", wanted.repeat(2)), 1e-9);
        // e^x tilts normal(0, 2) into e^2 normal(4, 2), of which the part above 0 is kept.
        let (kept, density) = (0.977249868, 0.053990967);
        let exact = [2.0 + f64::ln(kept), 4.0 + 2.0 * density / kept];
        assert_close(&format!("{estimates:?}"), &format!("{exact:?}"), 0.03);
    }
}

#[test]
fn calls_inline_fuse_and_get_threads() {
    let ir =
        |folder: &Folder, file| folder.braidc(&["emit", "-j", "--ir", file]).outcome().success();
    let hakaru = with_hakaru(
        "fn n nat:\n  ys = waves(array i of n: nat2real(i))\n  summate i from 0 to n: ys[i]",
    );
    let fused = hakaru.braidc(&["emit", "--ir=prob", "main.hk"]).outcome().success();
    assert_eq!(
        (fused.matches(" for ").count(), fused.matches("collect").count()),
        (1, 0),
        "{fused}"
    );
    let mcore = with_mcore(
        "recursive let again = lam n. if eqi n 0 then [0.] else cons 1. (waves (again (subi n 1))) in
        floats (again (hash (length argv)))",
    );
    for ir in [ir(&hakaru, "main.hk"), ir(&mcore, "main.mc")] {
        let ir = ir.to_lowercase();
        assert!(ir.contains("parallel") && ir.contains("lane") && !ir.contains("hash"), "{ir}");
    }
}

#[test]
fn a_value_that_cannot_cross_stops_the_program_at_the_call() {
    let calls = [
        ("floats (times [[1., 2.], [3.]] [1., 1.])", "a ragged array cannot be passed"),
        ("floats [odds -0.5]", "-0.5 is not a prob"),
        ("floats [match side (Left -1) with Some p in p]", "-1 is negative, so it is not a nat"),
        ("ints (bytes [256] 0)", "256 does not fit in the type u8"),
        ("ints [huge 1]", "4611686018427387904 does not fit in the 63 bits of an Int"),
        ("ints [bits -1]", "the u64 with the bits of -1 does not fit"),
        ("floats (times [[1.]] [1., 1.])", "invalid sizes"),
    ];
    let thunks: Vec<String> = calls.iter().map(|(call, _)| format!("lam. {call}")).collect();
    let folder =
        with_mcore(&format!("get [\n{}\n] (string2int (last argv)) ()", thunks.join(",\n")));
    for flags in TARGETS {
        folder.braidc(&["build", "main.mc"]).args(flags).outcome().success();
        for (at, (_, complaint)) in calls.iter().enumerate() {
            let outcome = folder.main(&[&at.to_string()]).outcome();
            outcome.assert_fails(1, complaint);
            let place = if at < 6 { format!("main.mc:{}:", 10 + at) } else { "kernels.fut".into() };
            outcome.assert_fails(1, &place);
        }
    }
}

#[test]
fn a_faulty_use_shows_both_declarations() {
    let mut shown = String::new();
    let mut add = |folder: Folder, file| {
        let outcome = folder.braidc(&["check", file]).outcome();
        assert_eq!(outcome.status, Some(1), "{outcome:?}");
        shown += &outcome.stderr;
    };
    for body in [
        "let row = [1, 2] in\ntimes [[1.]] row",
        "addi 1 (odds 0.5)",
        "twice (addf 1.) 2.",
        "shape 1",
        "hidden 1",
    ] {
        add(with_mcore(body), "main.mc");
    }
    for (file, text, body) in [
        ("other.fut", "entry same 't (x: t) = x", "same 1"),
        ("other.fut", "entry apply (f: i32 -> i32) = f 1", "apply"),
        ("other.fut", "entry odds (x: f64) = x", "odds 1."),
        ("other.mc", "let hash = lam x. x", "hash 1"),
    ] {
        let folder = with_mcore(body);
        folder.write(file, text);
        folder.write("main.mc", format!("include \"{file}\"\n{}", folder.read("main.mc")));
        add(folder, "main.mc");
    }
    add(with_hakaru("hash(1.5)"), "main.hk");
    add(with_hakaru("found([1])"), "main.hk");
    let folder = with_hakaru("import other\nhash(1)");
    folder.write("other.hk", "def hash(n nat): n");
    add(folder, "main.hk");
    let folder = with_hakaru("import other\nbroken(1) + 1");
    folder.write("other.hk", "broken = absent");
    add(folder, "main.hk");
    insta::assert_snapshot!(shown);
}

#[test]
fn the_epidemics_rates_are_recovered() {
    let home = format!("{ROOT}/examples/epidemic");
    for flags in TARGETS {
        let folder = Folder::new();
        let mut run = folder.braidc(&["run", &format!("{home}/epidemic.mc")]);
        let printed =
            run.args(flags).args(["--", &format!("{home}/counts.csv")]).outcome().success();
        let lines: Vec<&str> = printed.lines().collect();
        for (line, rate) in lines.iter().zip([0.5, 0.15]) {
            let found = numbers(&line.split_once(' ').unwrap().1.replace("+-", ""));
            assert!((found[0] - rate).abs() < 3.0 * found[1] && found[1] < rate / 40.0, "{line}");
        }
        let days = lines[3..].iter().map(|line| numbers(line));
        let covered = days.filter(|day| day[2] <= day[1] && day[1] <= day[4]).count();
        assert!(lines.len() == 43 && (30..40).contains(&covered), "{printed}");
    }
}
