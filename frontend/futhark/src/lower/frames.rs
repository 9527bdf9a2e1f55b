//! What variables, sizes and type parameters stand for.

use std::cell::RefCell;
use std::rc::Rc;

use braidc_ir::{Atom, Build};
use rustc_hash::FxHashMap;

use super::Lowering;
use super::value::{Shape, TAG, Value};
use crate::typed::{Size, Type, TypeParam, VarId};

#[derive(Default)]
pub(super) struct Frame<'a> {
    vars: RefCell<FxHashMap<VarId, Binding<'a>>>,
    types: RefCell<FxHashMap<TypeParam, TypeBinding<'a>>>,
    parent: Option<Rc<Frame<'a>>>,
}

#[derive(Clone)]
pub(super) enum Binding<'a> {
    Value(Value<'a>),
    /// A size of the caller's, which may be known only later, or never.
    Size(&'a Size, Rc<Frame<'a>>),
    /// It hides any outer binding.
    Unbound,
}

#[derive(Clone)]
pub(super) enum TypeBinding<'a> {
    Shape(OpenShape),
    Type(&'a Type, Rc<Frame<'a>>),
}

/// With the sizes that are known.
pub(super) type OpenShape = Shape<Option<Atom>>;

impl<'a> Frame<'a> {
    pub fn within(parent: &Rc<Frame<'a>>) -> Rc<Frame<'a>> {
        Rc::new(Frame { parent: Some(parent.clone()), ..Frame::default() })
    }

    fn chain(&self) -> impl Iterator<Item = &Frame<'a>> {
        std::iter::successors(Some(self), |frame| frame.parent.as_deref())
    }

    pub fn var(&self, var: VarId) -> Binding<'a> {
        self.chain()
            .find_map(|frame| frame.vars.borrow().get(&var).cloned())
            .unwrap_or(Binding::Unbound)
    }

    pub fn bind(&self, var: VarId, binding: Binding<'a>) {
        self.vars.borrow_mut().insert(var, binding);
    }

    pub fn bind_type(&self, param: TypeParam, binding: TypeBinding<'a>) {
        self.types.borrow_mut().insert(param, binding);
    }

    /// Gives each size variable of the type that is still unbound its value in `shape`.
    pub fn learn(&self, ty: &Type, shape: &Shape) {
        pair_up(ty, shape, &mut |part, shape| {
            if let (Type::Array(Size::Var(var), _), Shape::Array(size, _)) = (part, shape)
                && matches!(self.var(*var), Binding::Unbound)
            {
                self.bind(*var, Binding::Value(Value::size(*size)));
            }
        });
    }
}

/// Visits each part of a type with its shape.
pub(super) fn pair_up(ty: &Type, shape: &Shape, visit: &mut impl FnMut(&Type, &Shape)) {
    visit(ty, shape);
    match (ty, shape) {
        (Type::Array(_, element), Shape::Array(_, row)) => pair_up(element, row, visit),
        (Type::Record(types), Shape::Record(shapes)) => {
            types.iter().zip(shapes).for_each(|((_, ty), shape)| pair_up(ty, shape, visit))
        }
        (Type::Sum(cases), Shape::Record(shapes)) => {
            for ((_, types), payload) in cases.iter().zip(&shapes[1..]) {
                let Shape::Record(shapes) = payload else { unreachable!("a payload is a record") };
                types.iter().zip(shapes).for_each(|(ty, shape)| pair_up(ty, shape, visit));
            }
        }
        _ => {}
    }
}

impl<'a> Lowering<'a> {
    pub(super) fn in_frame<T>(
        &mut self,
        frame: Rc<Frame<'a>>,
        lower: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = std::mem::replace(&mut self.frame, frame);
        let result = lower(self);
        self.frame = outer;
        result
    }

    /// What is bound inside is forgotten afterwards.
    pub(super) fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.in_frame(Frame::within(&self.frame), lower)
    }

    pub(super) fn known_var(&mut self, var: VarId) -> Option<Value<'a>> {
        match self.frame.var(var) {
            Binding::Value(value) => Some(value),
            Binding::Size(size, frame) => {
                self.in_frame(frame, |this| this.size(size)).map(Value::size)
            }
            Binding::Unbound => None,
        }
    }

    pub(super) fn size(&mut self, size: &'a Size) -> Option<Atom> {
        match size {
            Size::Constant(size) => Some(Atom::Int(*size)),
            Size::Var(var) => self.known_var(*var).map(|value| value.atom()),
            Size::Unknown => None,
            Size::Expr(expr) => {
                let known_errors = self.errors.len();
                let (stmts, value) = self.capture(|this| this.scoped(|this| this.expr(expr)));
                let is_known = self.errors.drain(known_errors..).next().is_none();
                stmts.into_iter().filter(|_| is_known).for_each(|stmt| self.push(stmt));
                is_known.then(|| value.atom())
            }
        }
    }

    pub(super) fn shape(&mut self, ty: &'a Type) -> OpenShape {
        self.shape_by(ty, &mut Self::size)
    }

    /// Evaluates no size.
    pub(super) fn outline_of(&mut self, ty: &'a Type) -> Shape<()> {
        self.shape_by(ty, &mut |_, _| None).map(&mut |_| ())
    }

    fn shape_by(
        &mut self,
        ty: &'a Type,
        size: &mut impl FnMut(&mut Self, &'a Size) -> Option<Atom>,
    ) -> OpenShape {
        match ty {
            Type::Primitive(primitive) => Shape::Scalar(*primitive),
            Type::Array(length, row) => {
                Shape::Array(size(self, length), Rc::new(self.shape_by(row, size)))
            }
            Type::Record(fields) => {
                Shape::Record(fields.iter().map(|(_, field)| self.shape_by(field, size)).collect())
            }
            Type::Sum(cases) => {
                let payload = |(_, types): &'a (_, Vec<Type>)| {
                    Shape::Record(types.iter().map(|ty| self.shape_by(ty, size)).collect())
                };
                Shape::Record(
                    [Shape::Scalar(TAG)].into_iter().chain(cases.iter().map(payload)).collect(),
                )
            }
            Type::Function(..) => Shape::Record(vec![]),
            Type::Param(param) => self.param_shape(*param, size),
        }
    }

    fn param_shape(
        &mut self,
        param: TypeParam,
        size: &mut impl FnMut(&mut Self, &'a Size) -> Option<Atom>,
    ) -> OpenShape {
        let binding =
            self.frame.chain().find_map(|frame| frame.types.borrow().get(&param).cloned());
        match binding {
            Some(TypeBinding::Shape(shape)) => shape,
            Some(TypeBinding::Type(ty, frame)) => {
                self.in_frame(frame, |this| this.shape_by(ty, size))
            }
            // Nothing constrains it, so no value has it.
            None => Shape::Record(vec![]),
        }
    }

    pub(super) fn outline_of_param(&mut self, param: TypeParam) -> Shape<()> {
        self.param_shape(param, &mut |_, _| None).map(&mut |_| ())
    }

    /// For a value that is never read, in which a hidden size may be anything.
    pub(super) fn filler_shape(&mut self, ty: &'a Type) -> Shape {
        self.shape(ty).map(&mut |size| size.unwrap_or(Atom::Int(0)))
    }
}
