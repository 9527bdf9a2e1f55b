use braidc_ir::interface::Primitive;
use itertools::Itertools;

use super::*;

fn values(text: &str) -> Vec<Value> {
    parse_values(text.as_bytes()).unwrap()
}

fn shown(bytes: impl AsRef<[u8]>) -> String {
    parse_values(bytes.as_ref()).map_or_else(|error| error.to_string(), |it| it.iter().join(" "))
}

fn binary(values: &[Value]) -> Vec<u8> {
    let mut bytes = Vec::new();
    values.iter().for_each(|value| value.write_binary(&mut bytes).unwrap());
    bytes
}

#[test]
fn text_is_read_with_the_type_of_its_first_element() {
    for (text, expected) in [
        ("1 1.5 1e3 true", "1i32 1.5f64 1000.0f64 true"),
        ("[1u8, 2, 0xff,]", "[1u8, 2u8, 255u8]"),
        ("\u{feff}-- note\r\n[[1f32], [-f32.inf]] f16.nan", "[[1.0f32], [-f32.inf]] f16.nan"),
        ("0x1f32 0b101i8 1_000 0x1.8p1f32", "7986i32 5i8 1000i32 3.0f32"),
        ("-128i8 255i8 18446744073709551615u64", "-128i8 -1i8 18446744073709551615u64"),
        ("empty([0][3]bool) \"hi\"", "empty([0][3]bool) [104u8, 105u8]"),
    ] {
        assert_eq!(shown(text), expected);
    }
}

#[test]
fn bad_text_is_refused_with_its_place() {
    for (text, expected) in [
        ("1.5u8", "1:1: expected a value of type u8, found `1.5u8`"),
        ("[1,\n 2i64]", "2:2: expected a value of type i32, found `2i64`"),
        ("[[1], [2, 3]]", "1:13: this row has length 2, but those before it have length 1"),
        ("[1", "1:3: expected `]`, found nothing"),
        ("[]", "1:2: expected a value, found `]`"),
        ("inf", "1:1: expected a value, found `inf`"),
        ("empty([2]i32)", "1:13: the shape of an empty array must have a size of 0"),
    ] {
        assert_eq!(shown(text), expected);
    }
    assert_eq!(shown("[".repeat(100_000)), "1:256: expected a value, found `[`");
}

#[test]
fn binary_has_the_documented_layout_and_mixes_with_text() {
    let bytes = b"b\x02\x01 i16\x02\0\0\0\0\0\0\0\x01\0\xfe\xff";
    assert_eq!(binary(&values("[1i16, -2]")), bytes);
    assert_eq!(shown([b"true ", &bytes[..], b"\n7"].concat()), "true [1i16, -2i16] 7i32");
    assert_eq!(
        shown(&bytes[..18]),
        " byte 15: the value is cut short: 4 bytes must follow, but 3 do"
    );
    assert_eq!(
        shown(b"b\x02\x01 i64\0\0\0\0\0\0\0\x40"),
        " byte 0: `[4611686018427387904]i64` is too large"
    );
}

#[test]
fn any_value_survives_both_formats() {
    let mut rng = fastrand::Rng::with_seed(1);
    for element in Primitive::ALL.into_iter().cycle().take(1200) {
        let shape = (0..rng.usize(..4)).map(|_| rng.u64(..5)).collect();
        let mut random = generate(&[Generator::Any(Type { shape, element })], rng.u64(..)).unwrap();
        if element.is_float() {
            rng.fill(&mut random[0].bytes);
        }
        assert_eq!(parse_values(&binary(&random)).unwrap(), random);
        let text = random[0].to_string();
        // Text does not keep the payload of a NaN.
        if !text.contains("nan") {
            assert_eq!(values(&text), random, "{text}");
        }
    }
}

#[test]
fn random_floats_fill_the_unit_interval_and_follow_the_seed() {
    let wanted = [Generator::Any(Type { shape: vec![10_000], element: Primitive::F32 })];
    let drawn = generate(&wanted, 1).unwrap();
    assert_eq!(drawn, generate(&wanted, 1).unwrap());
    assert_ne!(drawn, generate(&wanted, 2).unwrap());
    let count_in = |range: std::ops::RangeInclusive<f64>| {
        drawn[0].elements().filter(|it| matches!(it, Scalar::Float(x) if range.contains(x))).count()
    };
    assert_eq!(count_in(0.0..=1.0), 10_000);
    assert!((4_800..5_200).contains(&count_in(0.0..=0.5)));
}

