//! Functions. Each application is expanded in place, which also removes higher-order and
//! polymorphic functions. Only a recursive one becomes a function of the IR.

use std::rc::Rc;

use braidc_ir::{Atom, Block, Build, Effect, Prim, Signature};
use braidc_source::Span;
use itertools::Itertools;

use super::Lowering;
use super::frames::{Binding, Frame, TypeBinding, pair_up};
use super::storage::packed_types;
use super::value::{Shape, Value};
use crate::typed::{DefId, Function, Instance, Type};

#[derive(Clone)]
pub(super) struct Closure<'a> {
    pub function: &'a Function,
    pub frame: Rc<Frame<'a>>,
    /// With the frame of the use that it belongs to.
    pub instance: Option<(&'a Instance, Rc<Frame<'a>>)>,
    pub args: Vec<Value<'a>>,
    /// Where it was named, which is where an intrinsic fails.
    pub site: Span,
}

/// Tells apart the copies of a recursive function: by its place, its arguments and its result.
pub(super) type CopyKey = (*const Function, Shape<()>, Shape<()>);

impl<'a> Lowering<'a> {
    pub(super) fn closure(&self, function: &'a Function, frame: Rc<Frame<'a>>) -> Closure<'a> {
        Closure { function, frame, instance: None, args: vec![], site: self.site }
    }

    pub(super) fn definition(&mut self, def: DefId, instance: &'a Instance) -> Value<'a> {
        let function = &*self.program.defs[def];
        let closure = self.closure(function, Rc::default());
        if !(function.params.is_empty()
            && function.size_params.is_empty()
            && function.type_params.is_empty())
        {
            return self.instantiated(closure, instance);
        }
        if !self.constants.contains_key(&def) {
            let (stmts, value) = self.capture(|this| {
                let value = this.enter(&closure);
                this.manifest(&value)
            });
            self.prologue.extend(stmts);
            self.constants.insert(def, value);
        }
        self.constants[&def].clone()
    }

    pub(super) fn instantiated(
        &mut self,
        closure: Closure<'a>,
        instance: &'a Instance,
    ) -> Value<'a> {
        self.called(Closure { instance: Some((instance, self.frame.clone())), ..closure })
    }

    /// Its result, if it has all its arguments.
    pub(super) fn called(&mut self, closure: Closure<'a>) -> Value<'a> {
        if closure.args.len() < closure.function.params.len() {
            Value::Function(Rc::new(closure))
        } else {
            self.enter(&closure)
        }
    }

    pub(super) fn applied(
        &mut self,
        function: &Value<'a>,
        args: impl IntoIterator<Item = Value<'a>>,
    ) -> Value<'a> {
        args.into_iter().fold(function.clone(), |function, arg| {
            // Only a hole has a function's type and is none. It has failed by now.
            let Value::Function(closure) = function else { return function };
            let mut closure = Rc::unwrap_or_clone(closure);
            closure.args.push(arg);
            self.called(closure)
        })
    }

    fn enter(&mut self, closure: &Closure<'a>) -> Value<'a> {
        let Closure { function, args, site, .. } = closure;
        let outer_site = std::mem::replace(&mut self.site, *site);
        let result = self.in_frame(frame_for(closure), |this| match function.intrinsic {
            _ if this.is_too_large() => Value::zero(&this.filler_shape(&function.result)),
            Some(name) => this.intrinsic(&name, function, args),
            None if function.is_recursive => this.recursive_call(function, args),
            None => this.body(function, args),
        });
        self.site = outer_site;
        result
    }

    fn body(&mut self, function: &'a Function, args: &[Value<'a>]) -> Value<'a> {
        function.params.iter().zip(args).for_each(|(param, arg)| self.bind(param, arg));
        self.expr(&function.body)
    }

    fn recursive_call(&mut self, function: &'a Function, args: &[Value<'a>]) -> Value<'a> {
        if args.iter().any(Value::has_function) || matches!(function.result, Type::Function(..)) {
            return self.unsupported(
                "a recursive function that takes or gives a function",
                &function.result,
            );
        }
        let sizes = function
            .size_params
            .iter()
            .map(|&size| self.known_var(size).unwrap_or(Value::size(Atom::Int(0))));
        let all = Value::Record(sizes.chain(args.iter().cloned()).collect());
        let copy = (
            std::ptr::from_ref(function),
            all.shape().map(&mut |_| ()),
            self.outline_of(&function.result),
        );
        if !self.copies.contains_key(&copy) {
            self.add_copy(function, &copy);
        }
        let operands = self.packed(&all);
        let results = self.prims(Prim::Call(self.copies[&copy]), &operands);
        self.unpacked(&copy.2, &mut results.into_iter())
    }

    fn add_copy(&mut self, function: &'a Function, copy: &CopyKey) {
        let (params, results) = (packed_types(&copy.1), packed_types(&copy.2));
        let signature = Signature { params: params.clone(), results, effect: Effect::MayFail };
        let name = function.name.to_string();
        let id = self.builder.functions.push(braidc_ir::Function {
            name,
            signature,
            may_inline: true,
            body: Block::default(),
        });
        self.copies.insert(copy.clone(), id);
        let frame = Rc::new(Frame::default());
        for &param in &function.type_params {
            let outline = self.outline_of_param(param);
            frame.bind_type(param, TypeBinding::Shape(outline.map(&mut |()| None)));
        }
        self.builder.functions[id].body = self.function_body(&params, |this, atoms| {
            let all = this.unpacked(&copy.1, &mut atoms.iter().copied());
            let (sizes, args) = all.fields().split_at(function.size_params.len());
            function
                .size_params
                .iter()
                .zip(sizes)
                .for_each(|(&size, value)| frame.bind(size, Binding::Value(value.clone())));
            learn_types(function, args, &frame);
            let result = this.in_frame(frame, |this| this.body(function, args));
            this.packed(&result)
        });
    }

    /// The constants that it needs come first.
    pub(super) fn function_body(
        &mut self,
        params: &[braidc_ir::Type],
        fill: impl FnOnce(&mut Self, &[Atom]) -> Vec<Atom>,
    ) -> Block {
        let outer = (std::mem::take(&mut self.constants), std::mem::take(&mut self.prologue));
        let mut body = self.block(params, fill);
        body.stmts.splice(0..0, std::mem::take(&mut self.prologue));
        (self.constants, self.prologue) = outer;
        body
    }
}

