//! Hakaru's and MCore's definitions as entry points.

use crate::support::{C, EVERY_BUILD, Folder, OCAML, Run, SANITIZERS, THREADS, assert_close};

const HAKARU: &str = "
def half(p prob): p / 2
def total(xs array(nat)): summate i from 0 to size(xs): xs[i]
def table(n nat): array i of n: array j of 2: i * 4611686018427387904 - j
def ragged(n nat): array i of n: array j of i: j
def some(n nat): array i of n:
  if i == 1: (just([i, 7]). maybe(array(nat))) else: (nothing. maybe(array(nat)))
def seconds(ms array(maybe(array(nat)))): array i of size(ms): match ms[i]:
  nothing: 0
  just(xs): xs[1]
def twice(f real -> real, x real): f(f(x))
scale = 2
fn m real:
  unused = 1
  x <~ normal(m, scale)
  ys <~ plate i of 2: normal(x, 1)
  if x > m: weight(exp(x), return ys) else: (reject. measure(array(real)))
";

const MCORE: &str = r#"
include "seq.mc"
include "string.mc"
type Shape
con Circle : Float -> Shape
con Box : {w : Float, h : Float} -> Shape
con Dot : () -> Shape
let calls = ref []
let log : Int -> [Int] = lam n. modref calls (snoc (deref calls) n); deref calls
let squares = create 100 (lam i. muli i i)
let square = lam i : Int. get squares i
let ragged = lam n. create n (lam i. create i (addi i))
let shapes = lam x. [Circle x, Box {w = x, h = 3.}, Dot ()]
let areas = map (lam s. switch s case Circle r then mulf r r case Box b then mulf b.w b.h case _ then 0. end)
let counted = lam s. concat s (int2string (length s))
let grid = lam n. tensorCreateCArrayFloat [n, 2] (lam at. int2float (foldl addi 0 at))
let corner : Tensor[Float] -> Float = lam t. tensorGetExn t (map (addi -1) (tensorShape t))
recursive let fib = lam n. if lti n 2 then n else addi (fib (subi n 1)) (fib (subi n 2)) end
let wasteful = lam n.
  let junk = create 30 (lam i. (create 80 (addi i), tensorCreateUninitFloat [99], log)) in
  length (get junk n).0
let spread = lam n. foldl addi 0 (create 60 (lam i. addi (fib 21) (square (muli i n))))
let same = lam x. x
let twice = lam f. lam x. addi 0 (f (f x))
type Tree
con Node : [Tree] -> Tree
let leaf = lam n : Int. Node []
mexpr error "the mexpr has run"
"#;

const PRINTER: &str = "entry i (x: i64) = x
entry is (x: []i64) = x
entry iss (x: [][]i64) = x
entry text (x: []u32) = x
entry f (x: f64) = x
entry fs (x: []f64) = x
entry draws (x: [][]f64) (y: []f64) = (x, y)";

const MCORE_ENTRIES: &str =
    "log square ragged shapes areas counted grid corner fib wasteful spread";

fn prepared() -> Folder {
    let folder = Folder::with(HAKARU);
    folder.write("main.mc", MCORE);
    folder.write("printer.fut", PRINTER);
    folder.braidc(&["build", "printer.fut"]).outcome().success();
    folder
}

fn mcore_server() -> Vec<&'static str> {
    let entries = MCORE_ENTRIES.split(' ').flat_map(|name| ["--entry", name]);
    ["--server", "main.mc"].into_iter().chain(entries).collect()
}

/// Gives what the server says, without its prompts and times.
fn serve(folder: &Folder, values: &str, commands: &str) -> String {
    folder.write("values", values);
    let mut server = folder.main(&["--num-threads", "3"]);
    let printed = server.stdin(folder.input(commands)).outcome().success();
    let is_framing =
        |line: &str| ["%%%", "runtime", "Error:"].iter().any(|it| line.starts_with(it));
    let lines = printed.lines().filter(|line| !is_framing(line));
    lines.map(|line| format!("{line}\n")).collect()
}

/// Prints each file by the entry point of its name.
fn stored(folder: &Folder, files: &str) -> String {
    folder.shell(&format!("for file in {files}; do ./printer -e $file < $file; done")).success()
}

