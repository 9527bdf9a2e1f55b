//! The tree. The parser builds it, and the resolver and the checker fill in its blanks.
//! Whatever can be long without being nested is a list.

use std::cmp::Ordering;
use std::rc::Rc;

use braidc_source::Span;
use braidc_source::guests::Offer;
use cranelift_entity::entity_impl;
use ustr::Ustr;

use crate::types::Ty;

macro_rules! ids {
    ($($id:ident)*) => {$(
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default, Debug)]
        pub struct $id(u32);
        entity_impl!($id);
    )*};
}

ids!(VarId ConId TypeId LangId SemId CaseId);

impl TypeId {
    pub const INT: TypeId = TypeId(0);
    pub const FLOAT: TypeId = TypeId(1);
    pub const BOOL: TypeId = TypeId(2);
    pub const CHAR: TypeId = TypeId(3);
    pub const SEQ: TypeId = TypeId(4);
    pub const TENSOR: TypeId = TypeId(5);
    pub const UNKNOWN: TypeId = TypeId(6);
    pub const BUILT_IN: [&str; 7] = ["Int", "Float", "Bool", "Char", "[]", "Tensor", "Unknown"];
}

pub type Label = Ustr;

/// The order of a record's fields in memory: numbers by value, and then names.
pub fn label_order(a: &Label, b: &Label) -> Ordering {
    let number = |label: &Label| label.parse::<u32>().unwrap_or(u32::MAX);
    number(a).cmp(&number(b)).then_with(|| a.cmp(b))
}

pub fn is_tuple(labels: impl Iterator<Item = Label>) -> bool {
    labels.enumerate().all(|(at, label)| label == at.to_string())
}

#[derive(Clone, Copy)]
pub struct Name {
    pub text: Ustr,
    pub span: Span,
}

pub struct Module {
    pub includes: Vec<Name>,
    pub decls: Vec<Decl>,
    pub result: Option<Expr>,
}

/// A `let`, or a parameter. `lam.` and `;` give it the empty name.
#[derive(Clone)]
pub struct Binder {
    pub name: Name,
    pub annotation: Option<Rc<TypeExpr>>,
    pub var: VarId,
    pub ty: Ty,
}

#[derive(Clone)]
pub struct Binding {
    pub binder: Binder,
    pub value: Expr,
}

#[derive(Clone)]
pub struct Utest {
    pub span: Span,
    /// The two sides, and then the `using` and `else` functions that there are.
    pub parts: Vec<Expr>,
    pub using: Option<Span>,
    pub has_else: bool,
    pub types: [Ty; 2],
}

/// The resolver leaves only `Let`, `Recursive`, `Utest` and `Sems`.
#[derive(Clone)]
pub enum Decl {
    Let(Binding),
    Recursive(Vec<Binding>),
    Utest(Utest),
    /// Where a language's copies of its `sem`s will go.
    Sems(LangId),
    Type(TypeDecl),
    Con(Name, Option<TypeExpr>),
    External {
        name: Name,
        has_effect: bool,
        ty: TypeExpr,
    },
    /// A definition in another language.
    Offered(Rc<Offer>),
    Use(Name),
    Lang(Box<LangDecl>),
}

#[derive(Clone)]
pub struct TypeDecl {
    pub name: Name,
    pub params: Vec<Ustr>,
    /// An open variant has none.
    pub alias: Option<TypeExpr>,
}

#[derive(Clone)]
pub struct LangDecl {
    pub name: Name,
    pub includes: Vec<Name>,
    /// A new name, and the languages and old names that it merges.
    pub renames: Vec<(Name, Vec<(Name, Name)>)>,
    /// With the constructors of each `syn`, and their payloads.
    pub types: Vec<(TypeDecl, Vec<(Name, TypeExpr)>)>,
    pub sems: Vec<SemDecl>,
}

#[derive(Clone)]
pub enum SemDecl {
    Type(Name, TypeExpr),
    Cases(Name, Vec<Binder>, Vec<Arm>),
}

#[derive(Clone)]
pub struct Arm {
    pub pattern: Pattern,
    pub body: Expr,
}

