//! The passes over the core IR, and their order.

mod algebra;
mod base_cases;
mod bounds;
mod commuting;
mod copies;
mod dead_code;
mod fingerprint;
mod flatten;
mod fold;
mod fuse;
mod histogram;
mod hoist;
mod inline;
mod prob;
mod ranges;
mod scoped;
mod simplify;
mod split;
mod spread;
mod tabulate;
mod tail_loops;
mod unbox;

use cranelift_entity::EntityRef;

use crate::{Block, Builder, FunctionId, Program, schedule, verify};
pub(crate) use dead_code::run as remove_dead_code;
pub use flatten::{element_parts, parts_of};
pub use fold::IntWidth;
pub(crate) use fold::constant;
pub(crate) use fuse::merge as merge_loop_pair;
use hoist::Reach;
pub(crate) use inline::Inlining;
pub(crate) use scoped::ScopedMap;
pub(crate) use spread::Isolation;

#[derive(Clone, Copy)]
pub struct Options {
    pub int_width: IntWidth,
    /// Without this, only the passes that the emitters need run.
    pub optimise: bool,
    /// Whether the target can tell at run time that nothing else needs an array.
    pub counts_references: bool,
    pub simd: bool,
    pub threads: bool,
    /// Whether to verify the program after every pass.
    pub verify: bool,
}

struct Pass {
    name: &'static str,
    optional: bool,
    run: fn(&mut Builder, &Options),
}

/// Rewrites the functions that are used and that `is_wanted`, and those that the pass adds.
fn rewrite_functions(
    builder: &mut Builder,
    is_wanted: impl Fn(&Builder, FunctionId) -> bool,
    mut rewrite: impl FnMut(&mut Builder, FunctionId, Block) -> Block,
) {
    let (mut used, mut added) =
        (builder.reachable_functions().into_iter(), builder.functions.len()..);
    while let Some(id) = used.next().or_else(|| added.next().map(FunctionId::new)) {
        if !builder.functions.is_valid(id) {
            return;
        } else if is_wanted(builder, id) {
            let body = std::mem::take(&mut builder.functions[id].body);
            builder.functions[id].body = rewrite(builder, id, body);
        }
    }
}

fn is_unfinished(builder: &Builder, function: FunctionId) -> bool {
    !builder.finished.contains(&function)
}

fn each_function(builder: &mut Builder, mut rewrite: impl FnMut(&mut Builder, Block) -> Block) {
    rewrite_functions(builder, is_unfinished, |builder, _, body| rewrite(builder, body));
}

macro_rules! optional {
    ($name:literal, |$builder:pat_param, $body:ident, $options:pat_param| $rewrite:expr) => {
        Pass {
            name: $name,
            optional: true,
            run: |builder, $options| each_function(builder, |$builder, $body| $rewrite),
        }
    };
}

const SIMPLIFY: Pass =
    optional!("simplify", |b, body, options| simplify::run(b, body, options.int_width));
const RANGES: Pass =
    optional!("ranges", |b, body, options| ranges::run(b, body, options.int_width));

const PIPELINE: &[Pass] = &[
    Pass { name: "flatten", optional: false, run: flatten_program },
    Pass {
        name: "inline",
        optional: true,
        run: |builder, options| inline::run(builder, options.int_width),
    },
    RANGES,
    SIMPLIFY,
    optional!("hoist", |b, body, _| hoist::run(b, body, Reach::Certain)),
    optional!("histogram", |b, body, options| histogram::run(b, body, options.int_width)),
    SIMPLIFY,
    RANGES,
    // From here on, a statement may be safe because of a check that does not mention its
    // operands, so only harmless statements may leave a loop.
    optional!("bounds", |b, body, _| bounds::run(b, body)),
    SIMPLIFY,
    optional!("fuse", |b, body, _| fuse::run(b, body)),
    SIMPLIFY,
    // After fusion, so that elements which never reach memory need not be packed.
    Pass { name: "prob", optional: false, run: lower_probs },
    SIMPLIFY,
    optional!("hoist-pure", |b, body, _| hoist::run(b, body, Reach::Speculative)),
    SIMPLIFY,
    Pass { name: "spread", optional: false, run: spread_program },
    Pass { name: "schedule", optional: false, run: schedule_program },
    SIMPLIFY,
    Pass { name: "copies", optional: false, run: copy_shared_arrays },
    Pass { name: "split", optional: false, run: split_program },
];

/// For a part of a function, on a target with lanes.
pub(crate) fn simplify_block(builder: &mut Builder, block: Block) -> Block {
    simplify::run(builder, block, IntWidth::FULL)
}

fn flatten_program(builder: &mut Builder, _: &Options) {
    each_function(builder, flatten::run);
    for function in builder.functions.values_mut() {
        function.signature = function.signature.flat_map(flatten::parts_of);
    }
}

fn spread_program(builder: &mut Builder, options: &Options) {
    if options.threads {
        spread::run(builder);
    }
}

fn schedule_program(builder: &mut Builder, options: &Options) {
    rewrite_functions(builder, is_unfinished, |builder, id, body| {
        let is_outermost = builder.entries.contains(&id) || builder.threaded.contains(&id);
        let threads = options.threads && is_outermost;
        schedule::run(builder, body, &Options { threads, ..*options })
    });
}

fn copy_shared_arrays(builder: &mut Builder, options: &Options) {
    if !options.counts_references {
        copies::run(builder);
    }
}

fn split_program(builder: &mut Builder, _: &Options) {
    // A piece with a wide switch is still large, and would be cut out again for ever.
    let whole = builder.functions.len();
    let is_whole = |_: &Builder, id: FunctionId| id.index() < whole;
    rewrite_functions(builder, is_whole, |builder, _, body| split::run(builder, body));
}

fn lower_probs(builder: &mut Builder, _: &Options) {
    each_function(builder, prob::run);
    prob::retype(builder);
}

/// The names by which [`run`] can be stopped. `lower` is the front end's output.
pub fn names() -> impl Iterator<Item = &'static str> {
    itertools::Itertools::unique(["lower"].into_iter().chain(PIPELINE.iter().map(|pass| pass.name)))
}

/// Runs the pipeline to its end, or to the first pass of the name `last`.
///
/// Panics if verification is on and a pass breaks the rules of the IR.
pub fn run(mut builder: Builder, options: &Options, last: Option<&str>) -> Program {
    let check = |program: &Program, name: &str| {
        if options.verify
            && let Err(problem) = verify(program)
        {
            panic!("the IR is broken after `{name}` {problem}");
        }
    };
    builder.int_width = options.int_width;
    check(&builder, "lower");
    let mut previous = "lower";
    for pass in PIPELINE {
        if last == Some(previous) {
            break;
        }
        if options.optimise || !pass.optional {
            (pass.run)(&mut builder, options);
            check(&builder, pass.name);
        }
        previous = pass.name;
    }
    builder.program
}
