//! Expressions. What C has no operator for is a runtime function, named after the primitive and
//! the type of its operands.

use braidc_ir::clike::Expr;
use braidc_ir::{Atom, ForeignId, IntWidth, Math, Prim, Scalar, Simd, Type};
use pretty::DocAllocator;

use crate::Emitter;
use crate::syntax::{Binding, Code, Doc, call, commas};
use crate::types::word;

impl<'a> Emitter<'a> {
    pub(crate) fn plain(&self, text: impl Into<String>) -> Code<'a> {
        let text = text.into();
        let binding = if text.starts_with('-') { Binding::Prefix } else { Binding::Postfix };
        Code::new(self.docs.text(text), binding)
    }

    pub(crate) fn atom(&self, atom: Atom) -> Code<'a> {
        self.plain(match atom {
            Atom::Var(var) => self.names.of(var),
            Atom::Bool(truth) => truth.to_string(),
            Atom::Int(i64::MIN) => "INT64_MIN".to_owned(),
            Atom::Int(value) => value.to_string(),
            Atom::U64(bits) => format!("UINT64_C({bits:#x})"),
            Atom::F32(value) if value.get().is_finite() => format!("{:?}f", value.get() as f32),
            Atom::F32(value) => return self.atom(Atom::F64(value)).prefixed("(float)"),
            Atom::F64(value) | Atom::Prob(value) => match value.get() {
                value if value.is_nan() => "BR_NAN".to_owned(),
                f64::INFINITY => "BR_INFINITY".to_owned(),
                f64::NEG_INFINITY => "-BR_INFINITY".to_owned(),
                value => format!("{value:?}"),
            },
        })
    }

    pub(crate) fn exprs(&self, exprs: &[Expr]) -> Vec<Doc<'a>> {
        exprs.iter().map(|expr| self.expr(expr).doc).collect()
    }

    pub(crate) fn compound(
        &self,
        ty: String,
        fields: impl IntoIterator<Item = Doc<'a>>,
    ) -> Code<'a> {
        Code::new(
            self.docs.text(ty).parens().append(commas(self.docs, fields).braces()),
            Binding::Postfix,
        )
    }

    pub(crate) fn expr(&self, expr: &Expr) -> Code<'a> {
        match expr {
            Expr::Atom(atom) => self.atom(*atom),
            Expr::Word(word) => self.word(*word),
            Expr::Table(table) => {
                let (ty, elements) = &self.unit.tables[*table];
                let fields = [
                    elements.len().to_string(),
                    format!("(void *)table_{table}"),
                    "NULL".to_owned(),
                ];
                self.compound(self.c_type(ty), fields.map(|field| self.docs.text(field)))
            }
            Expr::Prim { prim: Prim::Simd(simd), operand, args } => self.simd(*simd, operand, args),
            Expr::Prim { prim: Prim::Object(object), operand, args } => {
                self.object(*object, operand, args)
            }
            Expr::Prim { prim: Prim::Count(count), operand, args } => {
                self.count(*count, operand, &args[0])
            }
            Expr::Prim { prim: Prim::Global(global), .. } => self.plain(self.global(*global)),
            Expr::Prim { prim: Prim::Foreign(foreign), args, .. } => {
                self.foreign_call(*foreign, args)
            }
            Expr::Prim { prim, operand: operand @ Type::Lanes(_), args } => {
                self.on_lanes(*prim, operand, args)
            }
            Expr::Prim { prim, operand, args } => self.on_scalars(*prim, operand, args),
        }
    }

    fn helper(&self, name: &str, ty: &Type, args: impl IntoIterator<Item = Doc<'a>>) -> Code<'a> {
        call(self.docs, format!("br_{name}_{}", word(ty)), args)
    }

    pub(crate) fn foreign_call(&self, foreign: ForeignId, args: &[Expr]) -> Code<'a> {
        self.foreigns.borrow_mut().insert(foreign);
        call(self.docs, &self.program.foreigns[foreign].name, self.exprs(args))
    }

    pub(crate) fn element(&self, array: &Expr, ty: &Type, index: &Expr) -> Code<'a> {
        let elements = match ty {
            Type::Any => call(self.docs, "br_items", [self.expr(array).doc]),
            _ => self.expr(array).suffixed(".data"),
        };
        elements.suffixed(self.expr(index).doc.brackets())
    }

    /// What is written alike on scalars and on lanes.
    fn on_either(&self, prim: Prim, operand: &Type, args: &[Expr]) -> Code<'a> {
        let infix = |operator| self.expr(&args[0]).infix(operator, self.expr(&args[1]));
        match prim {
            Prim::Arith(op) | Prim::Wrapping(op, _) => infix(op.symbol()),
            Prim::Div => infix("/"),
            Prim::Neg => self.expr(&args[0]).prefixed("-"),
            Prim::And => infix("&"),
            Prim::Or => infix("|"),
            Prim::Xor => infix("^"),
            Prim::ShiftLeft => infix("<<"),
            Prim::ShiftRight => infix(">>"),
            Prim::Less => infix("<"),
            Prim::LessEqual => infix("<="),
            Prim::Equal => infix("=="),
            Prim::Min => self.helper("min", operand, self.exprs(args)),
            Prim::Max => self.helper("max", operand, self.exprs(args)),
            Prim::Abs => self.helper("abs", operand, self.exprs(args)),
            Prim::Placeholder if operand.signature().is_some() => self.plain("NULL"),
            Prim::Placeholder => self.compound(self.c_type(operand), [self.docs.text("0")]),
            _ => unreachable!("{prim:?} is not an expression by now"),
        }
    }

    fn on_scalars(&self, prim: Prim, operand: &Type, args: &[Expr]) -> Code<'a> {
        let arg = |at: usize| self.expr(&args[at]);
        let unsigned =
            |operator| arg(0).prefixed("(uint64_t)").infix(operator, arg(1).prefixed("(uint64_t)"));
        let are_constants =
            args.iter().all(|arg| matches!(arg, Expr::Atom(atom) if atom.is_constant()));
        match prim {
            // Small constants are C's `int`, which is narrower.
            Prim::Arith(op) if *operand == Type::INT && are_constants => {
                arg(0).prefixed("(int64_t)").infix(op.symbol(), arg(1))
            }
            Prim::Wrapping(op, IntWidth::FULL) => unsigned(op.symbol()).prefixed("(int64_t)"),
            Prim::Wrapping(op, width) => call(
                self.docs,
                "br_wrap",
                [self.docs.as_string(width.0), unsigned(op.symbol()).doc],
            ),
            Prim::InBounds => unsigned("<"),
            Prim::And if *operand == Type::BOOL => arg(0).infix("&&", arg(1)),
            Prim::Or if *operand == Type::BOOL => arg(0).infix("||", arg(1)),
            Prim::Not => arg(0).prefixed("!"),
            Prim::Select if *operand == Type::INT => {
                self.helper("select", operand, self.exprs(args))
            }
            Prim::Select => {
                let [test, a, b] = [0, 1, 2].map(|at| {
                    arg(at).at_least(if at == 0 { Binding::Prefix } else { Binding::Sum })
                });
                let choices = self
                    .docs
                    .line()
                    .append("? ")
                    .append(a)
                    .append(self.docs.line())
                    .append(": ")
                    .append(b);
                Code::new(test.append(choices.nest(4).group()), Binding::Loose)
            }
            Prim::Convert(to) => arg(0).prefixed(format!("({})", self.c_type(&Type::Scalar(to)))),
            Prim::ShiftRight if *operand == Type::INT => {
                arg(0).prefixed("(int64_t)").infix(">>", arg(1))
            }
            Prim::Routine(routine) => {
                let prefix = if routine.is_in_math_h() { "__builtin_" } else { "br_" };
                call(self.docs, format!("{prefix}{}", routine.name()), self.exprs(args))
            }
            Prim::Math(math) if *operand == Type::F32 => {
                self.helper(math.name(), operand, self.exprs(args))
            }
            Prim::With | Prim::Paste => {
                call(self.docs, self.updater(operand, prim == Prim::Paste), self.exprs(args))
            }
            Prim::BitLength => self.helper("bit_length", operand, self.exprs(args)),
            Prim::FromBits => self.helper("from_bits", operand, self.exprs(args)),
            // The built-in names need no math.h, which is slow to compile.
            Prim::Abs if *operand == Type::F64 => {
                call(self.docs, "__builtin_fabs", self.exprs(args))
            }
            Prim::Math(math) => {
                call(self.docs, format!("__builtin_{}", Math::name(math)), self.exprs(args))
            }
            Prim::Length if *operand == Type::Any => call(self.docs, "br_length", self.exprs(args)),
            Prim::Length => arg(0).suffixed(".size"),
            Prim::Index if operand.element() != operand.loaded() => {
                self.element(&args[0], operand, &args[1]).prefixed("(int64_t)")
            }
            Prim::Index | Prim::Memory(_) => self.element(&args[0], operand, &args[1]),
            Prim::Slice => {
                let fields = [
                    arg(2),
                    arg(0).suffixed(".data").infix("+", arg(1)),
                    arg(0).suffixed(".owner"),
                ];
                self.compound(self.c_type(operand), fields.map(|field| field.doc))
            }
            _ => self.on_either(prim, operand, args),
        }
    }

    fn on_lanes(&self, prim: Prim, operand: &Type, args: &[Expr]) -> Code<'a> {
        let arg = |at: usize| self.expr(&args[at]);
        let helper = |name: &str| self.helper(name, operand, self.exprs(args));
        let is_real = operand.scalar() == Some(Scalar::F64);
        match prim {
            Prim::Less | Prim::LessEqual | Prim::Equal if operand.scalar() == Some(Scalar::F32) => {
                call(self.docs, "br_widened_mask", [self.on_either(prim, operand, args).doc])
            }
            Prim::Wrapping(_, width) if width != IntWidth::FULL => call(
                self.docs,
                "br_wrap_ints",
                [self.docs.as_string(width.0), self.on_either(prim, operand, args).doc],
            ),
            Prim::ShiftRight if operand.scalar() == Some(Scalar::Int) => {
                arg(0).prefixed("(br_mask)").infix(">>", arg(1)).prefixed("(br_ints)")
            }
            Prim::Convert(Scalar::F32) => helper("to_single"),
            Prim::Less if !is_real => helper("less"),
            Prim::LessEqual if !is_real => helper("less_equal"),
            Prim::Less | Prim::LessEqual | Prim::Equal => {
                self.on_either(prim, operand, args).prefixed("(br_mask)")
            }
            Prim::InBounds => arg(0).infix("<", arg(1)).prefixed("(br_mask)"),
            Prim::Not => arg(0).prefixed("~"),
            Prim::Select => helper("select"),
            Prim::Convert(Scalar::F64) => helper("to_real"),
            Prim::Convert(_) if is_real => helper("to_int"),
            Prim::Convert(_) => arg(0),
            Prim::FromBits => arg(0).prefixed("(br_reals)"),
            Prim::Math(math) => helper(math.name()),
            _ => self.on_either(prim, operand, args),
        }
    }

    pub(crate) fn simd(&self, simd: Simd, operand: &Type, args: &[Expr]) -> Code<'a> {
        let lanes =
            Type::Lanes(operand.element().unwrap_or(operand).scalar().expect("lanes hold scalars"));
        let helper = |name: &str| self.helper(name, &lanes, self.exprs(args));
        let on_memory = |name: &str, unmasked_args: usize| {
            let masked = if args.len() > unmasked_args { "masked_" } else { "" };
            let data = self.expr(&args[0]).suffixed(".data").doc;
            self.helper(
                &format!("{masked}{name}"),
                &lanes,
                [data].into_iter().chain(self.exprs(&args[1..])),
            )
        };
        match simd {
            Simd::LaneCount => self.plain("BR_LANES"),
            Simd::LaneNumbers => self.plain("BR_LANE_NUMBERS"),
            Simd::Splat => helper("splat"),
            Simd::Extract => {
                let lane = self.expr(&args[0]).suffixed(self.expr(&args[1]).doc.brackets());
                match lanes.scalar() {
                    Some(Scalar::Int) => lane.prefixed("(int64_t)"),
                    Some(Scalar::Bool) => lane.prefixed("(bool)"),
                    _ => lane,
                }
            }
            Simd::Insert => helper("insert"),
            Simd::Any => helper("any"),
            Simd::First => helper("first"),
            Simd::Load => on_memory("load", 2),
            Simd::Store => on_memory("store", 3),
            Simd::Gather => on_memory("gather", 2),
        }
    }
}
