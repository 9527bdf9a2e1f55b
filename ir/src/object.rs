//! Values of [`Type::Any`], which polymorphic code and recursive data are made of.
//!
//! One is a single word: an immediate integer, or a pointer to a block with a tag and fields, to a
//! float, to an array or to a function.

use cranelift_entity::entity_impl;

use crate::{Effect, FunctionId, Program, Scalar, Signature, TextId, Type};

/// An entry of [`Program::constructors`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConstructorId(u32);
entity_impl!(ConstructorId, "constructor");

/// An entry of [`Program::globals`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GlobalId(u32);
entity_impl!(GlobalId, "g");

/// An entry of [`Program::foreigns`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ForeignId(u32);
entity_impl!(ForeignId, "foreign");

/// OCaml's limit, less the tags that it keeps for itself.
pub const HIGHEST_TAG: usize = 240;
/// How many parameters a function may have if it is boxed. OCaml's tail calls set the limit.
pub const MOST_BOXED_PARAMS: usize = 8;

pub struct Constructor {
    pub name: String,
    /// Tells apart the types that constructors belong to. A record has none: its type has one shape.
    pub family: Option<usize>,
    pub tag: usize,
    pub field_count: usize,
    /// Whether [`Object::Replace`] may be used on its blocks.
    pub is_mutable: bool,
    /// It has at most one field, which only [`Object::Payload`] reads. If that is a small immediate,
    /// the target may pack it with the tag into the immediate `256 * field + tag`.
    pub may_be_packed: bool,
}

/// A function that is written in OCaml or in C.
pub struct Foreign {
    /// What the code defines.
    pub name: String,
    /// Empty on the C target.
    pub ocaml: String,
    /// On the OCaml target, the stub that the OCaml code declares, if it needs one.
    pub c: String,
    /// It has one result. Each type is a scalar or `Any`.
    pub signature: Signature,
    /// Whether the iterations of a loop that calls it may run at once, and in any order.
    pub is_thread_safe: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Object {
    /// From a scalar, an array of `Any`, or a closure that gives one `Any`.
    Box,
    /// To the scalar or array that was boxed.
    Unbox,
    /// The identity, between values whose source types may differ. What is known of the type on
    /// one side says nothing of the other.
    Cast,
    IsImmediate,
    Make(ConstructorId),
    Tag {
        may_be_packed: bool,
    },
    /// The field of what may be packed.
    Payload,
    /// A field that never changes, of a block that has at least `of` fields and most likely just
    /// so many. If one is read, none of those `of` may change.
    Field {
        at: usize,
        of: usize,
    },
    /// A field that never changes, by an `Int`.
    Nth,
    Load(usize),
    Replace(usize),
    /// A function that gives one `Any`, boxed. Only in the C-like IR does it capture operands.
    Closure(FunctionId),
    /// Passes any number of arguments to a boxed function, as if one at a time.
    Apply,
    /// The text's code points, as an array.
    Text(TextId),

    // A target that does not count references says `false` to the tests below.
    /// The identity. If the operand is used again, the result is not unique.
    Claim,
    /// Whether there is just one reference to it.
    IsUnique,
    /// Whether other threads can see it now.
    IsShared,
    /// Whether the first operand may refer to the second, at any depth. If a short search does not
    /// tell, it may.
    MayReach,
}

impl Object {
    pub(crate) fn effect(self) -> Effect {
        use Object::*;
        match self {
            Box | Cast | IsImmediate | Make(_) | Closure(_) | Text(_) => Effect::Pure,
            Unbox | Tag { .. } | Payload | Field { .. } | Nth => Effect::Guarded,
            Load(_) | Replace(_) | Apply | Claim | IsUnique | IsShared | MayReach => {
                Effect::Effectful
            }
        }
    }

    pub(crate) fn result_types(
        self,
        program: &Program,
        args: &[Type],
        declared: Option<&Type>,
    ) -> Option<Vec<Type>> {
        let all_any = args.iter().all(|ty| *ty == Type::Any);
        let result = match (self, args.len()) {
            (Object::Box, 1) if can_be_boxed(&args[0]) => Type::Any,
            (Object::Nth, _) if args == [Type::Any, Type::INT] => Type::Any,
            _ if !all_any => return None,
            (Object::Unbox, 1) => declared.filter(|ty| can_be_boxed(ty))?.clone(),
            (Object::IsImmediate | Object::IsUnique | Object::IsShared, 1)
            | (Object::MayReach, 2) => Type::BOOL,
            (Object::Tag { .. }, 1) => Type::INT,
            (Object::Make(id), count) if count == program.constructors[id].field_count => Type::Any,
            (
                Object::Cast
                | Object::Claim
                | Object::Payload
                | Object::Field { .. }
                | Object::Load(_),
                1,
            )
            | (Object::Closure(_), 0)
            | (Object::Apply, 2..) => Type::Any,
            (Object::Replace(_), 2) => return Some(vec![]),
            (Object::Text(_), 0) => Type::array(Type::Any),
            _ => return None,
        };
        Some(vec![result])
    }
}

/// Whether it is one word with or without a box.
pub(crate) fn is_word(ty: &Type) -> bool {
    *ty == Type::Any || ty.scalar().is_none() && can_be_boxed(ty)
}

fn can_be_boxed(ty: &Type) -> bool {
    match ty {
        Type::Scalar(scalar) => matches!(scalar, Scalar::Bool | Scalar::Int | Scalar::F64),
        Type::Array(element) => **element == Type::Any,
        Type::Function(signature) => {
            signature.results == [Type::Any]
                && (1..=MOST_BOXED_PARAMS).contains(&signature.params.len())
                && signature.params.iter().all(|ty| *ty == Type::Any || can_be_boxed(ty))
        }
        Type::Any | Type::Lanes(_) | Type::Tuple(_) | Type::Sum(_) => false,
    }
}
