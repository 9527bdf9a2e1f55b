//! Types as the checker sees them. Plain inference ignores their sizes, and size inference fills
//! those in.

mod rewrite;
mod show;

use std::rc::Rc;

use braidc_ir::interface::{Primitive, Spelling};
use braidc_source::Span;
use cranelift_entity::entity_impl;
use ustr::Ustr;

use crate::store::ValueId;
use crate::syntax::{Lift, Op};
use crate::typed::VarId;
pub use rewrite::{Rewrite, Substitution};

/// Types with more parts are refused: a few lines can describe one of any size.
pub const LARGEST_TYPE: usize = 100_000;
/// Each level of an expression has a type, so deep ones cost the square of their depth.
pub const DEEPEST_TYPE: usize = 1_000;

pub const BOOL: Type = Type::Primitive(Primitive::Bool);
pub const I64: Type = Type::Primitive(Primitive::I64);

/// A type parameter or an abstract type.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TypeName(u32);
entity_impl!(TypeName);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TypeVar(u32);
entity_impl!(TypeVar);

#[derive(Clone)]
pub enum Type {
    Primitive(Primitive),
    Array(Size, Rc<Type>),
    Record(Rc<[(Ustr, Type)]>),
    Sum(Rc<[(Ustr, Vec<Type>)]>),
    Function(Rc<Arrow>),
    Named(TypeName, Rc<Instance>),
    Var(TypeVar),
}

#[derive(Clone)]
pub struct Arrow {
    /// What sizes in the result call the argument.
    pub binder: Option<VarId>,
    pub consumes: bool,
    pub param: Type,
    /// The sizes in the result that each call chooses for itself.
    pub hidden: Vec<VarId>,
    /// The parts of the result that alias nothing.
    pub fresh: Marks,
    pub result: Type,
}

/// Which parts of a type have a `*`.
#[derive(Clone)]
pub enum Marks {
    Whole(bool),
    Fields(Rc<[Marks]>),
}

#[derive(Clone)]
pub enum Size {
    Var(VarId),
    Term(Rc<Term>),
    Unknown,
}

/// An expression that binds no name. Its parts need not be integers.
pub struct Term {
    pub head: Head,
    pub parts: Vec<Size>,
    /// The sizes in it, and in `head`, mean nothing.
    pub ty: Type,
    pub span: Span,
    /// How many nodes it has.
    pub weight: usize,
}

#[derive(Clone)]
pub enum Head {
    Op(Op),
    Global(ValueId, Vec<Type>),
}

#[derive(Clone, Default)]
pub struct Generics {
    pub types: Vec<TypeName>,
    pub sizes: Vec<VarId>,
}

#[derive(Clone, Default)]
pub struct Instance {
    pub types: Vec<Type>,
    pub sizes: Vec<Size>,
}

#[derive(Clone)]
pub struct Scheme {
    pub generics: Generics,
    pub ty: Type,
}

/// What the name of a type stands for.
pub struct Abbreviation {
    pub generics: Generics,
    /// For each parameter, in the order written, whether it is a size.
    pub takes_size: Vec<bool>,
    pub lift: Lift,
    /// The sizes that each use chooses for itself.
    pub hidden: Vec<VarId>,
    pub ty: Type,
    pub spelling: Spelling,
}

/// Where in a type a size is. Only one in a `Value` can be read off a value.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Value,
    Param,
    /// In a function's result, or in a type that an abstract type is applied to.
    Elsewhere,
}

impl Type {
    pub fn array(size: Size, element: Type) -> Type {
        Type::Array(size, element.into())
    }

    pub fn function(param: Type, result: Type) -> Type {
        Type::Function(Arrow::new(param, result).into())
    }

    pub fn named(name: TypeName) -> Type {
        Type::Named(name, Rc::default())
    }

    /// The types directly inside.
    pub fn parts(&self) -> Vec<&Type> {
        match self {
            Type::Primitive(_) | Type::Var(_) => Vec::new(),
            Type::Array(_, element) => vec![element],
            Type::Record(fields) => fields.iter().map(|(_, ty)| ty).collect(),
            Type::Sum(cases) => cases.iter().flat_map(|(_, payload)| payload).collect(),
            Type::Function(arrow) => vec![&arrow.param, &arrow.result],
            Type::Named(_, arguments) => arguments.types.iter().collect(),
        }
    }

    /// Whether `test` holds of this type or of any inside it.
    pub fn holds(&self, test: &mut impl FnMut(&Type) -> bool) -> bool {
        test(self) || self.parts().into_iter().any(|part| part.holds(test))
    }

    pub fn visit_sizes(&self, visit: &mut impl FnMut(&Size, Place)) {
        self.visit_sizes_at(Place::Value, visit);
    }

    fn visit_sizes_at(&self, place: Place, visit: &mut impl FnMut(&Size, Place)) {
        match self {
            Type::Array(size, _) => visit(size, place),
            Type::Named(_, arguments) => {
                arguments.sizes.iter().for_each(|size| visit(size, place));
                let place = if place == Place::Value { Place::Elsewhere } else { place };
                return arguments.types.iter().for_each(|ty| ty.visit_sizes_at(place, visit));
            }
            Type::Function(arrow) => {
                arrow.param.visit_sizes_at(Place::Param, visit);
                return arrow.result.visit_sizes_at(Place::Elsewhere, visit);
            }
            _ => {}
        }
        self.parts().into_iter().for_each(|part| part.visit_sizes_at(place, visit));
    }

    /// Types that differ only in their sizes list them in the same order.
    pub fn sizes(&self) -> Vec<Size> {
        let mut sizes = Vec::new();
        self.visit_sizes(&mut |size, _| sizes.push(size.clone()));
        sizes
    }