#[test]
fn hakarus_definitions_and_draws_are_served() {
    let folder = prepared();
    let printed = folder.shell("$BRAIDC run main.hk -- 0.5 -s 7 -n 100").success();
    let draws = crate::support::weighted_draws(&printed);
    assert!((30..70).contains(&draws.len()));
    let (values, weights): (Vec<_>, Vec<_>) = draws.iter().map(|(w, it)| (it, w.ln())).unzip();
    for flags in EVERY_BUILD {
        folder.braidc(&["build", "--server", "main.hk"]).args(flags).outcome().success();
        let said = serve(
            &folder,
            "2 3 -2000.0 [1, -2] 0.5 7 100 -1",
            "entry_points\ninputs main\noutput main\noutput some
            restore values two i64 three i64 tiny f64 xs []i64 m f64 seed u64 n i64 minus i64
            call total no xs\ncall ragged no three\ncall main no m seed minus
            call half f tiny\nstore f f\ncall table iss two\nstore iss iss
            call some ms three\ncall seconds is ms\nstore is is
            call main draws m seed n\nstore draws draws",
        );
        assert_eq!(
            said,
            "half\ntotal\ntable\nragged\nsome\nseconds\nmain\nf64\nu64\ni64\n([][]f64, []f64)
[](#nothing | #just []i64)
main.hk:3:5: error: -2 is negative, so it is not a nat
main.hk:5:5: error: a ragged array cannot be passed: its rows must have one length, not 2 and 0
main.hk:13:1: error: the number of draws cannot be -1\n"
        );
        assert_eq!(
            stored(&folder, "is iss"),
            "[0i64, 7i64, 0i64]\n[[0i64, -1i64], [4611686018427387904i64, 4611686018427387903i64]]\n"
        );
        let wanted = format!("{} {values:?} {weights:?}", -2000.0 - 2f64.ln());
        assert_close(&stored(&folder, "f draws").replace("f64", ""), &wanted, 1e-9);
    }
}

fn hold_mcore_dialogue(folder: &Folder) {
    let said = serve(
        folder,
        "1 3 500 2.0 [104] 4611686018427387904 [1.0] [2, 2]",
        &format!(
            "output shapes\ninputs corner
            restore values one i64 n i64 far i64 x f64 s []u32 big i64 data []f64 shape []i64
            call log first n\ncall square no big\ncall ragged no n
            new bad \"{{data: []f64, shape: []i64}}\" data shape\ncall corner no bad
            {}call log is far\nstore is is\ncall spread i one\nstore i i
            call shapes all x\ncall areas fs all\nstore fs fs\ncall counted text s\nstore text text
            call grid t n\ncall corner f t\nstore f f",
            "call wasteful no far\ncall spread no n\n".repeat(20)
        ),
    );
    let failures = "main.mc:21:11: error: index 500 is out of bounds for a sequence of length 30
main.mc:11:27: error: index 102 is out of bounds for a sequence of length 100\n";
    assert_eq!(
        said,
        "[](#Circle f64 | #Box {h: f64, w: f64} | #Dot)\n{data: []f64, shape: []i64}
main.mc:11:5: error: 4611686018427387904 does not fit in the 63 bits of an Int
main.mc:12:5: error: a ragged array cannot be passed: its rows must have one length, not 2 and 0
main.mc:17:5: error: 1 elements do not fill a tensor of shape [2, 2]\n"
            .to_owned()
            + &failures.repeat(20)
    );
    let total: i64 = (0..60).map(|i| 10946 + i * i).sum();
    assert_eq!(
        stored(folder, "is i fs text f"),
        format!("[3i64, 500i64]\n{total}i64\n[4f64, 6f64, 0f64]\n[104u32, 49u32]\n3f64\n")
    );
}

#[test]
fn mcores_definitions_are_served_and_keep_their_state() {
    let folder = prepared();
    for flags in [C, THREADS, OCAML] {
        folder.braidc(&["build"]).args(mcore_server()).args(flags).outcome().success();
        hold_mcore_dialogue(&folder);
    }
    folder.braidc(&["emit", "-j", "-o", "main.c"]).args(mcore_server()).outcome().success();
    folder.shell(&format!("gcc {SANITIZERS} -fopenmp main.c -lm -o main")).success();
    hold_mcore_dialogue(&folder);
}

/// Each failure abandons some 45 kB.
#[test]
fn failing_calls_do_not_grow_the_heap() {
    let folder = prepared();
    folder.write("values", "500");
    let script = "$BRAIDC build --server main.mc --entry wasteful
        (echo restore values far i64; for i in {1..10000}; do echo call wasteful no far; done) |
        /usr/bin/time -o peak -f %M ./main | grep -c 'index 500 is out of bounds'";
    assert_eq!(folder.shell(script).success(), "10000\n");
    let peak: u64 = folder.read("peak").trim().parse().unwrap();
    assert!(peak < 20 << 10, "{peak} KiB");
}

#[test]
fn an_entry_point_may_call_c_on_either_target() {
    let folder = Folder::new();
    folder.write("main.mc", "external root : Float -> Float let twice = lam x. root (root x)");
    folder.write(
        "main.ext-c.mc",
        r#"include "map.mc" include "string.mc"
        let rootMap = mapFromSeq cmpString [("root", {ident = "cbrt", header = "<math.h>"})]"#,
    );
    folder.write("printer.fut", PRINTER);
    folder.braidc(&["build", "printer.fut"]).outcome().success();
    for flags in [C, OCAML] {
        let build = ["build", "--server", "--entry", "twice", "main.mc"];
        folder.braidc(&build).args(flags).outcome().success();
        serve(&folder, "512.0", "restore values x f64\ncall twice f x\nstore f f");
        assert_close(&stored(&folder, "f"), "2f64", 1e-12);
    }
}

#[test]
fn entry_points_run_from_the_command_line_too() {
    let script = "echo 20 | $BRAIDC run main.mc --entry fib -- -e fib
        $BRAIDC run main.hk --entry scale -- -e scale";
    assert_eq!(prepared().shell(script).success(), "6765i64\n2i64\n");
}

#[test]
fn an_unfit_definition_is_refused_at_its_place() {
    let folder = prepared();
    for (file, name, complaint) in [
        ("main.hk", "twice", "higher-order: it takes a `real -> real`\n   --> main.hk:11:5"),
        ("main.hk", "halt", "did you mean `half`?"),
        ("main.mc", "same", "it is polymorphic\n   --> main.mc:23:5"),
        ("main.mc", "twice", "higher-order: `Int -> Int` is a function"),
        ("main.mc", "leaf", "`Tree` is recursive"),
        ("main.mc", "calls", "cannot look into a `Ref [_]`"),
        ("main.mc", "addi", "--entry names an intrinsic"),
        ("main.mc", "fob", "did you mean `fib`?"),
    ] {
        folder.braidc(&["build", file, "--entry", name]).outcome().assert_fails(1, complaint);
    }
    folder.shell("$BRAIDC build --server main.mc").assert_fails(2, "--entry NAME");
}

/// The last ten calls of each thread fail.
const CALLER: &str = r#"#include "main.h"
#include <pthread.h>
#include <stdlib.h>
static void *run(void *unused) {
  struct futhark_context_config *config = futhark_context_config_new();
  struct futhark_context *context = futhark_context_new(config);
  for (int64_t call = 0, row; call < 60; call++) {
    if (futhark_entry_row(context, &row, call) ? call < 50 : row != call) abort();
    free(futhark_context_get_error(context));
  }
  futhark_context_free(context);
  futhark_context_config_free(config);
  return unused;
}
int main(void) {
  for (int round = 0; round < 50; round++) {
    pthread_t threads[4];
    for (int at = 0; at < 4; at++) pthread_create(&threads[at], NULL, run, NULL);
    for (int at = 0; at < 4; at++) pthread_join(threads[at], NULL);
  }
}
"#;

#[test]
fn threads_that_come_and_go_call_an_mcore_library() {
    let folder = Folder::new();
    folder.write("caller.c", CALLER);
    let found = "get (create 50 (lam i. create 70 (lam j. (i, j)))) k";
    for program in [
        format!("let row = lam k. (head ({found})).0"),
        format!("let last = ref [] let row = lam k. modref last ({found}); (head (deref last)).0"),
    ] {
        folder.write("main.mc", program);
        let script = "$BRAIDC build --library --entry row main.mc
            gcc -O1 -pthread caller.c main.c -lm; /usr/bin/time -o peak -f %M ./a.out; cat peak";
        let peak: u64 = folder.shell(script).success().trim().parse().unwrap();
        assert!(peak < 20 << 10, "{peak} KiB");
    }
}
