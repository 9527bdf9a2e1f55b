//! The primitive operations, with their types and effects.

use crate::{
    Atom, Effect, FailureId, ForeignId, FunctionId, GlobalId, IntWidth, Object, Program, Routine,
    Scalar, TextId, Type,
};

/// Operations on scalars work lane by lane on [`Type::Lanes`] too.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Prim {
    /// On `Int`, the result must be known to fit.
    Arith(Arith),
    /// On `Int`; wraps around at this width, or at the target's if that is less.
    Wrapping(Arith, IntWidth),
    /// On `Int`; fails on overflow and reports its operands. On lanes it takes a mask last.
    Checked(Arith, FailureId),
    /// On `Int` it truncates, and the divisor must not be zero.
    Div,
    Neg,
    Abs,
    /// `if a < b { a } else { b }`
    Min,
    /// `if a > b { a } else { b }`
    Max,
    Less,
    LessEqual,
    Equal,
    /// `0 <= index && index < size`, for a size that is not negative.
    InBounds,
    And,
    Or,
    Xor,
    Not,
    /// By an `Int` below 64. Only a `U64` shifts left, and an `Int` keeps its sign to the right.
    ShiftLeft,
    ShiftRight,
    /// How many binary digits a non-negative `Int` has.
    BitLength,
    Select,
    /// Keeps the value, which the new type must be able to hold. To a float it rounds, to `Int` it truncates, and
    /// between `Int` and `U64` it keeps the bits.
    Convert(Scalar),
    /// The `F64` with the bits of a `U64`.
    FromBits,
    Math(Math),
    Routine(Routine),
    Prob(ProbOp),

    /// Fails unless its first operand holds, and reports the others.
    Check(FailureId),
    /// An unspecified value of the result's type, for a path that does not use it.
    Placeholder,
    /// Control never gets here. Its result has any type.
    Unreachable,

    Array,
    Length,
    /// The index must be in bounds.
    Index,
    /// Array, start, length, which must be in bounds.
    Slice,
    /// An array of scalars of the given length, with unspecified elements.
    Blank,
    /// Array of scalars, index, element: the array with that one changed. It is copied first unless
    /// nothing else needs it.
    With,
    /// As `With`, for the elements of an array from the index on.
    Paste,
    /// Array, condition, index, element: `With`, if the condition holds. In a loop that does nothing
    /// else with the array, the iterations may do this in any order. With `spare`, the index is in
    /// bounds either way, and what is there does not matter unless the condition holds.
    Scatter {
        spare: bool,
    },
    /// A loop's state and a scalar: gives the scalar. It says that the next state is an associative
    /// operation of the state and such terms, of which the first state is the neutral value.
    Term,

    Tuple,
    Field(usize),
    Inject(usize),
    /// The case of a sum, as an `Int`.
    Tag,
    /// The sum must hold this case.
    Payload(usize),

    Call(FunctionId),
    /// Calls the closure that is its first operand.
    Apply,

    Foreign(ForeignId),
    Global(GlobalId),
    SetGlobal(GlobalId),
    Object(Object),
    Runtime(Runtime),
    Memory(Memory),
    Simd(Simd),
    Count(Count),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Arith {
    Add,
    Sub,
    Mul,
}

/// The functions of C's `math.h` with these names, on `F64`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Math {
    Exp,
    Log,
    Log1p,
    Sqrt,
    Floor,
    Erf,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Tanh,
    Asinh,
    Acosh,
    Atanh,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum ProbOp {
    /// From `F64`.
    Exp,
    /// To `F64`.
    Log,
    /// To an `F64` power. Anything to the power 0 is 1.
    Pow,
    /// To `F64`. A value within its own rounding error of a whole number gives that number.
    Floor,
    /// The identity, with a hint to keep no logarithm apart from the value.
    Settle,
}

/// What an executable asks of its runtime.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Runtime {
    /// The integers, and the floats, of the command line's arguments in the order they were read.
    ArgumentInts,
    ArgumentFloats,
    Seed,
    WriteText(TextId),
    WriteInt,
    WriteFloat,
    /// Writes e to the power of an `F64`, however large or small that is.
    WriteExp,
    CountRejection,
    /// Takes the outline of a draw, and says whether draws are to be recorded and not written.
    WantsRecords(TextId),
    RecordInt,
    RecordFloat,
    /// A scale and a power of e.
    RecordProb,
    /// What to report if foreign code fails from here on.
    Blame(FailureId),
    /// Calls a closure on each block number below a count, on any thread.
    Parallel,
    /// What `Op::Stream` becomes: calls a closure on the start and size of each batch. The second
    /// operand is the least size that is worth a call.
    Batches,
    /// Calls a boxed function on ranges that cover a count, each as its start and size, and on any
    /// thread. The operands after those two are the globals that the calls may read.
    Spread,
    /// Whether tail calls have used up the stack that they may.
    IsDeep,
}

