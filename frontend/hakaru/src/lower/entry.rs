//! The program as the outside world calls it: its leading functions take the arguments.

use std::rc::Rc;

use braidc_ir::interface::{Case, Interface, Kind, Parameter, Shape};
use braidc_ir::{Atom, Block, Build, Builder, Type};
use braidc_source::{Diagnostic, Diagnostics, Sources};
use rustc_hash::FxHashMap;

use super::Lowering;
use super::measures::Facets;
use crate::typed::{Node, Term};
use crate::types::Ty;

/// The block takes the interface's parameters, and gives its value or its sampler.
pub fn program(
    builder: &mut Builder,
    term: &Term,
    sources: &Sources,
) -> Result<(Block, Interface), Diagnostics> {
    // Which facets measure values need is known only once the program has been lowered.
    let mut facets = Facets::default();
    loop {
        let mut lowering = Lowering {
            builder,
            sources,
            errors: Vec::new(),
            values: FxHashMap::default(),
            uncurried: FxHashMap::default(),
            facets,
            needed_facets: facets,
            speculative: false,
            rejects: term
                .draws_with(&|node| matches!(node, Node::Reject | Node::Superpose | Node::Observe)),
        };
        let interface = lowering.interface(term)?;
        let params: Vec<Type> =
            interface.parameters.iter().map(|parameter| parameter.shape.ty()).collect();
        let body = lowering.block(&params, |this, args| vec![this.applied(term, args)]);
        if !lowering.errors.is_empty() {
            return Err(lowering.errors);
        } else if lowering.needed_facets == facets {
            return Ok((body, interface));
        }
        facets = lowering.needed_facets;
    }
}

/// The leading functions' parameters, as far as they are written out.
fn parameter_names(term: &Term) -> Vec<Rc<str>> {
    let (names, inner) = match &term.node {
        Node::Function(locals) => {
            (locals.iter().map(|local| local.name.clone()).collect(), &term.args[0])
        }
        Node::Block(bindings) => (vec![], &term.args[bindings.len()]),
        _ => return vec![],
    };
    [names, parameter_names(inner)].concat()
}

pub fn shape(ty: &Ty, ir_type: &impl Fn(&Ty) -> Type) -> Shape {
    let part = |ty: &Ty| shape(ty, ir_type);
    let case = |name, payload: &Ty| Case { name, payload: Some(part(payload)) };
    match ty {
        Ty::Nat => Shape::Nat,
        Ty::Int => Shape::Int,
        Ty::Prob => Shape::Prob,
        Ty::Real => Shape::Real,
        Ty::Bool => Shape::Bool,
        Ty::Unit => Shape::Tuple(vec![]),
        Ty::Array(element) => Shape::Array(Rc::new(part(element))),
        Ty::Pair(a, b) => Shape::Tuple(vec![part(a), part(b)]),
        Ty::Either(a, b) => Shape::Sum(vec![case("left", a), case("right", b)]),
        Ty::Maybe(a) => Shape::Sum(vec![Case { name: "nothing", payload: None }, case("just", a)]),
        Ty::Measure(_) => Shape::Opaque("<measure>", ir_type(ty)),
        Ty::Function(..) | Ty::Unknown => Shape::Opaque("<function>", ir_type(ty)),
    }
}

fn has_weight(node: &Node) -> bool {
    matches!(
        node,
        Node::Weight
            | Node::Superpose
            | Node::Observe
            | Node::Distribution("lebesgue" | "counting")
    )
}

impl Lowering<'_> {
    fn interface(&self, term: &Term) -> Result<Interface, Diagnostics> {
        let (mut parameters, mut result) = (Vec::new(), &term.ty);
        let mut names = parameter_names(term).into_iter();
        while let Ty::Function(ty, rest) = result {
            let name = names.next().map_or_else(
                || format!("argument{}", parameters.len() + 1),
                |name| name.to_string(),
            );
            if !ty.is_data() {
                let message = format!(
                    "the program's argument `{name}` has type `{ty}`, which cannot be passed in"
                );
                let help =
                    "apply the program to such a value, or import it into a program that does";
                return Err(vec![Diagnostic::new(term.span, message).help([help])]);
            }
            parameters.push(Parameter { name, type_name: ty.to_string(), shape: self.shape(ty) });
            result = rest;
        }
        let (kind, result) = match result {
            Ty::Measure(outcome) => {
                let (weighted, label) = (term.draws_with(&has_weight), super::labels::of(term));
                (Kind::Sampler { weighted, label }, &**outcome)
            }
            _ => (Kind::Value, result),
        };
        Ok(Interface { parameters, result: self.shape(result), kind })
    }

    fn shape(&self, ty: &Ty) -> Shape {
        shape(ty, &|opaque| self.ir_type(opaque))
    }

    /// The term applied to the program's arguments: a value, or a measure's sampler.
    fn applied(&mut self, term: &Term, args: &[Atom]) -> Atom {
        match &term.node {
            Node::Function(locals) => {
                self.define_all(locals, args);
                self.applied(&term.args[0], &args[locals.len()..])
            }
            Node::Block(bindings) if !args.is_empty() => {
                let rest = self.plain_bindings(bindings, &term.args);
                self.applied(rest, args)
            }
            _ if matches!(term.ty, Ty::Measure(_)) => self.sampler(term),
            _ => {
                let (mut value, mut ty) = (self.value(term), &term.ty);
                for &arg in args {
                    (value, ty) = (self.apply(value, &[arg])[0], ty.parts()[1]);
                }
                if let Ty::Measure(_) = ty { self.sampler_of(value) } else { value }
            }
        }
    }
}
