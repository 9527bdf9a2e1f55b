//! Binding maps, conversions, package detection and the pruning of utests.

use crate::support::{Folder, ROOT, Run, TARGETS};

const HEADER: &str = "include \"map.mc\" include \"ocaml/ast.mc\"";

/// With the program as `main.mc`, and a map that binds `f` by these fields, on its third line.
fn bound(program: &str, fields: &str) -> Folder {
    let folder = Folder::new();
    folder.write("main.mc", program);
    let map = format!("{HEADER}\nlet mainMap = mapFromSeq cmpString [\n(\"f\", [{{{fields}}}])]");
    folder.write("main.ext-ocaml.mc", map);
    folder
}

#[test]
fn values_cross_in_both_directions() {
    for (mcore, ocaml, value) in [
        ("Int", "int", "negi 7"),
        ("Float", "float", "2.5"),
        ("Bool", "bool", "true"),
        ("String", "string", "\"å→𝄞\\\"\""),
        ("[Float]", "float array", "[1.5, 2.5]"),
        ("[[Int]]", "int list array", "[[1], [], [2, 3]]"),
        ("(String, [Float], Int)", "(string * float list * int)", "(\"a\", [0.5], 3)"),
    ] {
        let program =
            format!("external f : {mcore} -> [{mcore}] utest f ({value}) with [{value}, {value}]");
        let fields = format!("expr = \"fun x -> [x; x]\", ty = \"{ocaml} -> {ocaml} list\"");
        let report = bound(&program, &fields).braidc(&["test", "main.mc"]).outcome().success();
        assert!(report.contains("utests: 1 passed"), "{report}");
    }
}