/// Arrays under construction, and those that are used as mutable storage.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Memory {
    /// An array of the given length, whose elements are yet to be stored.
    Allocate,
    Load,
    /// Stores an element for the first time, or over one that refers to nothing.
    Store,
    Replace,
    /// Replaces an element of an array that nothing else can see.
    Update,
    /// Gives an array of scalars that may be stored into: its operand, or a copy if that is needed.
    Own,
    /// Target, place, source, place, count. As `Store`, on arrays of `Any`.
    Copy,
}

/// Reference counts. Only the lowering to the C-like IR makes these.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Count {
    Retain,
    Release,
    /// Whether this is the one reference to a block, and the block has this many fields.
    IsSole(usize),
    /// Frees such a block, and leaves alone what its fields refer to.
    Discard(usize),
}

/// Only the scheduler makes these. A mask is a lane of `Bool`s.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Simd {
    LaneCount,
    /// 0, 1, 2, ...
    LaneNumbers,
    Splat,
    /// Lanes, lane number.
    Extract,
    /// Lanes, lane number, value.
    Insert,
    Any,
    /// The number of the first lane of a mask that holds. One must.
    First,
    /// Array, first index, and a mask if not all lanes take part.
    Load,
    /// Array, first index, lanes, and a mask if not all lanes take part.
    Store,
    /// Array, lanes of indices.
    Gather,
}

impl Math {
    const NAMES: [(Math, &str); 18] = [
        (Math::Exp, "exp"),
        (Math::Log, "log"),
        (Math::Log1p, "log1p"),
        (Math::Sqrt, "sqrt"),
        (Math::Floor, "floor"),
        (Math::Erf, "erf"),
        (Math::Sin, "sin"),
        (Math::Cos, "cos"),
        (Math::Tan, "tan"),
        (Math::Asin, "asin"),
        (Math::Acos, "acos"),
        (Math::Atan, "atan"),
        (Math::Sinh, "sinh"),
        (Math::Cosh, "cosh"),
        (Math::Tanh, "tanh"),
        (Math::Asinh, "asinh"),
        (Math::Acosh, "acosh"),
        (Math::Atanh, "atanh"),
    ];

    pub fn name(self) -> &'static str {
        Math::NAMES[self as usize].1
    }

    pub fn named(name: &str) -> Option<Math> {
        Math::NAMES.iter().find(|(_, known)| *known == name).map(|(math, _)| *math)
    }
}

impl Arith {
    pub fn name(self) -> &'static str {
        match self {
            Arith::Add => "add",
            Arith::Sub => "sub",
            Arith::Mul => "mul",
        }
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Arith::Add => "+",
            Arith::Sub => "-",
            Arith::Mul => "*",
        }
    }
}

impl Prim {
    pub const ADD: Prim = Prim::Arith(Arith::Add);
    pub const SUB: Prim = Prim::Arith(Arith::Sub);
    pub const MUL: Prim = Prim::Arith(Arith::Mul);

    pub fn effect(self, program: &Program, args: &[Atom]) -> Effect {
        use Prim::*;
        match self {
            Arith(_) | Div | Neg | Abs if program.type_of(args[0]) == Type::INT => Effect::Guarded,
            Convert(Scalar::Int) if program.type_of(args[0]) == Type::F64 => Effect::Guarded,
            Index | Slice | Blank | With | Paste | Scatter { .. } | Payload(_) | Global(_) => {
                Effect::Guarded
            }
            Object(object) => object.effect(),
            Foreign(foreign) => program.foreigns[foreign].signature.effect,
            Simd(self::Simd::Load | self::Simd::Gather | self::Simd::First) => Effect::Guarded,
            Checked(..) | Check(_) => Effect::MayFail,
            Call(function) => program.functions[function].signature.effect,
            Apply => program.type_of(args[0]).signature().map_or(Effect::Effectful, |s| s.effect),
            Runtime(_)
            | Memory(_)
            | SetGlobal(_)
            | Simd(self::Simd::Store)
            | Unreachable
            | Count(_) => Effect::Effectful,
            Arith(_) | Wrapping(..) | Div | Neg | Abs | Min | Max | Less | LessEqual | Equal
            | InBounds | And | Or | Xor | Not | ShiftLeft | ShiftRight | BitLength | Select
            | Convert(_) | FromBits | Math(_) | Routine(_) | Prob(_) | Placeholder | Array
            | Term | Length | Tuple | Field(_) | Inject(_) | Tag | Simd(_) => Effect::Pure,
        }
    }

