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
}

/// A function that is written in the target's own language.
pub struct Foreign {
    /// What `code` defines.
    pub name: String,
    pub code: String,
    /// It has one result. Each type is a scalar or `Any`.
    pub signature: Signature,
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
    Tag,
    /// A field that never changes.
    Field(usize),
    Load(usize),
    Replace(usize),
    /// A function that gives one `Any`, boxed.
    Closure(FunctionId),
    /// Passes any number of arguments to a boxed function, as if one at a time.
    Apply,
    /// The text's code points, as an array.
    Text(TextId),
}

impl Object {
    pub(crate) fn effect(self) -> Effect {
        use Object::*;
        match self {
            Box | Cast | IsImmediate | Make(_) | Closure(_) | Text(_) => Effect::Pure,
            Unbox | Tag | Field(_) => Effect::Guarded,
            Load(_) | Replace(_) | Apply => Effect::Effectful,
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
            _ if !all_any => return None,
            (Object::Unbox, 1) => declared.filter(|ty| can_be_boxed(ty))?.clone(),
            (Object::IsImmediate, 1) => Type::BOOL,
            (Object::Tag, 1) => Type::INT,
            (Object::Make(id), count) if count == program.constructors[id].field_count => Type::Any,
            (Object::Cast | Object::Field(_) | Object::Load(_), 1)
            | (Object::Closure(_), 0)
            | (Object::Apply, 2..) => Type::Any,
            (Object::Replace(_), 2) => return Some(vec![]),
            (Object::Text(_), 0) => Type::array(Type::Any),
            _ => return None,
        };
        Some(vec![result])
    }
}

fn can_be_boxed(ty: &Type) -> bool {
    match ty {
        Type::Scalar(scalar) => matches!(scalar, Scalar::Bool | Scalar::Int | Scalar::F64),
        Type::Array(element) => **element == Type::Any,
        Type::Function(signature) => {
            signature.results == [Type::Any]
                && (1..=MOST_BOXED_PARAMS).contains(&signature.params.len())
        }
        Type::Any | Type::Lanes(_) | Type::Tuple(_) | Type::Sum(_) => false,
    }
}
