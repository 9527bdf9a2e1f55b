//! The stack and the heap of programs with objects, on the C target.

use crate::support::{Folder, SANITIZERS};

/// Gives what it prints, and its peak memory in MiB. `cflags` replace the usual optimisation level.
fn measure(program: &str, cflags: &str) -> (String, u64) {
    let folder = Folder::new();
    folder.write("main.mc", format!("include \"string.mc\"\n{program}"));
    let script =
        format!("CFLAGS='{cflags}' $BRAIDC build main.mc; /usr/bin/time -o peak -f %M ./main");
    let output = folder.shell(&script).success();
    (output, folder.read("peak").trim().parse::<u64>().unwrap() / 1024)
}

#[test]
fn a_list_of_ten_million_cells_is_built_walked_and_freed() {
    let program = "type Cells con End : () -> Cells con Cell : (Cells, Int) -> Cells
        recursive
          let build = lam n. lam rest. if eqi n 0 then rest else build (subi n 1) (Cell (rest, n))
          let sum = lam total. lam cells. match cells with Cell (rest, n) then sum (addi total n) rest else total
        end
        mexpr iter (lam n. let cells = build n (End ()) in print (int2string (addi (sum 0 cells) (sum 0 cells)))) (make (addi 2 (length argv)) 10000000)";
    let (output, peak) = measure(program, "");
    assert_eq!(output, "100000010000000".repeat(3));
    assert!(peak < 260, "{peak} MiB");
    assert_eq!(measure(&program.replace("addi 2", "addi 0"), SANITIZERS).0, "100000010000000");
}

/// Every level has two children that die, so the freeing cannot simply follow one.
#[test]
fn a_deep_comb_is_freed() {
    let program = "type Comb con Tip : () -> Comb con Fork : (Comb, [Int], Comb) -> Comb
        mexpr let grow = lam comb. lam i. Fork (comb, [i], Fork (Tip (), [i], Tip ())) in
        match foldl grow (Tip ()) (range 0 (muli (length argv) 200000) 1) with Fork (_, [i], _) in print (int2string i)";
    assert_eq!(measure(program, SANITIZERS).0, "199999");
}

#[test]
fn tail_calls_need_no_help_from_the_c_compiler() {
    let program = "recursive
          let ping = lam n. lam k. if eqi n 0 then k 0.5 else pong (subi n 1) [n] k
          let pong = lam n. lam s. lam k. if null s then k 0. else ping n k
          let chain = lam n. lam k. if eqi n 0 then k () else (get steps (modi n 2)) (subi n 1) (lam. k ()) (lam n. lam. chain n k)
          let steps = [lam n. lam k. lam next. next n k, lam n. lam k. lam next. next n (lam. ())]
        end
        mexpr
        let n = muli (length argv) 100000000 in
        let step = ref (lam i : Int. lam sum : Int. sum) in
        modref step (lam i. lam sum. if eqi i 0 then sum else (deref step) (subi i 1) (addi sum 2));
        print (int2string ((deref step) n 0));
        ping (divi n 10) (lam x. print (float2string x));
        chain (divi n 10) (lam. print \"!\")";
    for cflags in ["", "-O0"] {
        let (output, peak) = measure(program, cflags);
        assert_eq!(output, "2000000000.5!");
        assert!(peak < 16, "{peak} MiB");
    }
}

#[test]
fn cells_of_one_size_make_room_for_those_of_another() {
    let program = "mexpr iter (lam size. print (int2string (length (create (divi 4000000 size) (lam i. make size i))))) (range 8 (muli 48 (length argv)) 4)";
    let (_, peak) = measure(program, "");
    assert!(peak < 130, "{peak} MiB");
}

#[test]
fn a_sequence_that_is_appended_to_itself_is_freed() {
    let program = "type Tree con Node : [Tree] -> Tree
        mexpr let grow = lam trees. lam. concat (snoc trees (Node trees)) [Node trees] in
        print (int2string (length (foldl grow [] (make (muli (length argv) 300) ()))))";
    assert_eq!(measure(program, SANITIZERS).0, "600");
}

/// With a copy for each step, this would take hours.
#[test]
fn a_sequence_that_nothing_else_sees_is_set_in_place() {
    let program = "mexpr let n = muli (length argv) 2000000 in
        let sums = foldl (lam s. lam i. set s i (addi i (get s (subi i 1)))) (make n 0) (range 1 n 1) in
        print (int2string (last sums))";
    assert_eq!(measure(program, "").0, "1999999000000");
}
