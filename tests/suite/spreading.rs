//! `create` and `map` on several threads.

use crate::support::{Folder, Outcome, Run, SANITIZERS};

const SPIN: &str = "include \"string.mc\"
recursive let spin = lam n. lam x. if eqi n 0 then x else spin (subi n 1) (modi (addi (muli x 31) n) 1000003) end
external thread : Int -> Int
";

/// `thread` gives the number of the thread that runs it.
fn run(program: &str, flags: &[&str], cflags: &str) -> Outcome {
    let folder = Folder::new();
    folder.write("main.mc", format!("{SPIN}{program}"));
    folder.write(
        "thread.c",
        "#include <omp.h>\n#define thread_number(unused) omp_get_thread_num()\n",
    );
    let map = r#"let mainMap = [("thread", {ident = "thread_number", sources = ["thread.c"], threadSafe = true})]"#;
    folder.write("main.ext-c.mc", map);
    folder
        .braidc(&["run", "main.mc"])
        .args(flags)
        .env("CFLAGS", cflags)
        .env("OMP_NUM_THREADS", "4")
        .outcome()
}

#[test]
fn only_pure_work_is_spread() {
    let threads_used = |body: &str| {
        let program = format!(
            "mexpr let count = ref 0 in
             let steps = [lam i. thread (spin 200000 i), lam i. thread (spin 200001 i)] in
             let counting = map (lam step. lam i. modref count i; step i) (concat steps steps) in
             print (if any (lti 0) (create 400 (lam i. {body})) then \"many\" else \"one\")"
        );
        run(&program, &["-j"], "").success()
    };
    assert_eq!(threads_used("thread (spin 200000 i)"), "many");
    assert_eq!(threads_used("thread (head (sort subi [spin 200000 i, deref count]))"), "many");
    assert_eq!(threads_used("modref count i; thread (spin 200000 i)"), "one");
    assert_eq!(threads_used("get counting (modi i 4) i"), "one");
}

#[test]
fn threads_share_what_they_capture() {
    let program = "mexpr
        let words = create 300 (lam i. foldl (lam s. lam j. cons (int2string j) s) [] (range 0 (addi 40 (modi i 7)) 1)) in
        let prefix = foldl snoc [] (head words) in
        let work = lam i.
          let own = get words (modi (spin 20000 i) 300) in
          (snoc prefix (last own), set own 1 (int2string i), map (concat (get own 30)) own, divf 1e-50 (int2float i))
        in
        let show = lam row. match row with (a, b, c, x) in join [last a, get b 1, join c, float2string x] in
        iter (lam. iter (lam row. print (show row)) (create 600 work)) (make 3 ())";
    let wanted = run(program, &[], "").success();
    for (compiler, cflags) in [("gcc", ""), ("clang", ""), ("gcc", SANITIZERS)] {
        assert!(run(program, &["-j", "--cc", compiler], cflags).success() == wanted);
    }
}

#[test]
fn the_first_failure_is_the_one_reported() {
    let program = "mexpr print \"before\";
        print (create 400 (lam i. if lti (spin 200000 i) 0 then '?' else get (make 150 'x') i))";
    let outcome = run(program, &["-j"], "");
    outcome.assert_fails(1, "main.mc:5:74: error: index 150 is");
    assert_eq!(outcome.stdout, "before");
}

#[test]
fn threads_have_deep_stacks_too() {
    let program = |deepest: &str| {
        format!(
            "recursive let depth = lam n. if eqi n 0 then 0 else addi 1 (depth (subi n 1)) end
             mexpr print (int2string (foldl addi 0 (create 16 (lam i. depth (if eqi i 9 then {deepest} else 3000000)))))"
        )
    };
    for compiler in ["gcc", "clang"] {
        let flags = ["-j", "--cc", compiler];
        assert_eq!(run(&program("3000000"), &flags, "").success(), "48000000");
        run(&program("-1"), &flags, "").assert_fails(1, "nested too deeply");
    }
}
