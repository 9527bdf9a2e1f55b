//! What the optimiser makes of small programs: the answer first, and then the shape.

use crate::support::{Folder, Run, assert_value};

fn source_and_ir(program: &str, pass: &str) -> String {
    let ir = Folder::with(program)
        .braidc(&["emit", "main.hk", &format!("--ir={pass}")])
        .outcome()
        .success();
    let main = ir.split_inclusive("\n}\n").find(|function| function.contains("fn main")).unwrap();
    format!("{program}\n----\n{main}")
}

#[test]
fn an_array_fuses_into_its_sum() {
    let program = "fn n nat:\n  a = array i of n: sin(i)\n  summate i from 0 to n: a[i] * a[i]";
    assert_value(program, &["2"], &1f64.sin().powi(2).to_string());
    insta::assert_snapshot!(source_and_ir(program, "hoist-pure"));
}

#[test]
fn filtered_sums_become_a_histogram() {
    let program =
        "fn z array(nat):\n  array k of 100: summate i from 0 to size(z): if z[i] == k: 1 else: 0";
    assert_value(program, &["[1,0,1,500]"], &format!("1 2{}", " 0".repeat(98)));
    insta::assert_snapshot!(source_and_ir(program, "hoist-pure"));
}

#[test]
fn a_product_of_exponentials_is_a_sum() {
    let program = "fn x array(real):\n  log(product i from 0 to size(x): exp(x[i]))";
    assert_value(program, &["[-1000,-2000]"], "-3000");
    insta::assert_snapshot!(source_and_ir(program, "hoist-pure"));
}

#[test]
fn work_that_needs_no_draw_leaves_the_sampling_loop() {
    let program = "fn w array(prob):\n  k <~ categorical(w)\n  return k + summate i from 0 to size(w): log(w[i])";
    assert_value(program, &["[0,2]", "-n1"], "-inf");
    let ir = source_and_ir(program, "hoist-pure");
    let (before, sampling) = ir.split_once("stream").unwrap();
    assert!(
        before.contains("collect") && !sampling.contains("collect") && !sampling.contains("log"),
        "{ir}"
    );
}

#[test]
fn generated_code_reads_like_the_source() {
    let folder = Folder::with(
        "fn xs array(real):\n  total = summate i from 0 to size(xs): xs[i]\n  total / size(xs)",
    );
    let program_in = |flags: &[&str], marker: &str| {
        let code = folder.braidc(&["emit", "main.hk"]).args(flags).outcome().success();
        code[code.find(marker).unwrap()..].to_owned()
    };
    insta::assert_snapshot!("c", program_in(&[], "// The program.\n"));
    insta::assert_snapshot!(
        "ocaml",
        program_in(&["--target", "ocaml", "-O0"], "(* The program. *)")
    );
}