    /// Whether it takes over the array that is its first operand, to change it in place.
    pub fn updates(self) -> bool {
        matches!(self, Prim::With | Prim::Paste | Prim::Scatter { .. } | Prim::Memory(Memory::Own))
    }

    /// The same operation, whatever it would report on failing.
    pub(crate) fn without_failure(self) -> Prim {
        match self {
            Prim::Checked(arith, _) => Prim::Checked(arith, FailureId::default()),
            Prim::Check(_) => Prim::Check(FailureId::default()),
            other => other,
        }
    }

    /// The types of the results, or `None` if the operands do not fit. The operations whose
    /// operands do not settle their type take it from `declared`.
    pub fn result_types(
        self,
        program: &Program,
        args: &[Type],
        declared: Option<&Type>,
    ) -> Option<Vec<Type>> {
        let result = match (self, args) {
            (Prim::Check(_), [Type::BOOL, reported @ ..]) => {
                return reported
                    .iter()
                    .all(|ty| [Type::INT, Type::F64].contains(ty))
                    .then(Vec::new);
            }
            (Prim::Call(function), _) => {
                let signature = &program.functions[function].signature;
                return (signature.params == args).then(|| signature.results.clone());
            }
            (Prim::Apply, [Type::Function(signature), args @ ..]) => {
                return (signature.params == args).then(|| signature.results.clone());
            }
            (Prim::Foreign(foreign), _) => {
                let signature = &program.foreigns[foreign].signature;
                return (signature.params == args).then(|| signature.results.clone());
            }
            (Prim::Global(global), []) => &program.globals[global].ty,
            (Prim::SetGlobal(global), [value]) => {
                return (program.globals[global].ty == *value).then(Vec::new);
            }
            (Prim::Object(object), _) => return object.result_types(program, args, declared),
            (Prim::Runtime(call), _) => return call.result_types(args),
            (Prim::Simd(simd), _) => return simd.result_types(args),
            (
                Prim::Memory(Memory::Store | Memory::Replace | Memory::Update),
                [array, Type::INT, value],
            ) => return (array.loaded()? == value).then(Vec::new),
            (Prim::With, [array, Type::INT, value]) if array.loaded()? == value => array,
            (Prim::Scatter { .. }, [array, Type::BOOL, Type::INT, value])
                if array.loaded()? == value =>
            {
                array
            }
            (Prim::Term, [state, term]) if state == term => term,
            (Prim::Memory(Memory::Own), [array @ Type::Array(_)]) => array,
            (Prim::Paste, [array @ Type::Array(_), Type::INT, part]) if array == part => array,
            (Prim::Memory(Memory::Copy), [target, Type::INT, source, Type::INT, Type::INT]) => {
                return (target == source && target.element() == Some(&Type::Any)).then(Vec::new);
            }
            (Prim::Memory(Memory::Allocate) | Prim::Blank, [Type::INT])
            | (Prim::Placeholder | Prim::Unreachable, []) => declared?,
            (Prim::Array, _)
                if args.iter().all(|ty| declared.and_then(Type::loaded) == Some(ty)) =>
            {
                declared?
            }
            (Prim::Length, [Type::Array(_)]) | (Prim::Tag, [Type::Sum(_)]) => &Type::INT,
            (Prim::Index | Prim::Memory(Memory::Load), [array, Type::INT]) => array.loaded()?,
            (Prim::Slice, [array @ Type::Array(_), Type::INT, Type::INT]) => array,
            (Prim::Tuple, _) => &Type::Tuple(args.into()),
            (Prim::Field(at), [Type::Tuple(parts)]) | (Prim::Payload(at), [Type::Sum(parts)]) => {
                parts.get(at)?
            }
            (Prim::Inject(case), [payload]) => declared
                .filter(|ty| matches!(ty, Type::Sum(all) if all.get(case) == Some(payload)))?,
            (
                Prim::ShiftLeft | Prim::ShiftRight,
                [bits @ Type::Lanes(Scalar::Int | Scalar::U64), Type::INT],
            ) => bits,
            (Prim::Checked(..), [a @ Type::Lanes(Scalar::Int), b, MASK]) if a == b => a,
            _ => {
                let scalars: Vec<Scalar> = args.iter().map(Type::scalar).collect::<Option<_>>()?;
                let result = self.scalar_result(&scalars)?;
                match args.iter().filter(|ty| ty.is_lanes()).count() {
                    0 => &Type::Scalar(result),
                    lanes if lanes == args.len() => &Type::Lanes(result),
                    _ => return None,
                }
            }
        };
        Some(vec![result.clone()])
    }

