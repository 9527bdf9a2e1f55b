//! Dialogues with programs that are built with `--server`.

use std::fs::File;

use crate::support::{C, EVERY_BUILD, Folder, Run, SANITIZERS, TARGETS, THREADS};

const PROGRAM: &str = r#"
type point = {x: i32, y: f32}
type shape = #circle f32 | #none | #path ([2]i32) bool
entry square (xs: []f32) = map (** 2) xs
entry shift (xs: []f32) = map (+ 2) xs
entry both (a: i32) (b: i32) = (a + b, a * b)
type pair = (i32, i32)
entry twins (a: i32) : pair = (a, a)
entry nothing (_: i32) = ()
entry same (xs: []i32) = xs
entry bump (xs: *[]i32) = xs with [0] = xs[0] + 1
entry pick (xs: []i32) (n: i64) =
  let ys = loop ys = xs for i < 3 do if i == n then ys else map (+ 1) ys
  in (ys, map (\i -> xs[i / 1000]) (iota n))
entry norm (p: point) = f32.i32 p.x + p.y
#[noinline] #[tag(a, 1)]
entry plain (p: point) = {x = p.x, y = p.y}
entry points (n: i64) : []point = tabulate n (\i -> {x = i32.i64 i, y = 0.5})
entry rows (n: i64) = tabulate_2d 2 n (\i j -> (i + j, [i, j]))
entry units (n: i64) = replicate n ()
entry count (xs: []()) = length xs
entry path (a: i32) : shape = #path [a, a + 1] true
entry size (s: shape) : f32 =
  match s case #circle r -> r case #none -> 0 case #path p _ -> f32.i32 (p[0] + p[1])
