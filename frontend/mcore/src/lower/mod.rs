//! From the typed tree to core IR.
//!
//! Whatever may be polymorphic is an `Any`: fields, elements and results. Parameters and variables
//! of a scalar type are unboxed. The operations on sequences and tensors are in the prelude.

mod data;
mod entry_points;
mod externals;
mod functions;
mod guests;
mod intrinsics;
mod patterns;
mod plain;
mod table;

use braidc_ir::{
    Atom, Block, Build, Builder, Effect, FunctionId, GlobalId, Object, Prim, TextId, Type, VarInfo,
};
use braidc_source::guests::Usage;
use braidc_source::{Diagnostics, Sources, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::bindings::Bindings;
use crate::check::Typing;
use crate::program::{Declarations, Program};
use crate::syntax::{Binder, Binding, ConId, Decl, Expr, Form, Literal, TypeId, Utest, VarId};
use crate::types::{Node, Ty};
use data::Layout;
use table::Table;

const LONGEST_SPELLED_OUT: usize = 64;

/// What a variable stands for.
#[derive(Clone)]
enum Value {
    Atom(Atom),
    Global(GlobalId),
    /// With the local variables that it takes before its own parameters.
    Function(FunctionId, std::rc::Rc<[VarId]>),
    External(VarId),
}

pub struct Lowering<'a> {
    pub builder: Builder,
    pub errors: Diagnostics,
    names: &'a Declarations,
    typing: &'a Typing,
    sources: &'a Sources,
    /// Without these, calling an external stops the program.
    bindings: Option<&'a Bindings>,
    /// Each top-level definition. A function is lowered only once something has mentioned it.
    definitions: FxHashMap<VarId, &'a Binding>,
    globals: FxHashMap<VarId, Value>,
    locals: FxHashMap<VarId, Value>,
    pending: Vec<(FunctionId, &'a Expr)>,
    layouts: FxHashMap<ConId, Layout>,
    texts: FxHashMap<String, TextId>,
    table: Table,
    foreigns: braidc_externals::Foreigns,
    /// The functions of other languages, by their declarations. A faulty one has none.
    guests: FxHashMap<(Span, Usage), Option<FunctionId>>,
}

impl Build for Lowering<'_> {
    fn builder(&mut self) -> &mut Builder {
        &mut self.builder
    }
}

impl<'a> Lowering<'a> {
    pub fn new(
        program: &'a Program,
        typing: &'a Typing,
        sources: &'a Sources,
        bindings: Option<&'a Bindings>,
    ) -> Self {
        let mut builder = Builder::default();
        let (table, layouts) =
            (Table::new(&mut builder), data::layouts(&mut builder, &program.names, typing));
        let definitions =
            program.decls.iter().flat_map(Decl::bindings).map(|it| (it.binder.var, it)).collect();
        let (errors, globals, locals, pending, texts, foreigns, guests) = Default::default();
        let names = &program.names;
        Lowering {
            builder,
            errors,
            names,
            typing,
            sources,
            bindings,
            definitions,
            globals,
            locals,
            pending,
            layouts,
            texts,
            table,
            foreigns,
            guests,
        }
    }

    /// The program's body. `finish` takes its value, and gives the block's results.
    pub fn main(
        &mut self,
        program: &'a Program,
        finish: impl FnOnce(&mut Self, Atom) -> Vec<Atom>,
    ) -> Block {
        let in_prelude = |decl: &&Decl| {
            decl.bindings().first().is_some_and(|it| self.names.is_in_prelude(it.binder.name.span))
        };
        let (prelude, own): (Vec<&Decl>, Vec<&Decl>) = program.decls.iter().partition(in_prelude);
        let mut main = self.block(&[], |this, _| {
            let mut shared = shared_with_functions(&own);
            shared.extend(this.typing.entry_points.iter().map(|entry| entry.var));
            own.into_iter().for_each(|decl| this.top_level(decl, &shared));
            let result = this.expr(&program.result);
            finish(this, result)
        });
        // Last first, since a value of the prelude is made only if something has read it.
        for Binding { binder, value } in prelude.into_iter().rev().flat_map(Decl::bindings) {
            self.lower_pending();
            if let Some(&Value::Global(global)) = self.globals.get(&binder.var) {
                let (stmts, _) = self.capture(|this| this.initialise(global, value));
                main.stmts.splice(0..0, stmts);
            }
        }
        self.lower_pending();
        let (stmts, ()) = self.builder.capture(|builder| self.table.initialise(builder));
        main.stmts.splice(0..0, stmts);
        main
    }