    /// The variables in its sizes, with repeats.
    pub fn vars(&self) -> Vec<VarId> {
        self.vars_at(|_| true)
    }

    pub fn vars_at(&self, is_wanted: impl Fn(Place) -> bool) -> Vec<VarId> {
        let mut vars = Vec::new();
        self.visit_sizes(&mut |size, place| {
            if is_wanted(place) {
                size.collect_vars(&mut vars);
            }
        });
        vars
    }

    /// Whether `var` can be read off a value of this type.
    pub fn witnesses(&self, var: VarId) -> bool {
        let mut found = false;
        self.visit_sizes(&mut |size, at| found |= at == Place::Value && size.var() == Some(var));
        found
    }

    pub fn field(&self, label: Ustr) -> Option<(usize, &Type)> {
        let Type::Record(fields) = self else { return None };
        fields.iter().position(|field| field.0 == label).map(|at| (at, &fields[at].1))
    }

    pub fn payload(&self, constructor: Ustr) -> Option<(usize, &[Type])> {
        let Type::Sum(cases) = self else { return None };
        cases.iter().position(|case| case.0 == constructor).map(|at| (at, &cases[at].1[..]))
    }

    /// Those of a curried function, from the first.
    pub fn arrows(&self) -> impl Iterator<Item = &Arrow> {
        fn arrow(ty: &Type) -> Option<&Arrow> {
            if let Type::Function(arrow) = ty { Some(arrow) } else { None }
        }
        std::iter::successors(arrow(self), |outer| arrow(&outer.result))
    }

    /// The parameters of a curried function, and its last result.
    pub fn uncurried(&self) -> (Vec<&Type>, &Type) {
        let params = self.arrows().map(|arrow| &arrow.param).collect();
        (params, self.arrows().last().map_or(self, |arrow| &arrow.result))
    }
}

impl Arrow {
    pub fn new(param: Type, result: Type) -> Arrow {
        let (hidden, fresh) = (Vec::new(), Marks::NONE);
        Arrow { binder: None, consumes: false, param, hidden, fresh, result }
    }
}

impl Marks {
    pub const NONE: Marks = Marks::Whole(false);

    pub fn any(&self) -> bool {
        match self {
            Marks::Whole(is_marked) => *is_marked,
            Marks::Fields(fields) => fields.iter().any(Marks::any),
        }
    }

    pub fn field(&self, at: usize) -> &Marks {
        match self {
            Marks::Whole(_) => self,
            Marks::Fields(fields) => &fields[at],
        }
    }
}

impl Size {
    pub fn term(head: Head, parts: Vec<Size>, ty: Type, span: Span) -> Size {
        let weight = parts.iter().map(Size::weight).fold(1, usize::saturating_add);
        Size::Term(Rc::new(Term { head, parts, ty, span, weight }))
    }

    pub fn integer(value: usize, span: Span) -> Size {
        Size::term(Head::Op(Op::Integer(value as i128)), Vec::new(), I64, span)
    }

    pub fn weight(&self) -> usize {
        if let Size::Term(term) = self { term.weight } else { 1 }
    }

    pub fn var(&self) -> Option<VarId> {
        if let Size::Var(var) = self { Some(*var) } else { None }
    }

    /// The operands, if this is the operation `op`.
    pub fn operands_of(&self, op: Op) -> Option<&[Size]> {
        match self {
            Size::Term(term) if term.head == Head::Op(op) => Some(&term.parts),
            _ => None,
        }
    }

    pub fn is(&self, value: i128) -> bool {
        self.operands_of(Op::Integer(value)).is_some()
    }

    pub fn vars(&self) -> Vec<VarId> {
        let mut vars = Vec::new();
        self.collect_vars(&mut vars);
        vars
    }

    fn collect_vars(&self, vars: &mut Vec<VarId>) {
        match self {
            Size::Var(var) => vars.push(*var),
            Size::Term(term) => term.parts.iter().for_each(|part| part.collect_vars(vars)),
            Size::Unknown => {}
        }
    }
}

/// Sizes are equal only if they are written alike.
impl PartialEq for Size {
    fn eq(&self, other: &Size) -> bool {
        match (self, other) {
            (Size::Var(left), Size::Var(right)) => left == right,
            (Size::Term(left), Size::Term(right)) => {
                left.head == right.head && left.parts == right.parts
            }
            _ => false,
        }
    }
}

impl PartialEq for Head {
    fn eq(&self, other: &Head) -> bool {
        match (self, other) {
            (Head::Op(Op::Apply(_)), Head::Op(Op::Apply(_))) => true,
            (Head::Op(left), Head::Op(right)) => left == right,
            (Head::Global(left, _), Head::Global(right, _)) => left == right,
            _ => false,
        }
    }
}

impl Generics {
    pub fn is_empty(&self) -> bool {
        self.types.is_empty() && self.sizes.is_empty()
    }

    /// Each parameter as its own argument.
    pub fn identity(&self) -> Instance {
        Instance {
            types: self.types.iter().copied().map(Type::named).collect(),
            sizes: self.sizes.iter().copied().map(Size::Var).collect(),
        }
    }
}

impl From<Type> for Scheme {
    fn from(ty: Type) -> Scheme {
        Scheme { generics: Generics::default(), ty }
    }
}

impl Abbreviation {
    /// Its hidden sizes are left as they are.
    pub fn applied_to(&self, arguments: &Instance) -> Type {
        Substitution::new(&self.generics, arguments).ty(&self.ty)
    }

    pub fn plain(ty: Type, lift: Lift) -> Abbreviation {
        let generics = Generics::default();
        let (takes_size, hidden, spelling) = Default::default();
        Abbreviation { generics, takes_size, lift, hidden, ty, spelling }
    }
}