/// What the arguments say of the type and size parameters counts first, and then the instance.
fn frame_for<'a>(Closure { function, frame, instance, args, .. }: &Closure<'a>) -> Rc<Frame<'a>> {
    let frame = Frame::within(frame);
    if function.type_params.is_empty() && function.size_params.is_empty() {
        return frame;
    }
    if let Some((instance, user)) = instance {
        for (&param, ty) in function.type_params.iter().zip(&instance.types) {
            frame.bind_type(param, TypeBinding::Type(ty, user.clone()));
        }
        function.size_params.iter().for_each(|&size| frame.bind(size, Binding::Unbound));
    }
    learn_types(function, args, &frame);
    function.params.iter().zip(args).for_each(|(param, arg)| frame.learn(&param.ty, &arg.shape()));
    if let Some((instance, user)) = instance {
        let open = function
            .size_params
            .iter()
            .zip(&instance.sizes)
            .filter(|(size, _)| matches!(frame.var(**size), Binding::Unbound));
        for (&param, size) in open.collect_vec() {
            frame.bind(param, Binding::Size(size, user.clone()));
        }
    }
    frame
}

fn learn_types<'a>(function: &Function, args: &[Value<'a>], frame: &Frame<'a>) {
    for (param, arg) in function.params.iter().zip(args) {
        pair_up(&param.ty, &arg.shape(), &mut |ty, shape| {
            if let Type::Param(param) = ty
                && function.type_params.contains(param)
            {
                frame.bind_type(*param, TypeBinding::Shape(shape.map(&mut Some)));
            }
        });
    }
}
