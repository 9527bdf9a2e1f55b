//! A definition while it is being checked. Plain inference builds it, with its names resolved;
//! size inference then replaces each type in it by one with sizes.

use braidc_source::Span;
use ustr::Ustr;

use crate::store::ValueId;
use crate::syntax::{Claim, Op, Repeat};
use crate::typed::VarId;
use crate::types::{Arrow, Generics, Head, Instance, Marks, Size, Type};

pub struct Function {
    /// A lambda has none, and no inferred size parameters.
    pub name: Option<Ustr>,
    pub span: Span,
    pub generics: Generics,
    pub params: Vec<Pattern>,
    pub declared: Option<Annotation>,
    /// The sizes in the result that each call chooses for itself.
    pub hidden: Vec<VarId>,
    pub result: Type,
    pub body: Expr,
}

/// A type that the user wrote.
pub struct Annotation {
    pub ty: Type,
    pub marks: Marks,
    /// The sizes that it leaves to inference.
    pub anonymous: Vec<VarId>,
    pub span: Span,
}

pub struct Expr {
    pub form: Form,
    pub ty: Type,
    pub span: Span,
    /// For an argument that no size can spell out, the size that stands for its value.
    pub names: Option<VarId>,
}

pub enum Form {
    Local(VarId, Instance),
    Global(ValueId, Instance),
    Node(Op, Vec<Expr>),
    Annotated(Claim, Box<Expr>, Box<Annotation>),
    Lambda(Box<Function>),
    Block(Vec<Binding>, Box<Expr>),
    Match(Box<Expr>, Vec<(Pattern, Expr)>),
    Loop(Box<Loop>),
}

pub struct Binding {
    pub sizes: Vec<VarId>,
    pub pattern: Pattern,
    pub value: Expr,
}

pub struct Loop {
    /// Those in the state's type that may change from one iteration to the next.
    pub sizes: Vec<VarId>,
    pub state: Pattern,
    pub first: Expr,
    pub repeat: Repeat<Pattern>,
    pub control: Expr,
    pub body: Expr,
}

pub struct Pattern {
    pub shape: Shape,
    pub ty: Type,
    pub span: Span,
}

pub enum Shape {
    Wild,
    Bind(VarId),
    Record(Vec<(Ustr, Pattern)>),
    Construct(Ustr, Vec<Pattern>),
    Literal(Op),
    Annotated(Box<Pattern>, Box<Annotation>),
}

impl Function {
    pub fn ty(&self) -> Type {
        self.ty_with(self.declared.as_ref().map_or(Marks::NONE, |it| it.marks.clone()))
    }

    /// Its type, given which parts of its result alias nothing.
    pub fn ty_with(&self, fresh: Marks) -> Type {
        curried(&self.params, self.hidden.clone(), fresh, self.result.clone())
    }
}

pub fn curried(params: &[Pattern], hidden: Vec<VarId>, fresh: Marks, result: Type) -> Type {
    let mut last = Some((hidden, fresh));
    params.iter().rev().fold(result, |result, param| {
        let (hidden, fresh) = last.take().unwrap_or((Vec::new(), Marks::NONE));
        let (binder, consumes) = (param.whole_name(), param.marks().any());
        Arrow { binder, consumes, param: param.ty.clone(), hidden, fresh, result }.into()
    })
}

impl Expr {
    pub fn new(form: Form, ty: Type, span: Span) -> Expr {
        Expr { form, ty, span, names: None }
    }

    /// The expressions directly inside.
    pub fn parts(&self) -> Vec<&Expr> {
        match &self.form {
            Form::Local(..) | Form::Global(..) => Vec::new(),
            Form::Node(_, operands) => operands.iter().collect(),
            Form::Annotated(_, inner, _) => vec![inner],
            Form::Lambda(function) => vec![&function.body],
            Form::Block(bindings, body) => {
                bindings.iter().map(|binding| &binding.value).chain([&**body]).collect()
            }
            Form::Match(subject, cases) => {
                [&**subject].into_iter().chain(cases.iter().map(|case| &case.1)).collect()
            }
            Form::Loop(it) => vec![&it.first, &it.control, &it.body],
        }
    }

    /// The patterns that this expression itself binds.
    pub fn patterns(&self) -> Vec<&Pattern> {
        match &self.form {
            Form::Local(..) | Form::Global(..) | Form::Node(..) | Form::Annotated(..) => Vec::new(),
            Form::Lambda(function) => function.params.iter().collect(),
            Form::Block(bindings, _) => bindings.iter().map(|binding| &binding.pattern).collect(),
            Form::Match(_, cases) => cases.iter().map(|case| &case.0).collect(),
            Form::Loop(it) => [&it.state].into_iter().chain(it.repeat.pattern()).collect(),
        }
    }

    /// The expression as a size, unless it binds a name or has more than `room` nodes.
    pub fn as_size(&self, room: &mut usize) -> Option<Size> {
        *room = room.checked_sub(1)?;
        let (head, operands) = match &self.form {
            Form::Local(var, instance) if instance.types.is_empty() => {
                return Some(Size::Var(*var));
            }
            Form::Annotated(_, inner, _) => return inner.as_size(room),
            Form::Node(Op::Assert(_), operands) => return operands[1].as_size(room),
            Form::Global(value, instance) => {
                (Head::Global(*value, instance.types.clone()), &[][..])
            }
            Form::Node(op, operands) => (Head::Op(op.clone()), &operands[..]),
            _ => return None,
        };
        let parts = operands.iter().map(|operand| operand.as_size(room)).collect::<Option<_>>()?;
        Some(Size::term(head, parts, self.ty.clone(), self.span))
    }
}

impl Pattern {
    pub fn parts(&self) -> Vec<&Pattern> {
        match &self.shape {
            Shape::Wild | Shape::Bind(_) | Shape::Literal(_) => Vec::new(),
            Shape::Record(fields) => fields.iter().map(|field| &field.1).collect(),
            Shape::Construct(_, payload) => payload.iter().collect(),
            Shape::Annotated(inner, _) => vec![inner],
        }
    }

    /// The variable that stands for the whole value, if one does.
    pub fn whole_name(&self) -> Option<VarId> {
        match &self.shape {
            Shape::Bind(var) => Some(*var),
            Shape::Annotated(inner, _) => inner.whole_name(),
            _ => None,
        }
    }

    pub fn vars(&self) -> Vec<VarId> {
        match self.shape {
            Shape::Bind(var) => vec![var],
            _ => self.parts().into_iter().flat_map(Pattern::vars).collect(),
        }
    }

    pub fn marks(&self) -> Marks {
        match &self.shape {
            Shape::Annotated(_, annotation) if annotation.marks.any() => annotation.marks.clone(),
            Shape::Annotated(inner, _) => inner.marks(),
            Shape::Record(fields) => Marks::Fields(fields.iter().map(|it| it.1.marks()).collect()),
            _ => Marks::NONE,
        }
    }
}