    fn top_level(&mut self, decl: &'a Decl, shared: &FxHashSet<VarId>) {
        match decl {
            Decl::Utest(test) => return self.utest(test),
            Decl::Let(it) if is_computed(&it.value) && !shared.contains(&it.binder.var) => {
                return self.local_value(it);
            }
            _ => {}
        }
        for binding in self.values_among(decl) {
            if let Value::Global(global) = self.value_of(binding.binder.var)
                && !self.is_alias(binding)
            {
                self.initialise(global, &binding.value);
            }
        }
    }

    fn initialise(&mut self, global: GlobalId, value: &'a Expr) {
        let (value, ty) = (self.expr(value), self.builder.globals[global].ty.clone());
        let value = self.unboxed(value, &ty);
        self.prims(Prim::SetGlobal(global), &[value]);
    }

    fn is_alias(&self, binding: &Binding) -> bool {
        binding.value.var().is_some_and(|other| {
            other < binding.binder.var && self.names.external(other).is_none_or(|it| it.arity > 0)
        })
    }

    fn value_of(&mut self, var: VarId) -> Value {
        if let Some(known) = self.locals.get(&var).or_else(|| self.globals.get(&var)) {
            return known.clone();
        }
        let Some(&binding) = self.definitions.get(&var) else { return Value::External(var) };
        let Binding { binder, value } = binding;
        let known = match value.form {
            Form::Lambda(..) => {
                let function = self.declare(binding, &[]);
                self.pending.push((function, value));
                Value::Function(function, [].into())
            }
            Form::Literal(_) | Form::Float(_) => Value::Atom(self.expr(value)),
            _ if self.is_alias(binding) => {
                self.value_of(value.var().expect("an alias is a variable"))
            }
            _ => {
                let info = VarInfo {
                    ty: self.representation(binder.ty),
                    name: Some(binder.name.text.as_str().into()),
                };
                Value::Global(self.builder.globals.push(info))
            }
        };
        self.globals.insert(var, known.clone());
        known
    }

    fn representation(&self, ty: Ty) -> Type {
        match self.typing.types.node(ty) {
            Node::Named(TypeId::INT | TypeId::CHAR) => Type::INT,
            Node::Named(TypeId::FLOAT) => Type::F64,
            Node::Named(TypeId::BOOL) => Type::BOOL,
            _ => Type::Any,
        }
    }

    fn bind(&mut self, var: VarId, value: Atom) {
        let name = self.names.vars[var].name.text;
        if !name.is_empty() {
            self.builder.suggest_name(value, name.as_str());
        }
        self.locals.insert(var, Value::Atom(value));
    }

    /// A value of the prelude, applied to the arguments if there are any.
    pub fn prelude(&mut self, name: &str, args: &[Atom]) -> Atom {
        let function = self.value_of(self.names.prelude[&name.into()]);
        self.call(function, args, self.names.files[0].span)
    }

    pub fn prelude_function(&mut self, name: &str) -> FunctionId {
        let Value::Function(function, _) = self.value_of(self.names.prelude[&name.into()]) else {
            unreachable!("`{name}` is a function of the prelude")
        };
        function
    }

    fn any(&mut self, expr: &'a Expr) -> Atom {
        let value = self.expr(expr);
        self.boxed(value)
    }

    fn all(&mut self, exprs: &'a [Expr]) -> Vec<Atom> {
        exprs.iter().map(|expr| self.expr(expr)).collect()
    }

