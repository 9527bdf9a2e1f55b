//! Sundials and Ipopt, against published answers.

use std::f64::consts::PI;

use statrs::function::gamma::gamma;

use crate::support::{C, Folder, OCAML, ROOT, Run, SANITIZERS, TARGETS, assert_close};

fn assert_example(name: &str, check: impl Fn(&str)) {
    for (target, cflags) in [(C, ""), (C, SANITIZERS), (OCAML, "")] {
        let (folder, example) = (Folder::new(), format!("{ROOT}/examples/{name}"));
        check(
            &folder
                .braidc(&["run", &example])
                .args(target)
                .env("CFLAGS", cflags)
                .outcome()
                .success(),
        );
    }
}

/// The reference solution of the Test Set for IVP Solvers (Mazzia and Magherini, 2008).
#[test]
fn robertsons_kinetics() {
    let wanted = "1e11 0.2083340149701255e-7 0.8333360770334713e-13 0.9999999791665050";
    assert_example("robertson.mc", |output| {
        assert_close(output.lines().last().unwrap(), wanted, 1e-5)
    });
}

/// From the horizontal, the period is an elliptic integral, and the tension ends at three weights.
#[test]
fn the_pendulum() {
    let period = gamma(0.25).powi(2) / (PI * 9.81).sqrt();
    let wanted = format!("period {period} tension {}", 3.0 * 9.81);
    assert_example("pendulum.mc", |output| assert_close(output, &wanted, 1e-6));
}

#[test]
fn hock_and_schittkowskis_problem_71() {
    let wanted = "objective 17.0140173 at 1 4.7429994 3.8211503 1.3794082";
    assert_example("optimum.mc", |output| assert_close(output, wanted, 1e-7));
}

#[test]
fn without_the_libraries_their_utests_are_pruned() {
    let folder = Folder::new();
    folder.write(
        "cc",
        "#!/bin/sh\ncase \"$*\" in *-lsundials*|*-lipopt*) exit 1;; esac\nexec cc \"$@\"\n",
    );
    for target in ["c", "ocaml"] {
        let test = |flags: &str| {
            folder.shell(&format!("chmod +x cc; $BRAIDC test --target {target} {flags} '{ROOT}'/stdlib/mcore/{{sundials,ipopt}}"))
        };
        let hidden = test("--cc ./cc");
        assert!(
            hidden.stderr.contains("install libsundials-dev")
                && hidden.stderr.contains("install coinor-libipopt-dev"),
            "{hidden:?}"
        );
        assert!(hidden.success().contains("utests: 1 passed, 14 pruned"));
    }
}

#[test]
fn a_failure_in_a_callback_stops_the_program_at_its_place() {
    let program = |rhs: &str| {
        format!(
            "include \"sundials/cvode.mc\" mexpr let y = tensorCreateCArrayFloat [1] (lam. 1.) in let again = ref (lam. ()) in
let rhs = lam. lam y. lam slope. {rhs} in
let lsolver = cvodeDlsSolver (cvodeDlsDense y (sundialsMatrixDense 1)) in
let s = cvodeInit {{lmm = cvodeLMMBDF, tol = cvodeDefaultTolerances, lsolver = lsolver, rhs = rhs, t0 = 0., y0 = y}} in
let solve = lam. cvodeSolveNormal {{s = s, tend = 1., y = y}}; () in
modref again solve; print \"before\"; solve (); print \"after\""
        )
    };
    for (rhs, complaint) in [
        ("tensorSetExn slope [1] 0.", "main.mc:2:34: error: on axis 0"),
        ("deref again ()", "cannot use the session"),
    ] {
        for target in TARGETS {
            let folder = Folder::new();
            folder.write("main.mc", program(rhs));
            let outcome = folder.braidc(&["run", "main.mc"]).args(target).outcome();
            outcome.assert_fails(1, complaint);
            assert_eq!(outcome.stdout, "before");
        }
    }
}