entry sizes (ss: []shape) = map size ss
entry either [n] (s: #a ([n]i32) | #b ([n]f32)) = n
"#;

/// After `> ` comes a command, and then what it prints. `! ` starts a part of a failure's message.
/// `? x i32 7` checks a variable, by storing it and having a plain executable print it.
const DIALOGUE: &str = r##"
> restore floats input []f32
> call square out0 input
> call shift out1 out0
> free out0
? out1 []f32 [3f32, 6f32, 11f32]
> call shift out2 out0
! there is no variable `out0`
> restore numbers a i32 b i32 xs []i32 three i64 many i64 half f32
> inputs both
i32
i32
> output both
(i32, i32)
> outputs both
i32
i32
> outputs twins
pair
> outputs nothing
> call nothing a
> call nothing unit a
> type unit
()
> call both sum product a b
? product i32 12i32
> call both pair a b
> project first pair 0
? first i32 7i32
> store pair.bin pair
> restore pair.bin c i32 d i32
? d i32 12i32
> rename d e
> type d
! no variable
> rename e a
! exists already
? e i32 12i32

> inputs bump
*[]i32
> call same spent xs
> call bump e spent
! exists already
> call bump bumped spent
? bumped []i32 [2i32, 2i32, 3i32]
> shape spent
! a call has consumed `spent`
> free spent
> call same alias xs
> set alias b 2
? alias []i32 [1i32, 2i32, 4i32]
? xs []i32 [1i32, 2i32, 3i32]
> call pick r xs many
! out of bounds
> call pick r s xs many
! out of bounds
> call pick r s xs three
? r []i32 [4i32, 5i32, 6i32]

> fields point
x i32
y f32
> new p point a half
> call plain unnamed p
> type unnamed
{x: i32, y: f32}
> call norm length unnamed
? length f32 3.5f32
> call points ps three
> set ps p 0
> unzip ps pxs pys
? pxs []i32 [3i32, 1i32, 2i32]
> zip qs []point xs pys
> index q qs 2
> project qx q x
? qx i32 3i32
> call rows grid three
> shape grid
2
3
> rank "[][](i64, []i64)"
2
> elemtype "[][](i64, []i64)"
(i64, []i64)
> fields "[][](i64, []i64)"
0 [][]i64
1 [][][]i64
> store grid.bin grid
> restore grid.bin grid2 "[][](i64, []i64)"
> index cell grid2 1 2
> project place cell 1
? place []i64 [1i64, 2i64]
> call units us three
> store us.bin us
> restore us.bin vs []()
> call count n vs
? n i64 3i64
> new_array two []i32 2 a b
? two []i32 [3i32, 4i32]

> kind shape
sum
> variants shape
circle
- f32
none
path
- []i32
- bool
> construct circle shape circle half
> call size radius circle
? radius f32 0.5f32
> call path road a
> variant road
path
> destruct road ends closed
? ends []i32 [3i32, 4i32]
> new_array shapes []shape 2 circle road
> call sizes all shapes
? all []f32 [0.5f32, 7f32]
> construct long shape path xs closed
> call size z long
! invalid sizes
> set shapes long 0
! sizes within `long` differ
> new_array circles []shape 2 circle circle
> call sizes radii circles
? radii []f32 [0.5f32, 0.5f32]
> set circles road 0
> call sizes mixed circles
? mixed []f32 [7f32, 0.5f32]
> new_array longs []shape 2 circle long
> call sizes z longs
! invalid sizes
> construct right "#a []i32 | #b []f32" b input
> call either m right
? m i64 3i64

> dance
! there is no command `dance`
> rename a
! expected `rename OLD NEW`
> kind "i32
! quote is not closed
> call absent z
! no entry point
> call both z a
! expected a variable for the result
> call both z z a b
! named twice
> call both z a half
! `half` has type f32
> restore floats z []f33
! there is no type
> restore floats z
! a type must follow
> restore floats z []i32
! floats:1:2: error: expected a value of type i32
> restore floats z []f32 w i32
! the end of the input
> restore numbers z i32
! the end of the input after 1 value
> restore short z []i32
! the header promises 8 bytes of elements, but 4 follow
> restore absent z i32
! cannot read `absent`
> restore ragged z []point
! differ in size
> restore tagged z "#a []i32 | #b []f32"
! no variant number 2
> store absent/file a
! cannot write
> free a z
! there is no variable `z`
> free a a
! named twice
> index z xs 3
! out of bounds
> index z xs one
! expected an integer
> index z a 0
! expected an array
> new_array z []i32 -1
! negative size
> new_array z []i32 3 a b
! expected 3 elements, found 2
> zip z []point two pys
! differ in size
> unzip ps z a
! exists already
> project z p w
! no field `w`
> variant p
! expected a sum
> set_tuning_param chunk 1
! no tuning parameter
> type z
! there is no variable `z`
? a i32 3i32
> tuning_params both
> attributes both
> attributes plain
noinline
tag(a,1)
> pause_profiling
> unpause_profiling
> clear
> report
{"memory":{},"events":[]}
"##;

const PRINTER: &str = "
entry i32_0 (x: i32) = x
entry i64_0 (x: i64) = x
entry f32_0 (x: f32) = x
entry i32_1 (x: []i32) = x
entry i64_1 (x: []i64) = x
entry f32_1 (x: []f32) = x
";

fn prepared() -> Folder {
    let folder = Folder::new();
    folder.write("main.fut", PROGRAM);
    folder.write("printer.fut", PRINTER);
    folder.write("floats", "[1f32, 2, 3]");
    folder.write("numbers", "3 4 [1, 2, 3] 3 400000 0.5");
    folder.write("short", b"b\x02\x01 i32\x02\0\0\0\0\0\0\0\x01\0\0\0");
    folder.write("ragged", "[1, 2] [0.5]");
    folder.write("tagged", "2 [1] [1]");
    folder.braidc(&["build", "printer.fut"]).outcome().success();
    folder
}

fn hold_dialogue(folder: &Folder) {
    let (mut steps, mut stored) = (Vec::<(String, Vec<&str>)>::new(), Vec::new());
    for line in DIALOGUE.lines().filter(|line| !line.is_empty()) {
        if let Some(command) = line.strip_prefix("> ") {
            steps.push((command.to_owned(), vec![]));
        } else if let ["?", name, ty, value] = line.splitn(4, ' ').collect::<Vec<_>>()[..] {
            let file = format!("stored{}", stored.len());
            steps.push((format!("store {file} {name}"), vec![]));
            stored.push((file, ty, value));
        } else {
            steps.last_mut().unwrap().1.push(line);
        }
    }
    folder.write("commands", steps.iter().map(|step| step.0.clone() + "\n").collect::<String>());
    let input = |name: &str| File::open(folder.path(name)).unwrap();
    let printed = folder.main(&["--num-threads", "3"]).stdin(input("commands")).outcome().success();
    let replies: Vec<_> = printed.split_terminator("%%% OK\n").collect();
    assert_eq!((replies[0], replies.len()), ("", steps.len() + 1));
    for ((command, wanted), reply) in steps.iter().zip(&replies[1..]) {
        let is_right = match wanted.first().and_then(|line| line.strip_prefix("! ")) {
            Some(complaint) => reply.starts_with("%%% FAILURE\n") && reply.contains(complaint),
            None if command.starts_with("call") => {
                reply.strip_prefix("runtime: ").is_some_and(|it| it.trim().parse::<u64>().is_ok())
            }
            None => reply.lines().eq(wanted.iter().copied()),
        };
        assert!(is_right, "`{command}` gave `{reply}`, not {wanted:?}");
    }
    for (file, ty, value) in stored {
        let entry = format!("{}_{}", ty.trim_start_matches("[]"), ty.matches("[]").count());
        let mut printer = folder.command(folder.path("printer"), &["-e", &entry]);
        assert_eq!(printer.stdin(input(&file)).outcome().success().trim(), value);
    }
}

#[test]
fn every_command_answers_and_no_failure_is_fatal() {
    let folder = prepared();
    for flags in EVERY_BUILD {
        folder.braidc(&["build", "--server", "main.fut"]).args(flags).outcome().success();
        hold_dialogue(&folder);
    }
}

/// A server frees its variables as it ends, so a count that is too high shows as a leak.
#[test]
fn nothing_leaks() {
    let folder = prepared();
    for (flags, openmp) in [(C, ""), (THREADS, "-fopenmp")] {
        let emit = ["emit", "--server", "main.fut", "-o", "main.c"];
        folder.braidc(&emit).args(flags).outcome().success();
        folder.shell(&format!("gcc {SANITIZERS} {openmp} main.c -lm -o main")).success();
        hold_dialogue(&folder);
    }
}

#[test]
fn futharks_own_command_builds_a_server() {
    let folder = Folder::new();
    folder.write("main.fut", "def next (x: i32) = x + 1");
    folder.shell("$BRAIDC build --entry last main.fut").assert_fails(2, "definition `last`");
    let script = "$BRAIDC futhark multicore --server --entry-point=next main.fut
        echo entry_points | ./main";
    assert_eq!(folder.shell(script).success(), "%%% OK\nnext\n%%% OK\n");
    folder.main(&["-b"]).outcome().assert_fails(2, "there is no option `-b`");
}

#[test]
fn the_sizes_that_an_abstract_type_hides_are_checked() {
    let folder = Folder::new();
    let program = "module M : { type~ t val sum: t -> i64 } = {
          type~ t = ?[n].([n]i64, [n]i64)
          def sum ((a, b): t) = i64.sum (map2 (+) a b)
        }
        entry both (x: M.t) (y: M.t) = M.sum x + M.sum y";
    folder.write("main.fut", program);
    let script = "$BRAIDC build --server main.fut; echo '[1] [2] [1, 2] [3, 4] [1, 2] [3]' > values
        printf 'restore values a M.t b M.t c M.t\ncall both r a b\ncall both s a c\n' | ./main";
    let replies = folder.shell(script).success();
    let calls: Vec<_> = replies.split("%%% OK\n").skip(2).collect();
    assert!(calls[0].starts_with("runtime") && calls[1].contains("invalid sizes"), "{replies}");
}