#[test]
fn a_map_brings_its_own_ocaml_file_and_maps_record_fields() {
    let folder = bound(
        "external f : {x : Float, name : String} -> {x : Float, name : String}
         utest f {x = 1.5, name = \"a\"} with {x = 3.0, name = \"aa\"}",
        r#"expr = "Shapes.double", sources = ["shapes.ml"], ty =
           let point = otyrecordext_ "Shapes.t" [{label = "size", asLabel = "x", ty = "float"},
                                                 {label = "text", asLabel = "name", ty = "string"}] in
           tyarrow_ point point"#,
    );
    let shapes = "type t = { size : float; text : string }
        let double p = { size = 2. *. p.size; text = p.text ^ p.text }";
    folder.write("shapes.ml", shapes);
    folder.braidc(&["test", "main.mc"]).outcome().success();
    folder.write("shapes.ml", format!("{shapes}\nlet wrong = 1 + true"));
    folder.braidc(&["test", "main.mc"]).outcome().assert_fails(1, "shapes.ml:3:");
}

#[test]
fn faults_name_their_place() {
    let call = "external f ! : Int -> Int\nmexpr\nexit (f 0)";
    let successor = r#"expr = "succ", ty = "int -> int""#;
    for (program, fields, complaints) in [
        ("external f : Int -> Int\nmexpr\nmap f [1]", successor, ["main.mc:3:5", "applied"]),
        ("external f : Int\nexternal f : Int", successor, ["main.mc:2:10", "twice"]),
        (call, r#"expr = "succ", ty = "string -> int""#, ["main.mc:1:16", "`Int` cannot be"]),
        (call, r#"expr = "succ", ty = "int ->""#, ["main.ext-ocaml.mc:3:2", "not an OCaml type"]),
        (call, r#"expr = "sukc", ty = "int -> int""#, ["main.ext-ocaml.mc:3:2", "sukc"]),
        (call, r#"expr = "(succ", ty = "int -> int""#, ["main.ext-ocaml.mc:3:2", "Syntax"]),
        (call, r#"expr = "not", ty = "int -> int""#, ["main.ext-ocaml.mc:3:2", "bool"]),
        (call, r#"expr = "fun _ -> raise Exit", ty = "int -> int""#, ["main.mc:3:7", "Exit"]),
        (call, r#"expr = head [], ty = "int""#, ["main.ext-ocaml.mc:2:5", "evaluated"]),
        (
            call,
            r#"expr = recursive let spin = lam n. spin (addi n 1) in spin 0, ty = "int""#,
            ["main.ext-ocaml.mc:2:5", "evaluated"],
        ),
        (call, &format!(r#"{successor}, libraries = ["absent"]"#), ["main.mc:", "`absent`"]),
        (call, &format!(r#"{successor}, cLibraries = ["absent"]"#), ["main.mc:", "`absent`"]),
    ] {
        let outcome = bound(program, fields).braidc(&["run", "main.mc"]).outcome();
        complaints.iter().for_each(|complaint| outcome.assert_fails(1, complaint));
    }
}

#[test]
fn a_tensor_of_the_wrong_kind_is_a_run_time_error() {
    let program =
        "external f ! : Tensor[Float] -> Int\nmexpr\nexit (f (tensorCreateDense [1] (lam. 0.0)))";
    let fields = r#"expr = "Bigarray.Array1.dim", ty = tyarrow_ (otybaarrayclayoutfloat_ 1) "int""#;
    bound(program, fields).braidc(&["run", "main.mc"]).outcome().assert_fails(1, "main.mc:3:7");
}

/// Gives findlib a path with only the package that it insists on.
const HIDE_ZARITH: &str = r#"mkdir -p packages/threads; touch packages/threads/META
    lib=$(ocamlfind printconf stdlib)
    printf 'path="%s"\nstdlib="%s"\n' "$PWD/packages" "$lib" > findlib.conf
    export OCAMLFIND_CONF=$PWD/findlib.conf OCAMLPATH="#;

#[test]
fn utests_are_pruned_exactly_while_their_package_is_missing() {
    let folder = Folder::new();
    let braidc = |setting: &str, args: &str| {
        folder.shell(&format!("{setting}\n$BRAIDC {args} '{ROOT}/examples/factorial.mc'"))
    };
    for _ in 0..2 {
        assert!(braidc("", "test").success().contains("utests: 1 passed"));
        let hidden = braidc(HIDE_ZARITH, "externals").success();
        assert!(hidden.contains("`zarith`"), "{hidden}");
        braidc(HIDE_ZARITH, "run").assert_fails(1, "`zarith`");
    }
    let source = std::fs::read_to_string(format!("{ROOT}/examples/factorial.mc")).unwrap();
    folder
        .write("factorial.mc", source.split("mexpr").next().unwrap().to_owned() + "utest 1 with 1");
    folder.shell(&format!("cp '{ROOT}/examples/factorial.ext-ocaml.mc' .")).success();
    let test = |setting: &str, flag: &str| {
        folder.shell(&format!("{setting}\n$BRAIDC test {flag} factorial.mc"))
    };
    assert!(test("", "").success().contains("utests: 2 passed\n"));
    let pruned = test(HIDE_ZARITH, "");
    assert!(pruned.stderr.contains("1 utest was pruned") && pruned.stderr.contains("`zarith`"));
    assert!(pruned.success().contains("utests: 1 passed, 1 pruned"));
    assert_eq!(test(HIDE_ZARITH, "--disable-prune-warning").stderr, "");
    assert!(test(HIDE_ZARITH, "--debug-prune-utests").stderr.contains("factorial.mc:15:1: pruned"));
    test(HIDE_ZARITH, "--disable-prune-utests").assert_fails(1, "`zarith`");
    assert!(test("", "").success().contains("utests: 2 passed\n"));
}

#[test]
fn the_librarys_externals_are_bound_on_both_targets() {
    for target in TARGETS {
        let listing = Folder::new().braidc(&["externals"]).args(target).outcome().success();
        assert!(listing.contains("externalExp\n") && !listing.contains("needs"), "{listing}");
    }
}

#[test]
fn an_external_that_is_bound_only_for_ocaml_chooses_that_target() {
    let folder =
        bound("external f : Int -> Int\nmexpr exit (f 41)", r#"expr = "succ", ty = "int -> int""#);
    let run = |flags: &[&str]| folder.braidc(&["run", "main.mc"]).args(flags).outcome();
    run(&[]).assert_fails(42, "the target is OCaml, since the external `f`");
    run(&["-j"]).assert_fails(2, "`f` is bound only for OCaml");
    run(&["--target", "c"]).assert_fails(1, "`f` is bound only for OCaml");
    folder.write("main.mc", "external f : Int -> Int utest f 1 with 2 utest 1 with 1");
    let report = folder.braidc(&["test", "main.mc", "--target", "c"]).outcome().success();
    assert!(report.contains("1 passed, 1 pruned"), "{report}");
}

#[test]
fn a_private_int_may_be_declared_an_int() {
    let folder = bound(
        "external f : Int -> Int utest f 1 with 2",
        r#"expr = "Id.next", ty = "int -> int", sources = ["id.ml"]"#,
    );
    let id = "include (struct type t = int let next = succ end
        : sig type t = private int val next : int -> t end)";
    folder.write("id.ml", id);
    folder.braidc(&["test", "main.mc"]).outcome().success();
}