#[test]
fn floats_are_compared_with_one_tolerance_for_each_value() {
    let difference = |found, expected| first_difference(&values(found), &values(expected));
    assert_eq!(difference("[1.9, 1000.0]", "[0.0, 1000.0]"), None);
    assert_eq!(difference("[0.001, f64.nan, f64.inf]", "[0.0, f64.nan, f64.inf]"), None);
    for (found, expected, text) in [
        ("-1001.0", "-1000.0", "result 1: expected -1000.0f64, found -1001.0f64"),
        ("f32.nan", "0f32", "result 1: expected 0.0f32, found f32.nan"),
        ("1 1i64", "1 1", "result 2: expected a value of type i32, found one of type i64"),
        ("1", "1 [true]", "expected (i32, [1]bool), found (i32)"),
        (
            "[[1, 2], [0, 0]]",
            "[[1, 2], [3, 4]]",
            "result 1: expected 3i32, found 0i32 at [1, 0] (wrong elements: 2 of 4)",
        ),
    ] {
        assert_eq!(difference(found, expected).as_deref(), Some(text));
    }
}

#[test]
fn all_the_blocks_of_a_program_are_read() {
    let plan = TestPlan::parse(
        "-- Sums.\n-- ==\n-- tags { slow no_c }\n-- input { [1,\n--  2] } output { 3 }\n\
         -- \"big\" compiled input @ a.in.gz error: ^a.{b}$\n-- structure gpu { Map/Loop 1 }\n\
         -- warning: unused\ndef main = 0\n\n\
         -- ==\n-- entry: f g\n-- random input { 2i64 [2]f32 } auto output\n\
         -- script input { f {x = \"}\"} }\n",
    )
    .unwrap();
    assert_eq!(plan.tags, ["slow", "no_c"]);
    assert_eq!(plan.warnings.iter().join(" "), "unused");
    let [sum, big, random, script] = &plan.cases[..] else { panic!("{plan:?}") };
    assert_eq!((sum.line, &sum.entries[0][..]), (4, "main"));
    assert_eq!(sum.input, Input::Given(Data::Inline(values("[1, 2]"))));
    assert!(matches!(&sum.expected, Expected::Output(Data::Inline(it)) if *it == values("3")));
    assert_eq!((big.name.as_deref(), &big.tags[0][..]), (Some("big"), "compiled"));
    assert_eq!(big.input, Input::Given(Data::File("a.in.gz".into())));
    assert!(matches!(&big.expected, Expected::Failure(it) if it.matches("a\n{b}")));
    assert_eq!(random.entries, ["f", "g"]);
    let floats = Generator::Any(Type { shape: vec![2], element: Primitive::F32 });
    let size = Generator::Constant(values("2i64").remove(0));
    assert_eq!(random.input, Input::Random(vec![size, floats]));
    assert!(matches!(random.expected, Expected::AutoOutput));
    assert_eq!(script.input, Input::Script(Script::Inline("f {x = \"}\"}".into())));
    assert!(matches!(script.expected, Expected::Success));
}

#[test]
fn a_block_may_expect_a_refusal() {
    let refusal = |program| TestPlan::parse(program).unwrap().refusal;
    assert!(refusal("def main = 0").is_none());
    assert!(refusal("-- ==\n-- error:\n").unwrap().matches("anything"));
    let pattern = refusal("-- ==\r\n-- error: \\[n\\] unused\r\n").unwrap();
    assert!(pattern.matches("size [n] unused") && !pattern.matches("size n unused"));
}

#[test]
fn a_faulty_block_is_refused_with_its_place_in_the_program() {
    let error = |program| TestPlan::parse(program).unwrap_err().to_string();
    assert_eq!(error("\n-- ==\n-- input { 1 x }"), "3:14: expected a value, found `x`");
    assert_eq!(
        error("-- ==\n-- input { 1 } ouput { 1 }"),
        "2:16: expected a test case, such as `input { 1 } output { 2 }`, found `ouput`"
    );
}