    fn scalar_result(self, args: &[Scalar]) -> Option<Scalar> {
        use Scalar::{Bool, F32, F64, Int, Prob, U64};
        Some(match (self, args) {
            (Prim::SUB, [Prob, Prob]) => return None,
            (Prim::Routine(routine), _) => routine.result(args)?,
            (Prim::ShiftLeft | Prim::ShiftRight, [U64, Int]) => U64,
            (Prim::ShiftRight, [Int, Int]) => Int,
            (Prim::Arith(_) | Prim::Div | Prim::Min | Prim::Max, [F32, F32])
            | (Prim::Neg | Prim::Abs | Prim::Math(Math::Sqrt), [F32]) => F32,
            (Prim::Less | Prim::LessEqual | Prim::Equal, [F32, F32]) => Bool,
            (Prim::Arith(_), &[a @ (Int | U64 | F64 | Prob), b]) if a == b => a,
            (Prim::Div | Prim::Min | Prim::Max, &[a @ (Int | F64 | Prob), b]) if a == b => a,
            (Prim::Wrapping(..) | Prim::Checked(..), [Int, Int]) | (Prim::BitLength, [Int]) => Int,
            (Prim::Neg | Prim::Abs, &[a @ (Int | F64)]) => a,
            (Prim::Less | Prim::LessEqual, &[a @ (Int | F64 | Prob), b]) if a == b => Bool,
            (Prim::Equal, &[a @ (Int | F64 | Prob), b]) if a == b => Bool,
            (Prim::InBounds, [Int, Int]) | (Prim::Not, [Bool]) => Bool,
            (Prim::And | Prim::Or | Prim::Xor, &[a @ (Bool | Int | U64), b]) if a == b => a,
            (Prim::Select, &[Bool, a, b]) if a == b => a,
            (Prim::Convert(to), &[from]) => match (from, to) {
                (Int, U64 | F64 | Prob)
                | (F64, Int | Prob)
                | (U64, Int)
                | (Prob | F32, F64)
                | (Int | F64, F32) => to,
                _ => return None,
            },
            (Prim::FromBits, [U64]) | (Prim::Math(_), [F64]) => F64,
            (Prim::Prob(ProbOp::Log | ProbOp::Floor), [Prob]) => F64,
            (Prim::Prob(ProbOp::Exp), [F64])
            | (Prim::Prob(ProbOp::Pow), [Prob, F64])
            | (Prim::Prob(ProbOp::Settle), [Prob]) => Prob,
            _ => return None,
        })
    }
}

const MASK: Type = Type::Lanes(Scalar::Bool);

impl Runtime {
    fn result_types(self, args: &[Type]) -> Option<Vec<Type>> {
        Some(match (self, args) {
            (Runtime::ArgumentInts, []) => vec![Type::array(Type::INT)],
            (Runtime::ArgumentFloats, []) => vec![Type::array(Type::F64)],
            (Runtime::Seed, []) => vec![Type::U64],
            (Runtime::IsDeep | Runtime::WantsRecords(_), []) => vec![Type::BOOL],
            (Runtime::WriteText(_) | Runtime::CountRejection | Runtime::Blame(_), [])
            | (Runtime::WriteInt | Runtime::RecordInt, [Type::INT])
            | (Runtime::WriteFloat | Runtime::WriteExp | Runtime::RecordFloat, [Type::F64])
            | (Runtime::RecordProb, [Type::F64, Type::F64])
            | (Runtime::Spread, [Type::Any, Type::INT, ..])
            | (Runtime::Parallel | Runtime::Batches, [Type::Function(_), Type::INT]) => vec![],
            _ => return None,
        })
    }
}

impl Simd {
    fn result_types(self, args: &[Type]) -> Option<Vec<Type>> {
        let result = match (self, args) {
            (Simd::LaneCount, []) | (Simd::First, [MASK]) => Type::INT,
            (Simd::LaneNumbers, []) => Type::Lanes(Scalar::Int),
            (Simd::Splat, &[Type::Scalar(scalar)]) => Type::Lanes(scalar),
            (Simd::Extract, &[Type::Lanes(scalar), Type::INT]) => Type::Scalar(scalar),
            (Simd::Insert, &[Type::Lanes(a), Type::INT, Type::Scalar(b)]) if a == b => {
                Type::Lanes(a)
            }
            (Simd::Any, [MASK]) => Type::BOOL,
            (Simd::Load, [array, Type::INT] | [array, Type::INT, MASK])
            | (Simd::Gather, [array, Type::Lanes(Scalar::Int)]) => {
                Type::Lanes(array.loaded()?.scalar()?)
            }
            (Simd::Store, [array, Type::INT, Type::Lanes(scalar), mask @ ..]) => {
                let fits = array.loaded()?.scalar() == Some(*scalar) && matches!(mask, [] | [MASK]);
                return fits.then(Vec::new);
            }
            _ => return None,
        };
        Some(vec![result])
    }
}