    /// The value has whichever IR type comes naturally.
    fn expr(&mut self, expr: &'a Expr) -> Atom {
        match &expr.form {
            Form::Var { .. } | Form::Apply(..) => self.application(expr),
            Form::Literal(literal) => constant(*literal),
            Form::Float(value) => Atom::f64(*value),
            Form::Text(text) => {
                let points = self.text(text);
                self.prelude("_ofElements", &[points])
            }
            Form::Here => self.position(expr.span),
            Form::Never => {
                let position = self.position(expr.span);
                self.prelude("_never", &[position])
            }
            Form::Seq(items)
                if items.len() > LONGEST_SPELLED_OUT
                    && items
                        .iter()
                        .all(|it| matches!(it.form, Form::Literal(_) | Form::Float(_))) =>
            {
                self.table_of(items)
            }
            Form::Seq(items) => {
                let items: Vec<Atom> = items.iter().map(|item| self.any(item)).collect();
                let elements = self.typed_prim(Prim::Array, &items, Type::array(Type::Any));
                self.prelude("_ofElements", &[elements])
            }
            Form::Record(_) | Form::Update(..) => {
                let fields = self.fields_of(expr, 0);
                self.record(&fields)
            }
            Form::Project(record, label, ty) => {
                let record = self.any(record);
                self.object(self.projection(*ty, *label), &[record])
            }
            Form::Construct(_, id, payload) => self.construct(*id, payload),
            Form::Lambda(params, body) => self.closure(params, body),
            Form::Match(subject, arms) => self.matching(subject, arms),
            Form::Block(decls, result) => {
                decls.iter().for_each(|decl| self.local(decl));
                self.expr(result)
            }
        }
    }

    /// A sequence of scalar constants, as data and a loop.
    fn table_of(&mut self, items: &'a [Expr]) -> Atom {
        let constants = self.all(items);
        let ty = Type::array(self.ty(constants[0]));
        let table = self.typed_prim(Prim::Array, &constants, ty);
        let element = self.lambda_with(Effect::Effectful, &[Type::INT], |this, index| {
            let element = this.prim(Prim::Index, &[table, index[0]]);
            vec![this.boxed(element)]
        });
        self.prelude("_made", &[Atom::Bool(false), Atom::Int(items.len() as i64), element])
    }

    fn text(&mut self, text: &str) -> Atom {
        let id = *self
            .texts
            .entry(text.to_owned())
            .or_insert_with(|| self.builder.texts.push(text.to_owned()));
        let points = self.object(Object::Text(id), &[]);
        self.boxed(points)
    }

    fn local(&mut self, decl: &'a Decl) {
        match decl {
            Decl::Utest(test) => self.utest(test),
            Decl::Let(binding) => self.local_value(binding),
            _ => self.local_group(decl),
        }
    }

    fn local_value(&mut self, Binding { binder: Binder { var, .. }, value }: &'a Binding) {
        let value = self.expr(value);
        self.bind(*var, value);
    }

    fn utest(&mut self, test: &'a Utest) {
        let mut args = vec![self.utest_site(test)];
        args.extend(self.all(&test.parts));
        let passed = match test.using {
            Some(_) => {
                let using = args.remove(3);
                self.call(Value::Atom(using), &args[1..3], test.span)
            }
            None => self.prelude("_slowUtestEqual", &args[..3]),
        };
        args.insert(1, passed);
        self.prelude(if test.has_else { "_slowUtestElse" } else { "_slowUtest" }, &args);
    }

    fn position(&mut self, span: Span) -> Atom {
        self.table.position(self.sources, span)
    }
}

fn is_computed(value: &Expr) -> bool {
    value.arity() == 0 && value.var().is_none()
}

/// The variables that top-level functions and aliases mention. Only those need be globals.
fn shared_with_functions(decls: &[&Decl]) -> FxHashSet<VarId> {
    let mut shared = FxHashSet::default();
    for binding in decls.iter().flat_map(|decl| decl.bindings()) {
        if !is_computed(&binding.value) {
            binding.value.for_vars(&mut |var| _ = shared.insert(var));
        }
    }
    shared
}

fn constant(literal: Literal) -> Atom {
    match literal {
        Literal::Int(value) => Atom::Int(value),
        Literal::Char(value) => Atom::Int(u32::from(value).into()),
        Literal::Bool(truth) => Atom::Bool(truth),
    }
}
