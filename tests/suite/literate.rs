//! Literate programs, and FutharkScript in test blocks. ffmpeg is the independent reader of
//! pictures, video and sound.

use std::fs;

use statrs::distribution::{Beta, ContinuousCDF};

use crate::support::{Folder, OCAML, Outcome, ROOT, Run, numbers};

fn literate(folder: &Folder, flags: &[&str]) -> Outcome {
    folder.braidc(&["literate", "doc.fut"]).args(flags).outcome()
}

fn folder_with(program: &str) -> Folder {
    let folder = Folder::new();
    folder.write("doc.fut", program);
    folder
}

fn links(markdown: &str) -> Vec<&str> {
    markdown.lines().filter_map(|line| line.strip_prefix("![](")?.split(')').next()).collect()
}

fn decoded(folder: &Folder, file: &str, flags: &str) -> Vec<u8> {
    folder.shell(&format!("ffmpeg -y -v error -i '{file}' {flags} decoded")).success();
    fs::read(folder.path("decoded")).unwrap()
}

fn pixels(folder: &Folder, file: &str) -> Vec<u8> {
    decoded(folder, file, "-fps_mode passthrough -f rawvideo -pix_fmt rgb24")
}

/// The lines of the directives that it computed.
fn computed(folder: &Folder) -> Vec<u32> {
    let outcome = literate(folder, &["-v"]);
    assert_eq!(outcome.status, Some(0), "{}", outcome.stderr);
    let places = outcome.stderr.lines().filter_map(|line| line.strip_prefix("computing doc.fut:"));
    places.map(|place| place.split(':').next().unwrap().parse().unwrap()).collect()
}

/// Each expression is followed by its value, or by `!` and a part of its error.
fn assert_values(
    folder: &Folder,
    file: &str,
    program: &str,
    flags: &[&str],
    cases: &[(&str, &str)],
) {
    let mark = if file.ends_with(".hk") { "#" } else { "--" };
    let directives = cases.iter().map(|(expr, _)| format!("\n{mark} > :covert {expr}\n{mark}\n"));
    folder.write(file, format!("{program}\n{}", directives.collect::<String>()));
    let outcome = folder.braidc(&["literate", file]).args(flags).outcome();
    let has_failures = cases.iter().any(|(_, wanted)| wanted.starts_with('!'));
    assert_eq!(outcome.status, Some(has_failures.into()), "{}", outcome.stderr);
    let markdown = folder.read("doc.md");
    let pieces: Vec<_> = markdown.split("```\n").collect();
    let results = pieces[pieces.len() - 1 - 2 * cases.len()..].chunks(2);
    for ((expr, wanted), result) in cases.iter().zip(results) {
        let (has_failed, found) = (result[0].contains("**FAILED**"), result[1].trim_end());
        let is_right = match wanted.strip_prefix('!') {
            Some(complaint) => has_failed && found.contains(complaint),
            None => !has_failed && found == *wanted,
        };
        assert!(is_right, "{expr} gave {found}, not {wanted}");
    }
}

#[test]
fn prose_code_and_results_are_laid_out_whatever_the_line_ends() {
    let program = "-- # Title\n--\n-- > A quotation.\n\ndef fact (n: i32) =\n  -- Kept.\n  \
        i32.product (1...n)\n\n-- > (fact 10,\n--    fact 15)\n-- > :covert fact 3\n\n\
        -- > :brief :img [[true]];\n-- file: dot.png\n\n-- ==\n-- input { 1 }";
    let wanted = "# Title\n\n> A quotation.\n\n```futhark\ndef fact (n: i32) =\n  -- Kept.\n  \
        i32.product (1...n)\n```\n\n```\n> (fact 10,\n   fact 15)\n```\n\n\
        ```\n(3628800i32, 2004310016i32)\n```\n\n\n```\n6i32\n```\n\n\n\
        ```\n> :img [[true]]\n```\n\n![](doc-img/dot.png)\n\n\n```futhark\n-- ==\n-- input { 1 }\n```\n";
    let folder = Folder::new();
    for text in [program.to_owned(), format!("\u{feff}{program}\n").replace('\n', "\r\n")] {
        folder.write("doc.fut", text);
        folder.braidc(&["futhark", "literate", "--backend=c", "doc.fut"]).outcome().success();
        assert_eq!(folder.read("doc.md"), wanted);
    }
}