/// What a variable's name refers to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Target {
    Var(VarId),
    Sem(LangId, SemId),
    /// The `sem` of whichever language the code is copied into.
    Sibling(SemId),
}

#[derive(Clone)]
pub struct Expr {
    pub form: Form,
    pub span: Span,
}

#[derive(Clone)]
pub enum Form {
    Var {
        name: Ustr,
        target: Target,
        frozen: bool,
    },
    Literal(Literal),
    Float(f64),
    Text(Rc<str>),
    /// Its own position, which the intrinsics that can fail take first.
    Here,
    Never,
    Seq(Vec<Expr>),
    Record(Vec<(Label, Expr)>),
    /// These two have the record's type.
    Update(Box<Expr>, Vec<(Label, Expr)>, Ty),
    Project(Box<Expr>, Label, Ty),
    Construct(Name, ConId, Box<Expr>),
    Apply(Box<Expr>, Vec<Expr>),
    Lambda(Vec<Binder>, Box<Expr>),
    /// The last arm matches everything.
    Match(Box<Expr>, Vec<Arm>),
    Block(Vec<Decl>, Box<Expr>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Literal {
    Int(i64),
    Char(char),
    Bool(bool),
}

#[derive(Clone)]
pub struct Pattern {
    pub shape: PatternShape,
    pub span: Span,
}

#[derive(Clone)]
pub enum PatternShape {
    Wild,
    Bind(Ustr, VarId),
    Literal(Literal),
    /// Without a middle, it has exactly the elements of `front`.
    Seq {
        front: Vec<Pattern>,
        middle: Option<Box<Pattern>>,
        back: Vec<Pattern>,
    },
    Record(Vec<(Label, Pattern)>, Ty),
    Con(Name, ConId, Box<Pattern>),
    And(Box<[Pattern; 2]>),
    Or(Box<[Pattern; 2]>),
    Not(Box<Pattern>),
}

#[derive(Clone)]
pub struct TypeExpr {
    pub form: TypeForm,
    pub span: Span,
}

#[derive(Clone)]
pub enum TypeForm {
    Hole,
    Var(Ustr),
    /// A name that is not in scope is an error only in live code.
    Named(Ustr, Option<TypeId>),
    Apply(Box<TypeExpr>, Vec<TypeExpr>),
    Arrow(Box<[TypeExpr; 2]>),
    Record(Vec<(Label, TypeExpr)>),
    All(Ustr, Box<TypeExpr>),
    Use(Name, Box<TypeExpr>),
}

impl Binder {
    pub fn new(name: Name, annotation: Option<TypeExpr>) -> Binder {
        Binder {
            name,
            annotation: annotation.map(Rc::new),
            var: VarId::default(),
            ty: Ty::default(),
        }
    }

    pub fn nameless(span: Span) -> Binder {
        Binder::new(Name { text: Ustr::default(), span }, None)
    }
}

impl Expr {
    pub fn named(name: Name, frozen: bool) -> Expr {
        Expr {
            form: Form::Var { name: name.text, target: Target::Var(VarId::default()), frozen },
            span: name.span,
        }
    }

    pub fn var(&self) -> Option<VarId> {
        if let Form::Var { target: Target::Var(var), .. } = self.form { Some(var) } else { None }
    }

    /// How many arguments it takes before it runs any code.
    pub fn arity(&self) -> usize {
        if let Form::Lambda(params, _) = &self.form { params.len() } else { 0 }
    }

    /// Visits the expression, and then those inside it.
    pub fn walk<'e>(&'e self, visit: &mut impl FnMut(&'e Expr)) {
        visit(self);
        self.for_children(&mut |child| child.walk(visit));
    }

    pub fn walk_mut(&mut self, visit: &mut impl FnMut(&mut Expr)) {
        visit(self);
        self.for_children_mut(&mut |child| child.walk_mut(visit));
    }

    pub fn for_vars(&self, visit: &mut impl FnMut(VarId)) {
        self.walk(&mut |expr| expr.var().into_iter().for_each(&mut *visit));
    }
}

/// Defines a traversal once, for shared and for mutable references.
macro_rules! traversals {
    ($children:ident, $exprs:ident, $parts:ident, [$($life:lifetime)?] $(, $mut:tt)?) => {
        impl Expr {
            pub fn $children<$($life)?>(&$($life)? $($mut)? self, visit: &mut impl FnMut(&$($life)? $($mut)? Expr)) {
                match &$($mut)? self.form {
                    Form::Var { .. } | Form::Literal(_) | Form::Float(_) | Form::Text(_) => {}
                    Form::Here | Form::Never => {}
                    Form::Seq(items) => items.into_iter().for_each(visit),
                    Form::Record(fields) => fields.into_iter().for_each(|(_, value)| visit(value)),
                    Form::Update(record, fields, _) => {
                        visit(record);
                        fields.into_iter().for_each(|(_, value)| visit(value));
                    }
                    Form::Project(inner, ..) | Form::Construct(_, _, inner) => visit(inner),
                    Form::Lambda(_, body) => visit(body),
                    Form::Apply(function, args) => {
                        visit(function);
                        args.into_iter().for_each(visit);
                    }
                    Form::Match(subject, arms) => {
                        visit(subject);
                        arms.into_iter().for_each(|arm| visit(&$($mut)? arm.body));
                    }
                    Form::Block(decls, result) => {
                        decls.into_iter().for_each(|decl| decl.$exprs(visit));
                        visit(result);
                    }
                }
            }
        }

        impl Decl {
            pub fn $exprs<$($life)?>(&$($life)? $($mut)? self, visit: &mut impl FnMut(&$($life)? $($mut)? Expr)) {
                match self {
                    Decl::Let(binding) => visit(&$($mut)? binding.value),
                    Decl::Recursive(all) => all.into_iter().for_each(|it| visit(&$($mut)? it.value)),
                    Decl::Utest(test) => (&$($mut)? test.parts).into_iter().for_each(visit),
                    _ => {}
                }
            }
        }

        impl Pattern {
            pub fn $parts(&$($mut)? self) -> Vec<&$($mut)? Pattern> {
                use PatternShape::*;
                match &$($mut)? self.shape {
                    Wild | Bind(..) | Literal(_) => vec![],
                    Seq { front, middle, back } => {
                        let middle = middle.into_iter().map(|middle| &$($mut)? **middle);
                        front.into_iter().chain(middle).chain(back).collect()
                    }
                    Record(fields, _) => fields.into_iter().map(|(_, field)| field).collect(),
                    Con(_, _, inner) | Not(inner) => vec![inner],
                    And(sides) | Or(sides) => (&$($mut)? **sides).into_iter().collect(),
                }
            }
        }
    };
}

traversals!(for_children, for_exprs, parts, ['e]);
traversals!(for_children_mut, for_exprs_mut, parts_mut, [], mut);

impl Decl {
    pub fn bindings(&self) -> &[Binding] {
        match self {
            Decl::Let(binding) => std::slice::from_ref(binding),
            Decl::Recursive(bindings) => bindings,
            _ => &[],
        }
    }
}

impl Pattern {
    pub fn wild(span: Span) -> Pattern {
        Pattern { shape: PatternShape::Wild, span }
    }

    /// The names that every match binds, in order and with repeats.
    pub fn bound(&self) -> Vec<(Ustr, VarId)> {
        match &self.shape {
            PatternShape::Bind(name, var) => vec![(*name, *var)],
            PatternShape::Not(_) => vec![],
            PatternShape::Or(sides) => {
                let (mut left, right) = (sides[0].bound(), sides[1].bound());
                left.retain(|binding| right.contains(binding));
                left
            }
            _ => self.parts().into_iter().flat_map(Pattern::bound).collect(),
        }
    }
}

impl TypeExpr {
    pub fn built_in(id: TypeId, args: Vec<TypeExpr>, span: Span) -> TypeExpr {
        TypeExpr { form: TypeForm::Named(Ustr::default(), Some(id)), span }.applied(args)
    }

    pub fn applied(self, args: Vec<TypeExpr>) -> TypeExpr {
        let span = args.last().map_or(self.span, |last| self.span.to(last.span));
        if args.is_empty() {
            self
        } else {
            TypeExpr { form: TypeForm::Apply(Box::new(self), args), span }
        }
    }
}
