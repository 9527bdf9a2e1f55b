//! From a checked program to core IR.
//!
//! A variable is a value of the IR wherever it can be, and a `ref` to such a one is copied in and
//! out, which nothing can tell. The others live in memory (see [`crate::layout`]), and a `ref` to one
//! is its address. A function is written once for each way in which its `ref` parameters come.

mod built_ins;
mod calls;
mod control;
mod dispatch;
mod foreign;
mod memory;
mod operators;
mod places;
mod runtime;
mod sharing;

use braidc_externals::{Binding, Foreigns, Target};
use braidc_ir::interface::{self, Entry, Interface, Shape};
use braidc_ir::{self as ir, Atom, Block, Build, Builder, Effect, GlobalId, Prim, Type, VarInfo};
use braidc_source::{Diagnostic, Diagnostics, Sources, Span};
use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Checked;
use crate::bindings::Externals;
use crate::layout::Layout;
use crate::typed::{Body, Expr, Form, FunctionId, Program, Stmt, VarId};
use crate::types::{Kind, Ty};
use memory::Address;

/// The functions of the IR. Each is written when it is first needed.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Routine {
    /// For each parameter, whether it comes as an address.
    Variant(FunctionId, Vec<bool>),
    /// Gives a frozen node of a boxed sum, or freezes the parts of a bulky value at an address.
    Freeze(Ty),
    /// Copies a bulky value from one address to another, without the payloads that it does not hold.
    Assign(Ty),
    /// Gives the name of a sum's case.
    CaseName(Ty),
    /// Stops at a call that has no overload for arguments of these types. Each says whether its
    /// value is shown.
    NoOverload(Vec<(Ty, bool)>),
}

#[derive(Clone, Copy)]
enum Global<'a> {
    /// Nothing changes it.
    Literal(&'a Expr),
    Block(GlobalId),
}

struct Lowering<'a> {
    builder: Builder,
    program: &'a Program,
    externals: &'a Externals,
    sources: &'a Sources,
    target: Target,
    errors: Diagnostics,

    routines: FxHashMap<Routine, ir::FunctionId>,
    unwritten: Vec<(Routine, ir::FunctionId)>,
    variant_counts: SecondaryMap<FunctionId, usize>,
    globals: FxHashMap<VarId, Global<'a>>,
    texts: FxHashMap<String, ir::TextId>,
    foreigns: Foreigns,
    services: FxHashMap<runtime::Service, Binding>,
    c_sources: FxHashSet<String>,

    locals: control::Locals,
}

impl Build for Lowering<'_> {
    fn builder(&mut self) -> &mut Builder {
        &mut self.builder
    }
}

pub fn lower(
    checked: &Checked,
    entry: FunctionId,
    sources: &Sources,
) -> Result<Entry, Diagnostics> {
    let mut lowering = Lowering {
        builder: Builder::default(),
        program: &checked.program,
        externals: &checked.externals,
        sources,
        target: checked.target,
        errors: vec![],
        routines: FxHashMap::default(),
        unwritten: vec![],
        variant_counts: SecondaryMap::new(),
        globals: FxHashMap::default(),
        texts: FxHashMap::default(),
        foreigns: Foreigns::default(),
        services: FxHashMap::default(),
        c_sources: FxHashSet::default(),
        locals: control::Locals::default(),
    };
    let body = lowering.block(&[], |this, _| {
        this.program
            .globals
            .iter()
            .for_each(|&(var, initialiser)| this.start_global(var, initialiser));
        this.invoke(entry, vec![], checked.start);
        vec![]
    });
    while let Some((routine, id)) = lowering.unwritten.pop() {
        lowering.builder.functions[id].body = lowering.write(&routine, id);
    }
    if !lowering.errors.is_empty() {
        return Err(lowering.errors);
    }
    let interface = Interface {
        parameters: vec![],
        result: Shape::Tuple(vec![]),
        kind: interface::Kind::Command,
    };
    Ok(Entry { builder: lowering.builder, body, interface })
}

impl<'a> Lowering<'a> {
    fn kind(&self, ty: Ty) -> &'a Kind {
        self.program.types.kind(ty)
    }

    fn layout(&self, ty: Ty) -> &'a Layout {
        &self.program.layouts[ty]
    }

    fn value_type(&self, ty: Ty) -> Type {
        self.layout(ty).value_type()
    }

    fn unit(&mut self) -> Atom {
        self.prim(Prim::Tuple, &[])
    }

    fn require(&mut self, holds: Atom, span: Span, message: &str, reported: &[Atom]) {
        if holds != Atom::Bool(true) {
            self.check(holds, &self.sources.position(span), message, reported);
        }
    }

    fn unsupported(&mut self, what: &str, span: Span, ty: Ty) -> Atom {
        self.errors.push(Diagnostic::new(span, format!("{what} is not supported yet")));
        self.placeholder(self.value_type(ty))
    }

    fn start_global(&mut self, var: VarId, initialiser: FunctionId) {
        let (variable, function) = (&self.program.vars[var], &self.program.functions[initialiser]);
        if let Body::Code { stmts, .. } = &function.body
            && let [Stmt::Declare(_, first)] = &stmts[..]
            && matches!(&*first.form, Form::Cast(inner) if inner.literal().is_some())
            && !variable.is_written
        {
            self.globals.insert(var, Global::Literal(first));
            return;
        }
        let value = self.invoke(initialiser, vec![], function.name.span);
        let Address { block, .. } = self.spilled(value, variable.ty);
        let global = self
            .builder
            .globals
            .push(VarInfo { ty: memory::block_type(), name: Some(variable.name.as_str().into()) });
        self.prims(Prim::SetGlobal(global), &[block]);
        self.globals.insert(var, Global::Block(global));
    }

    /// `results` are the types that it gives.
    fn call_routine(&mut self, routine: Routine, args: &[Atom], results: Vec<Type>) -> Vec<Atom> {
        let id = self.routines.get(&routine).copied().unwrap_or_else(|| {
            let name = match routine {
                Routine::Variant(function, _) => self.program.functions[function].name.to_string(),
                Routine::Freeze(ty) => format!("freeze_{}", self.program.types.name(ty)),
                Routine::Assign(ty) => format!("assign_{}", self.program.types.name(ty)),
                Routine::CaseName(_) => "case_name".to_owned(),
                Routine::NoOverload(_) => "no_overload".to_owned(),
            };
            let signature = ir::Signature {
                params: self.builder.types_of(args),
                results,
                effect: Effect::Effectful,
            };
            let may_inline = matches!(routine, Routine::Variant(..));
            let id = self.builder.functions.push(ir::Function {
                name,
                signature,
                may_inline,
                body: Block::default(),
            });
            self.routines.insert(routine.clone(), id);
            self.unwritten.push((routine, id));
            id
        });
        self.prims(Prim::Call(id), args)
    }

    fn write(&mut self, routine: &Routine, id: ir::FunctionId) -> Block {
        self.locals = control::Locals::default();
        self.block(&self.builder.functions[id].signature.params.clone(), |this, args| match routine
        {
            Routine::Variant(function, addresses) => this.variant(*function, addresses, args),
            Routine::Freeze(ty) => this.write_freeze(*ty, args),
            Routine::Assign(ty) => this.write_assign(*ty, args),
            Routine::CaseName(ty) => vec![this.write_case_name(*ty, args[0])],
            Routine::NoOverload(types) => this.write_no_overload(types, args),
        })
    }
}