#[test]
fn scripts_pass_every_kind_of_value() {
    let program = "import \"library\"
type point = {x: f32, y: f32}
type pair = (i32, i32)
def byte (x: u8) = x
def half (x: f32) = x / 2
def add (a: i64) (b: i64) = a + b
def swap ((a, b): pair) : pair = (b, a)
def both (n: i32) = (n, n + 1)
def scaled ((a, b): pair) (k: i32) = k * (a - b)
def flip ({x, y}: point) : point = {x = y, y = x}
def xs (points: []point) = map (.x) points
def line (n: i64) : []point = tabulate n (\\i -> {x = f32.i64 i, y = 1})
def grid (n: i64) = tabulate_2d n n (\\i j -> i * n + j)
def halved (n: i32) : #odd | #half i32 = if n % 2 == 0 then #half (n / 2) else #odd
def or_zero (it: #odd | #half i32) = match it case #half n -> n case #odd -> 0
def zeroed (all: *[]i64) = all with [0] = 0
def row (n: i64) = map (+ 1) (iota n)
def count (text: []u8) = length text";
    let cases = [
        ("(byte 255, half 3, half 1e-1, tripled 2)", "(255u8, 1.5f32, 0.05f32, 6i32)"),
        (
            "(1, 5000000000, -2.5, [1, 2.5], [1, 2u8], f32.inf, ())",
            "(1i32, 5000000000i64, -2.5f64, [1.0f64, 2.5f64], [1u8, 2u8], f32.inf, ())",
        ),
        ("(add (1, 2), add 1i32 -2, let more = add 1 in more 2)", "(3i64, -1i64, 3i64)"),
        ("(swap (both 1), scaled (swap (1, 5)), scaled ((1, 2), 3)).0", "(2i32, 1i32)"),
        ("scaled (swap (1, 5)) 2", "8i32"),
        ("flip {y = 1, x = 2}", "{x=1.0f32, y=2.0f32}"),
        ("xs [{x = 3, y = 0}, flip {x = 0, y = 4}]", "[3.0f32, 4.0f32]"),
        ("line 2", "[{x=0.0f32, y=1.0f32}, {x=1.0f32, y=1.0f32}]"),
        ("grid 2", "[[0i64, 1i64],\n[2i64, 3i64]]"),
        (
            "let g = grid 3 let (a, _) = both 1 in (g[2, a], g[1], [g[0, 1], 7])",
            "(7i64, [3i64, 4i64, 5i64], [1i64, 7i64])",
        ),
        ("(halved 1, halved 8, or_zero (halved 8))", "(#odd, #half 4i32, 4i32)"),
        ("let r = row 2 in (zeroed r, r, zeroed (row 1))", "([0i64, 2i64], [1i64, 2i64], [0i64])"),
        (
            "(count \"a\\\"é\", count empty([0]u8), count ($loadbytes \"data\"))",
            "(4i64, 0i64, 5i64)",
        ),
        ("add ($loaddata \"data\")", "42i64"),
        ("swap ($restore \"(i32, i32)\" \"data\")", "(2i32, 40i32)"),
        ("half 0x1f32", "3993.0f32"),
        ("byte 256", "!argument 1 of `byte`: 256 is out of range for u8"),
        ("byte 1.5", "!expected u8, found 1.5"),
        ("half 1f64", "!expected f32, found a value of type f64"),
        ("add 1 2 3", "!`add` takes (i64, i64), but is given (i32, i32, i32)"),
        ("add 1", "!all of `add`'s arguments"),
        ("absent 1", "!no top-level definition `absent`"),
        ("zeroed (row 0)", "!out of bounds"),
        ("(row 2)[2]", "!2"),
        ("(both 1).2", "!a record with the field `2`"),
        ("$loaddata \"absent\"", "!cannot read `absent`"),
        ("$loadimg \"short.png\"", "!cannot load `short.png`"),
        (":img row 2", "!expected a two-dimensional array"),
        (":img grid 0", "!expected a two-dimensional array"),
        (":plot2d (row 2, row 3)", "!one length, but have 2, 3"),
        ("add 1 1", "2i64"),
    ];
    for flags in [&[], OCAML] {
        let folder = Folder::new();
        folder.write("library.fut", "def tripled (x: i32) = 3 * x");
        folder.write("data", "40 2\n");
        folder.write("short.png", b"\x89PNG\r\n\x1a\n");
        assert_values(&folder, "doc.fut", program, flags, &cases);
    }
}

#[test]
fn faulty_directives_are_all_shown_in_place_and_nothing_is_written() {
    let cases = [
        (":imag f", "1:7", "there is no directive `:imag`"),
        ("f (1,", "3:11", "expected an expression, found nothing"),
        ("300u8", "5:6", "`300u8` is out of range"),
        ("$loadimage \"a\"", "7:7", "did you mean `$loadimg`?"),
        (":img f; file: ../up.png", "9:20", "`file` must be a name with no folder"),
        (":video f;\n-- fps: 0", "12:9", "`fps` must be a whole number"),
        (":audio f;\n-- size: (1, 1)", "15:4", "no such setting"),
    ];
    let folder = folder_with(&cases.map(|(text, ..)| format!("-- > {text}\n\n")).concat());
    let outcome = literate(&folder, &[]);
    for (_, place, complaint) in cases {
        outcome.assert_fails(1, &format!("doc.fut:{place}\n"));
        outcome.assert_fails(1, complaint);
    }
    folder.write("doc.fut", "-- > :img 1\n");
    literate(&folder, &["--stop-on-error"]).assert_fails(1, "doc.fut:1:6: error: expected a two");
    literate(&folder, &["-o", "doc.fut"]).assert_fails(2, "is an input");
    assert!(!folder.path("doc.md").exists() && !folder.path("doc-img").exists());
}

#[test]
fn pictures_and_sound_hold_the_values_and_load_back() {
    let folder = folder_with(
        "-- > :img [[0x00ff8001u32, 0x80000000], [3, 0xffffff]]; file: colour.png
-- > :img [[-1.0, 0.5, 2.0]]; file: grey.bmp
-- > :audio [[0.5, -1.0, 2.0], [0.0, 0.25, -0.25]]; file: stereo.wav
-- > :audio [0u8, 128, 192]; file: mono.flac
",
    );
    literate(&folder, &[]).success();
    assert_eq!(
        pixels(&folder, "doc-img/colour.png"),
        [255, 128, 1, 0, 0, 0, 0, 0, 3, 255, 255, 255]
    );
    assert_eq!(pixels(&folder, "doc-img/grey.bmp"), [0, 0, 0, 128, 128, 128, 255, 255, 255]);
    let samples = [16384i16, 0, -32768, 8192, 32767, -8192].map(i16::to_le_bytes);
    assert_eq!(decoded(&folder, "doc-img/stereo.wav", "-f s16le"), samples.concat());

    fs::rename(folder.path("doc-img"), folder.path("made")).unwrap();
    folder.shell("head -c -4 made/stereo.wav > short.wav").success();
    folder.shell("ffmpeg -v error -f lavfi -i color=white:s=8x8 -frames:v 1 white.jpg").success();
    let cases = [
        ("($loadimg \"made/colour.png\")[0]", "[4294934529u32, 4278190080u32]"),
        ("($loadimg \"made/grey.bmp\")[0, 1]", "4286611584u32"),
        ("($loadimg \"white.jpg\")[7, 7]", "4294967295u32"),
        ("($loadaudio \"made/stereo.wav\")[1]", "[0.0f64, 0.25f64, -0.25f64]"),
        ("$loadaudio \"short.wav\"", "!cannot load `short.wav`: it is cut short"),
        ("$loadaudio \"made/mono.flac\"", "[[-1.0f64, 0.0f64, 0.5f64]]"),
    ];
    assert_values(&folder, "doc.fut", "def unused = 0i32", &[], &cases);
}

#[test]
fn videos_hold_the_frames_of_an_array_or_of_steps() {
    let folder = folder_with(
        "def shade (t: i64) = replicate 9 (replicate 15 (u8.i64 (50 * t)))
def frames (n: i64) = tabulate n shade
def step (by: i64) (state: *[1]i64) = let t = state[0] in (shade t, state with [0] = t + by)
def growing (n: i64) = (replicate n [true], n + 1)
-- > :video frames 5; loop: true
-- > :video (step 1, [0], 5); format: gif
-- > :video (step 1, [0], 5)
-- > :video (growing, 1, 2)
",
    );
    literate(&folder, &[]).assert_fails(1, "frame 1 is 1 by 2 pixels, but the first is 1 by 1");
    let markdown = folder.read("doc.md");
    assert!(markdown.contains("-video.webm){loop=\"true\"}\n") && links(&markdown).len() == 3);
    for link in links(&markdown) {
        let (found, tolerance) = (pixels(&folder, link), if link.ends_with("gif") { 0 } else { 6 });
        let wanted = (0..5).flat_map(|t| [50 * t; 9 * 15 * 3]);
        assert_eq!(found.len(), wanted.clone().count(), "{link}");
        assert!(found.iter().zip(wanted).all(|(a, b)| a.abs_diff(b) <= tolerance), "{link}");
    }
}

#[test]
fn plots_draw_the_points_at_any_scale() {
    for scale in ["e0", "e-200", "e200"] {
        let folder = folder_with(&format!(
            "-- > :plot2d ([0, 1, 4, 5, 6], [0{scale}, 3{scale}, 1{scale}, f64.nan, 2{scale}]); file: p.svg"
        ));
        literate(&folder, &[]).success();
        let svg = folder.read("doc-img/p.svg");
        let line = svg.lines().rfind(|line| line.starts_with("<polyline")).unwrap();
        let points = numbers(line.split("points=\"").nth(1).unwrap().split('"').next().unwrap());
        let [x0, y0, x1, y1, x2, y2] = points[..] else { panic!("{line}") };
        assert!(((x2 - x0) / (x1 - x0) - 4.0).abs() < 0.02 && x1 > x0, "{line}");
        assert!(((y1 - y0) / (y2 - y0) - 3.0).abs() < 0.02 && y1 < y0, "{line}");
        assert_eq!(svg.matches("<circle").count(), 1);
        assert!(svg.contains(&format!("\n{}\n", format!("2{scale}").replace("2e0", "2"))), "{svg}");
    }
}

#[test]
fn text_from_the_source_stays_text() {
    let folder = folder_with(
        "def fence = \"```\"

-- > :plot2d {x' = ([1, 2], [1, 2])};
-- title: </text><script>&\u{1}
-- file: a) [b](c \"d\".svg

-- > :gnuplot {line = ([1, 2], [3, 5])};
-- stats line using 2 nooutput
-- set terminal svg; set title sprintf('sum %d', STATS_sum); plot line

-- > :gnuplot {x' = [1]};
-- plot 1
",
    );
    let odd = folder.path("it's `touch ran` \"@x\"");
    fs::create_dir(&odd).unwrap();
    let outcome =
        folder.braidc(&["literate", "doc.fut", "-o", "my (doc).md"]).env("TMPDIR", &odd).outcome();
    outcome.assert_fails(1, "the field `x'` is not a name that gnuplot can use");
    let markdown = folder.read("my (doc).md");
    assert!(markdown.starts_with("````futhark\ndef fence = \"```\"\n````\n"));
    let [plot, gnuplot] = links(&markdown)[..] else { panic!("{markdown}") };
    assert_eq!(plot, "my%20%28doc%29-img/a%29%20%5Bb%5D%28c%20%22d%22.svg");
    let svg = folder.read("my (doc)-img/a) [b](c \"d\".svg");
    assert!(svg.contains("\n&lt;/text&gt;&lt;script&gt;&amp; \n") && svg.contains("\nx&apos;\n"));
    assert!(folder.read(&gnuplot.replace("%20%28doc%29", " (doc)")).contains("sum 8"));
    assert!(!folder.path("ran").exists() && fs::read_dir(odd).unwrap().next().is_none());
}

#[test]
fn a_missing_tool_is_named_with_its_package() {
    let folder = folder_with(
        "-- > :video [[[true]]]\n-- > :gnuplot {a = [1]}; plot a\n-- > :video [[[true]]]; format: gif\n\
         -- > :audio [0.0]\n-- > :plot2d ([1], [1])\n-- > :img [[true]]",
    );
    let outcome =
        folder.braidc(&["literate", "doc.fut"]).env("PATH", folder.path("none")).outcome();
    outcome.assert_fails(1, "this needs ffmpeg: install it (on Debian, ffmpeg)");
    outcome.assert_fails(1, "this needs gnuplot: install it (on Debian, gnuplot-nox)");
    assert_eq!(links(&folder.read("doc.md")).len(), 4);
}

#[test]
fn only_what_depends_on_a_change_is_computed_again() {
    let program = "-- > outer 2
-- > other [1, 5]
-- > $loaddata \"data\"
import \"library\"
def other (xs: []i32) = xs[1] + 1
def outer (x: i32) = inner x + 100
";
    let folder = folder_with(program);
    folder.write("library.fut", "def inner (x: i32) = x * 3");
    folder.write("data", "7");
    assert_eq!(computed(&folder), [1, 2, 3]);

    // Not even the program is needed.
    fs::remove_dir_all(folder.path(".cache")).unwrap();
    let moved =
        program.replace("def other (xs: []i32) = xs", "-- Prose.\n\ndef other (ys: []i32) =\n  ys");
    folder.write("doc.fut", &moved);
    assert!(computed(&folder).is_empty());
    assert!(!folder.path(".cache").exists());

    folder.write("library.fut", "def inner (x: i32) = x * 4");
    assert_eq!(computed(&folder), [1]);
    folder.write("data", "8");
    assert_eq!(computed(&folder), [3]);
    folder.write("doc.fut", moved.replace("[1, 5]", "[1, 6]"));
    assert_eq!(computed(&folder), [2]);
    assert!(
        ["108i32", "7i32", "8i32"]
            .iter()
            .all(|it| folder.read("doc.md").contains(&format!("\n{it}\n")))
    );
    assert_eq!(fs::read_dir(folder.path("doc-img")).unwrap().count(), 3 + 1);

    folder.write("doc.fut", "-- > let name = \"data\" in $loaddata name");
    assert_eq!([computed(&folder), computed(&folder)], [[1], [1]]);
}

#[test]
fn the_users_files_are_neither_removed_nor_replaced() {
    let image = |pixel: u8, name: &str| format!("-- > :img [[{pixel}u8]]; file: {name}\n");
    let folder =
        folder_with(&[image(1, "ours.png"), image(2, "edited.png"), image(3, "old.png")].concat());
    literate(&folder, &[]).success();
    for name in ["doc-img/edited.png", "doc-img/photo.png", "doc-img/notes.txt", "outside"] {
        folder.write(name, "mine");
    }
    std::os::unix::fs::symlink("../outside", folder.path("doc-img/link.png")).unwrap();
    let names = ["ours.png", "edited.png", "photo.png", "link.png"];
    folder.write("doc.fut", names.map(|name| image(9, name)).concat() + &image(8, "ours.png"));
    let outcome = literate(&folder, &[]);
    for name in &names[1..] {
        outcome.assert_fails(1, &format!("cannot replace `doc-img/{name}`"));
        assert_eq!(folder.read(&format!("doc-img/{name}")), "mine");
    }
    outcome.assert_fails(1, "an earlier directive has the same `file`");
    assert_eq!(pixels(&folder, "doc-img/ours.png"), [9, 9, 9]);
    assert!(folder.path("doc-img/notes.txt").exists() && !folder.path("doc-img/old.png").exists());
}

#[test]
fn a_benchmark_has_a_row_for_each_backend() {
    let folder = folder_with(
        "def bumped (xs: *[]i64) = xs with [0] = assert (xs[0] == 0) 1\n\
         -- > :bench let xs = [0] in bumped xs;\n-- runs: 3\n-- backends: c, multicore\n",
    );
    literate(&folder, &[]).success();
    let markdown = folder.read("doc.md");
    let rows = markdown.lines().filter(|line| line.ends_with("s | 3 |"));
    assert_eq!(Vec::from_iter(rows.map(|row| row.split(' ').nth(1).unwrap())), ["c", "multicore"]);
}

#[test]
fn the_example_conserves_its_chemical() {
    let folder = Folder::new();
    let example = format!("{ROOT}/examples/diffusion.fut");
    folder.braidc(&["literate", &example, "-o", "diffusion.md"]).outcome().success();
    // 109 points of the lattice are within a distance of 6.
    assert!(folder.read("diffusion.md").contains("{before=109i32, after=109i32}"));
    let picture = pixels(&folder, "diffusion-img/coral.png");
    assert_eq!(pixels(&folder, "diffusion-img/growth.gif").len(), 20 * picture.len());
}

#[test]
fn hakaru_directives_show_probs_as_themselves() {
    let program = "def scaled(p prob, n nat): p ^ n
def shifted(x real): x - 1
def both(xs array(prob)): (size(xs), array i of size(xs): (xs[i] * 2, shifted(i)))
def weighed(p prob): weight(p, return p)
def second(p pair(nat, nat), n nat): return n
third = 1 / nat2prob(3)";
    let cases = [
        ("(scaled(0.5, 3), third, scaled(0, 1))", "(0.125, 0.333333333333, 0.0)"),
        ("scaled(scaled(2, 10), 1)", "1024.0"),
        ("shifted(scaled(1, 3))", "0.0"),
        ("scaled(shifted(4), 2)", "9.0"),
        ("both([1, 4])", "(2, [(2.0, -1.0), (8.0, 0.0)])"),
        ("weighed(1, 0, 2)", "([1.0, 1.0], [0.0, 0.0])"),
        ("let sampler = second((1, 2), 3) in sampler(0, 1)", "([3], [0.0])"),
        ("scaled(-1, 2)", "!a prob cannot be -1"),
        ("absent(1)", "!no top-level definition `absent`"),
    ];
    let folder = Folder::new();
    assert_values(&folder, "doc.hk", program, &[], &cases);
    folder.write("doc.hk", format!("{program}\n# > scaled(0.5, 10000)"));
    folder.braidc(&["literate", "doc.hk"]).outcome().success();
    let markdown = folder.read("doc.md");
    assert!(markdown.contains("\n5.0123727") && markdown.contains("e-3011\n"), "{markdown}");
}

/// After seven heads and three tails, the coin's bias has the distribution Beta(9, 5).
#[test]
fn a_histogram_has_the_shape_of_the_posterior() {
    let folder = Folder::new();
    let coin = fs::read_to_string(format!("{ROOT}/examples/coin.hk")).unwrap();
    let directive = "# > :hist main(7, 3);\n# range: (0, 1)\n# bins: 5\n# file: bias.svg";
    folder.write("doc.hk", format!("{coin}{directive}"));
    folder.braidc(&["literate", "doc.hk"]).outcome().success();
    let svg = folder.read("doc-img/bias.svg");
    let bars = svg.lines().filter(|line| line.contains("opacity=\"0.85\""));
    let heights = bars.map(|bar| numbers(bar.split('"').nth(7).unwrap())[0]).collect::<Vec<_>>();
    let (total, posterior) = (heights.iter().sum::<f64>(), Beta::new(9.0, 5.0).unwrap());
    assert_eq!(heights.len(), 5, "{svg}");
    for (height, low) in heights.iter().zip([0.0, 0.2, 0.4, 0.6, 0.8]) {
        let wanted = posterior.cdf(low + 0.2) - posterior.cdf(low);
        assert!((height / total - wanted).abs() < 0.01, "{heights:?}");
    }
}

#[test]
fn test_blocks_take_their_input_from_scripts() {
    let folder = folder_with(
        "-- ==
-- entry: scaled
-- script input { let n = 4 in (2, {xs = upto n}) } output { 12i64 4i64 }
-- script input @ input.script auto output
-- script input { (1, {xs = upto 0}) } error: out of bounds
-- script input { (3, {xs = upto 2}) } output { 4i64 2i64 }
-- script input { (1, {xs = upto -1}) } error: .
entry upto (n: i64) = iota n
entry scaled (k: i64) (r: {xs: []i64}) = (k * i64.sum r.xs + r.xs[0], length r.xs)
",
    );
    folder.write("input.script", "-- A comment.\n(5, {xs = [1, 2]})\n");
    let report = folder.braidc(&["test", "doc.fut"]).outcome().stdout;
    assert!(report.contains("3 passed, 2 failed") && report.contains("line 7, scaled"), "{report}");
    assert!(report.contains("line 6, scaled: result 1: expected 4i64, found 3i64"), "{report}");
}