#[test]
fn a_programs_own_input_and_output_stay_out_of_the_protocol() {
    let folder = Folder::new();
    let program = "let f : () -> Int = lam. print \"%%% OK\\nso far\"; readLine (); exit 3
        mexpr ()";
    folder.write("main.mc", program);
    for flags in TARGETS {
        let build = ["build", "--server", "--entry", "f", "main.mc"];
        folder.braidc(&build).args(flags).outcome().success();
        let outcome =
            folder.main(&[]).stdin(folder.input("new u ()\ncall f r u\ntype u\n")).outcome();
        let failure = "%%% FAILURE\nError:\nexit: error: the program exits with status 3\n";
        assert_eq!(outcome.stdout, format!("%%% OK\n%%% OK\n{failure}%%% OK\n()\n%%% OK\n"));
        assert_eq!(outcome.stderr, "%%% OK\nso far");
    }
}

#[test]
fn a_server_outlives_endless_recursion() {
    let folder = Folder::new();
    let program =
        "def depth (n: i64) : i64 = if n == 0 then 1 else let d = depth (n - 1) in d * d % 7
        entry deep (n: i64) = depth n";
    folder.write("main.fut", program);
    let script = "$BRAIDC build --server main.fut; echo -1 5 > numbers; ulimit -v 1000000
        printf 'restore numbers a i64 b i64\ncall deep c a\ncall deep c b\n' | ./main";
    let replies = folder.shell(script).success();
    assert!(replies.contains("too deeply for the stack\n%%% OK\nruntime: "), "{replies}");
}
