//! Chooses a form for every `prob`, and replaces the type by doubles.
//!
//! In memory, in calls and in loop state a prob is one packed double, as `stdlib/core/prob.braid`
//! defines it. Inside a function it is `scale * e^power`, where either part may be a constant:
//! `exp` costs nothing, products add powers, a sum takes one exponential, and a logarithm is taken
//! only of a scale. Bounds on the scale, where they are known, remove the checks of its range.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::program::Channel;
use crate::walk::{Substitution, VarSet};
use crate::{
    Atom, Block, Build, Builder, For, If, Math, Op, Output, Prim, ProbOp, Program, Scalar, Stmt,
    Type, Var,
};

const ZERO: Atom = Atom::f64(0.0);
const ONE: Atom = Atom::f64(1.0);
const INFINITY: Atom = Atom::f64(f64::INFINITY);
const LOG_OF_ZERO: Atom = Atom::f64(f64::NEG_INFINITY);

pub(super) fn run(builder: &mut Builder, body: Block) -> Block {
    Lowering { builder, forms: FxHashMap::default(), replaced: Substitution::default() }
        .packed_block(body)
}

/// Completes the pass, once every function has been through [`run`].
pub(super) fn retype(program: &mut Program) {
    program.vars.values_mut().for_each(|info| info.ty = lowered(&info.ty));
    for function in program.functions.values_mut() {
        function.signature = function.signature.flat_map(|ty| vec![lowered(ty)]);
    }
}

pub(super) fn lowered(ty: &Type) -> Type {
    match ty {
        Type::Scalar(Scalar::Prob) => Type::F64,
        Type::Array(element) => Type::array(lowered(element)),
        Type::Function(signature) => {
            Type::Function(Rc::new(signature.flat_map(|ty| vec![lowered(ty)])))
        }
        _ => ty.clone(),
    }
}

#[derive(Clone, Copy)]
struct Form {
    scale: Atom,
    power: Atom,
    /// `None` if the scale may be an encoded logarithm.
    bounds: Option<Bounds>,
}

/// Of a scale that is a plain double: binary logarithms that it lies between, unless it is zero.
#[derive(Clone, Copy)]
struct Bounds {
    low: f64,
    high: f64,
    may_be_zero: bool,
}

impl Bounds {
    const ANY: Bounds = Bounds { low: -1100.0, high: 1100.0, may_be_zero: true };
    const NAT: Bounds = Bounds { low: 0.0, high: 64.0, may_be_zero: true };
    const NORMAL: Bounds = Bounds { low: -400.0, high: 400.0, may_be_zero: false };

    fn of(value: f64) -> Bounds {
        let log = if value == 0.0 { 0.0 } else { value.log2() };
        Bounds { low: log, high: log, may_be_zero: value == 0.0 }
    }

    fn join(self, other: Bounds) -> Bounds {
        let may_be_zero = self.may_be_zero || other.may_be_zero;
        Bounds { low: self.low.min(other.low), high: self.high.max(other.high), may_be_zero }
    }

    fn times(self, other: Bounds) -> Bounds {
        Bounds { low: self.low + other.low, high: self.high + other.high, ..self.join(other) }
    }

    fn plus(self, other: Bounds) -> Bounds {
        let joined = self.join(other);
        Bounds {
            high: joined.high + 1.0,
            may_be_zero: self.may_be_zero && other.may_be_zero,
            ..joined
        }
    }

    /// Of the reciprocal. Infinity, like zero, is exact in every product, so it needs no bound.
    fn inverse(self) -> Bounds {
        Bounds { low: -self.high, high: -self.low, ..self }
    }

    /// Of a sum of as many terms as a loop can have.
    fn summed(self) -> Bounds {
        Bounds { high: self.high + 64.0, ..self }
    }

    fn fits_double(self) -> bool {
        self.low > -1000.0 && self.high < 1000.0
    }

    fn is_normal(self) -> bool {
        !self.may_be_zero && self.low >= Bounds::NORMAL.low && self.high <= Bounds::NORMAL.high
    }
}

impl Form {
    fn packed(scale: Atom) -> Form {
        Form { scale, power: ZERO, bounds: None }
    }

    fn plain(scale: Atom, bounds: Bounds) -> Form {
        Form { scale, power: ZERO, bounds: Some(bounds) }
    }

    fn exp(power: Atom) -> Form {
        Form { scale: ONE, power, bounds: Some(Bounds::of(1.0)) }
    }

    fn has_power(self) -> bool {
        self.power != ZERO
    }

    /// Beside a form with a power, zero is cheaper as a power too.
    fn beside(self, other: Form) -> Form {
        if self.scale == ZERO && other.has_power() { Form::exp(LOG_OF_ZERO) } else { self }
    }

    fn joined_bounds(self, other: Form) -> Option<Bounds> {
        Some(self.bounds?.join(other.bounds?))
    }
}

struct Lowering<'a> {
    builder: &'a mut Builder,
    forms: FxHashMap<Var, Form>,
    replaced: Substitution,
}

impl Build for Lowering<'_> {
    fn builder(&mut self) -> &mut Builder {
        self.builder
    }
}

impl Lowering<'_> {
    fn form(&self, atom: Atom) -> Option<Form> {
        match atom {
            Atom::Prob(value) => Some(Form::plain(Atom::F64(value), Bounds::of(value.get()))),
            _ => self.forms.get(&atom.var()?).copied(),
        }
    }

    fn define(&mut self, var: Var, form: Form) {
        self.builder.inherit_name(var, form.scale);
        self.forms.insert(var, form);
    }

    /// Makes the probs among newly bound variables into packed doubles.
    fn bind_packed(&mut self, vars: &mut [Var]) {
        for var in vars {
            if self.ty((*var).into()) == Type::PROB {
                let packed = self.builder.new_var_like(*var, Type::F64);
                self.forms.insert(std::mem::replace(var, packed), Form::packed(packed.into()));
            }
        }
    }

    /// The atom as it goes into memory or a call.
    fn operand(&mut self, atom: Atom) -> Atom {
        match self.form(atom) {
            Some(form) => self.pack(form).scale,
            None => atom.substituted(&self.replaced),
        }
    }

    /// Lowers the block's statements, and lets `finish` give its results.
    fn block_with(
        &mut self,
        mut block: Block,
        finish: impl FnOnce(&mut Self, Vec<Atom>) -> Vec<Atom>,
    ) -> Block {
        self.bind_packed(&mut block.params);
        let (stmts, results) = self.capture(|this| {
            block.stmts.into_iter().for_each(|stmt| this.stmt(stmt));
            finish(this, block.results)
        });
        Block { params: block.params, stmts, results }
    }

    fn packed_block(&mut self, block: Block) -> Block {
        self.block_with(block, |this, results| {
            results.into_iter().map(|atom| this.operand(atom)).collect()
        })
    }

    fn stmt(&mut self, mut stmt: Stmt) {
        match stmt.op {
            Op::If(branch) => return self.branch(stmt.results, *branch),
            Op::For(each) => return self.for_loop(stmt.results, *each),
            Op::Prim(prim, ref args) if stmt.results.len() == 1 => {
                if let Some(form) = self.prob_result(prim, args) {
                    return self.define(stmt.results[0], form);
                } else if let Some(value) = self.other_result(prim, args) {
                    self.builder.inherit_name(stmt.results[0], value);
                    self.replaced.insert(stmt.results[0], value);
                    return;
                }
            }
            _ => {}
        }
        stmt.op.for_operands_mut(|atom| *atom = self.operand(*atom));
        stmt.op.blocks_mut().for_each(|block| *block = self.packed_block(std::mem::take(block)));
        self.bind_packed(&mut stmt.results);
        self.push(stmt);
    }

    fn prob_result(&mut self, prim: Prim, args: &[Atom]) -> Option<Form> {
        let (first, last) = (self.form(*args.first()?), self.form(*args.last()?));
        Some(match prim {
            Prim::ADD => self.add(first?, last?),
            Prim::MUL | Prim::Div => self.multiply(prim, first?, last?),
            Prim::Min | Prim::Max => {
                let less = self.compare(Prim::Less, first?, last?);
                let (if_less, otherwise) =
                    if prim == Prim::Min { (first?, last?) } else { (last?, first?) };
                self.select(less, if_less, otherwise)
            }
            Prim::Select => {
                let (a, b, condition) = (self.form(args[1])?, last?, self.operand(args[0]));
                self.select(condition, a, b)
            }
            Prim::Convert(Scalar::Prob) => {
                let value = self.operand(args[0]);
                match self.ty(value) {
                    Type::INT => Form::plain(self.convert(value, Scalar::F64), Bounds::NAT),
                    _ => Form::plain(self.prim(Prim::Abs, &[value]), Bounds::ANY),
                }
            }
            Prim::Prob(ProbOp::Exp) => Form::exp(self.operand(args[0])),
            Prim::Prob(ProbOp::Pow) => {
                let exponent = self.operand(args[1]);
                self.pow(first?, exponent)
            }
            Prim::Prob(ProbOp::Settle) => self.pack(first?),
            _ => return None,
        })
    }

    fn other_result(&mut self, prim: Prim, args: &[Atom]) -> Option<Atom> {
        let form = self.form(*args.first()?)?;
        Some(match prim {
            Prim::Less | Prim::LessEqual | Prim::Equal => {
                self.compare(prim, form, self.form(args[1])?)
            }
            Prim::Convert(_) => self.value(form),
            Prim::Prob(ProbOp::Log) => self.log(form),
            Prim::Prob(ProbOp::Floor) => {
                let value = self.value(form);
                self.library("rounded_floor", &[value, form.power])[0]
            }
            _ => return None,
        })
    }

    fn pack(&mut self, form: Form) -> Form {
        match form {
            _ if !form.has_power() => form,
            Form { scale: ONE, .. } => Form::packed(self.library("pack_power", &[form.power])[0]),
            _ => Form::packed(self.library("scaled_pack", &[form.scale, form.power])[0]),
        }
    }

    fn value(&mut self, form: Form) -> Atom {
        match form {
            Form { power: ZERO, bounds: Some(_), .. } => form.scale,
            Form { power: ZERO, .. } => self.library("packed_value", &[form.scale])[0],
            Form { scale: ONE, .. } => self.prim(Prim::Math(Math::Exp), &[form.power]),
            _ => self.library("scaled_value", &[form.scale, form.power])[0],
        }
    }

    fn log(&mut self, form: Form) -> Atom {
        let scale_log = match form {
            Form { scale: ONE, .. } => ZERO,
            Form { bounds: Some(_), .. } => self.prim(Prim::Math(Math::Log), &[form.scale]),
            _ => self.library("packed_log", &[form.scale])[0],
        };
        self.add_powers(scale_log, form.power)
    }

    fn add_powers(&mut self, a: Atom, b: Atom) -> Atom {
        match (a, b) {
            (ZERO, other) | (other, ZERO) => other,
            _ => self.prim(Prim::ADD, &[a, b]),
        }
    }

    fn normalise(&mut self, form: Form) -> Form {
        if form.bounds.is_some_and(Bounds::is_normal) {
            return form;
        }
        let parts = self.library("normalise", &[form.scale, form.power]);
        Form { scale: parts[0], power: parts[1], bounds: Some(Bounds::NORMAL) }
    }

    /// `prim` on two scales: directly if `bounds` allow, and otherwise by the library's `checked`.
    fn on_scales(
        &mut self,
        prim: Prim,
        checked: &str,
        a: Form,
        b: Form,
        bounds: Option<Bounds>,
    ) -> Form {
        match bounds.filter(|bounds| bounds.fits_double()) {
            Some(bounds) => Form::plain(self.prim(prim, &[a.scale, b.scale]), bounds),
            None => Form::packed(
                self.library(checked, &[a.scale, b.scale, Atom::Bool(bounds.is_some())])[0],
            ),
        }
    }

    fn add(&mut self, a: Form, b: Form) -> Form {
        if !a.has_power() && !b.has_power() {
            let bounds = a.bounds.zip(b.bounds).map(|(a, b)| a.plus(b));
            return self.on_scales(Prim::ADD, "packed_add", a, b, bounds);
        }
        let (a, b) = (self.normalise(a.beside(b)), self.normalise(b.beside(a)));
        let parts = self.library("scaled_add", &[a.scale, a.power, b.scale, b.power]);
        Form {
            scale: parts[0],
            power: parts[1],
            bounds: a.bounds.zip(b.bounds).map(|(a, b)| a.plus(b)),
        }
    }

    fn multiply(&mut self, prim: Prim, a: Form, b: Form) -> Form {
        let divides = prim == Prim::Div;
        let b_bounds = if divides { b.bounds.map(Bounds::inverse) } else { b.bounds };
        let bounds = a.bounds.zip(b_bounds).map(|(a, b)| a.times(b));
        let scales = match (a.scale, b.scale) {
            (_, ONE) => a,
            (ONE, _) if !divides => b,
            _ => self.on_scales(
                prim,
                if divides { "packed_div" } else { "packed_mul" },
                a,
                b,
                bounds,
            ),
        };
        let b_power =
            if divides && b.has_power() { self.prim(Prim::Neg, &[b.power]) } else { b.power };
        Form { power: self.add_powers(a.power, b_power), ..scales }
    }

    fn pow(&mut self, base: Form, exponent: Atom) -> Form {
        let constant = if let Atom::F64(constant) = exponent { constant.get() } else { f64::NAN };
        if constant == 0.5 {
            return self.sqrt(base);
        } else if constant.fract() == 0.0 && (0.0..=4.0).contains(&constant) {
            return (0..constant as usize)
                .fold(Form::exp(ZERO), |power, _| self.multiply(Prim::MUL, power, base));
        }
        let base_log = self.log(base);
        Form::exp(if constant.is_finite() {
            self.prim(Prim::MUL, &[exponent, base_log])
        } else {
            self.library("power_log", &[base_log, exponent])[0]
        })
    }

    fn sqrt(&mut self, form: Form) -> Form {
        let scale = match form {
            Form { scale: ONE, .. } => ONE,
            Form { bounds: Some(_), .. } => self.prim(Prim::Math(Math::Sqrt), &[form.scale]),
            _ => self.library("packed_sqrt", &[form.scale])[0],
        };
        let power = if form.has_power() {
            self.prim(Prim::MUL, &[Atom::f64(0.5), form.power])
        } else {
            ZERO
        };
        let halved =
            |bounds: Bounds| Bounds { low: bounds.low / 2.0, high: bounds.high / 2.0, ..bounds };
        Form { scale, power, bounds: form.bounds.map(halved) }
    }

    fn compare(&mut self, prim: Prim, a: Form, b: Form) -> Atom {
        let is_constant = |form: Form| form.scale.is_constant();
        let keys = if (a.has_power() || b.has_power()) && is_constant(a) && is_constant(b) {
            vec![self.log(a), self.log(b)]
        } else {
            match (self.pack(a), self.pack(b)) {
                (a, b) if a.joined_bounds(b).is_some() => vec![a.scale, b.scale],
                // An encoded logarithm is neither zero nor infinite.
                (a, b) if [a.scale, b.scale].iter().any(|end| [ZERO, INFINITY].contains(end)) => {
                    [a.scale, b.scale].map(|scale| self.prim(Prim::Abs, &[scale])).to_vec()
                }
                (a, b) => self.library("packed_keys", &[a.scale, b.scale]),
            }
        };
        self.prim(prim, &keys)
    }

    fn select(&mut self, condition: Atom, a: Form, b: Form) -> Form {
        let (a, b) = (a.beside(b), b.beside(a));
        let mut part = |a, b| if a == b { a } else { self.prim(Prim::Select, &[condition, a, b]) };
        Form {
            scale: part(a.scale, b.scale),
            power: part(a.power, b.power),
            bounds: a.joined_bounds(b),
        }
    }

    fn branch(&mut self, results: Vec<Var>, branch: If) {
        let condition = self.operand(branch.condition);
        let mut then = self.block_with(branch.then, |_, results| results);
        let mut otherwise = self.block_with(branch.otherwise, |_, results| results);
        let values = std::mem::take(&mut then.results)
            .into_iter()
            .zip(std::mem::take(&mut otherwise.results));
        let mut parts = Vec::new();
        for (result, (a, b)) in results.into_iter().zip(values) {
            let Some((a, b)) = self.form(a).zip(self.form(b)) else {
                then.results.push(self.operand(a));
                otherwise.results.push(self.operand(b));
                parts.push(result);
                continue;
            };
            let (a, b) = (a.beside(b), b.beside(a));
            let mut part = |a: Atom, b: Atom| {
                if a == b {
                    return a;
                }
                then.results.push(a);
                otherwise.results.push(b);
                parts.push(self.builder.new_var_like(result, Type::F64));
                parts[parts.len() - 1].into()
            };
            let form = Form {
                scale: part(a.scale, b.scale),
                power: part(a.power, b.power),
                bounds: a.joined_bounds(b),
            };
            self.define(result, form);
        }
        let op = Op::If(Box::new(If { condition, rare: branch.rare, then, otherwise }));
        self.push(Stmt { results: parts, op });
    }

    fn for_loop(&mut self, mut results: Vec<Var>, mut each: For) {
        let channels = each.take_channels(&mut results);
        each.count = self.operand(each.count);
        each.state.iter_mut().for_each(|atom| *atom = self.operand(*atom));
        self.bind_packed(&mut results);
        let (count, params) = (each.count, each.body.params.clone());
        let (mut lowered, mut totals) = (Vec::new(), Vec::new());
        each.body = self.block_with(each.body, |this, state| {
            let mut inside: VarSet =
                this.builder.current().iter().flat_map(|stmt| stmt.results.clone()).collect();
            inside.extend(params.iter().map(|&param| {
                this.form(param.into()).and_then(|f| f.scale.var()).unwrap_or(param)
            }));
            for channel in channels {
                match (&channel.output, this.form(channel.values[0])) {
                    (Output::Reduce(monoid), Some(term))
                        if monoid.operator() == Some(Prim::ADD) =>
                    {
                        totals.push((channel.results[0], this.sum(term, &mut lowered), None));
                    }
                    (Output::Reduce(monoid), Some(term))
                        if monoid.operator() == Some(Prim::MUL) =>
                    {
                        // A fixed scale is raised to the count, once.
                        let fixed = term.has_power() && !term.scale.is_in(&inside);
                        let varying = if fixed { Form::exp(term.power) } else { term };
                        let factor = fixed.then_some(Form { power: ZERO, ..term });
                        totals.push((
                            channel.results[0],
                            this.product(varying, &mut lowered),
                            factor,
                        ));
                    }
                    _ => lowered.push(this.packed_channel(channel)),
                }
            }
            state.into_iter().map(|atom| this.operand(atom)).collect()
        });
        for channel in &mut lowered {
            if let Output::Histogram { bins, .. } = &mut channel.output {
                *bins = self.operand(*bins);
            }
        }
        each.add_channels(&mut results, lowered);
        self.push(Stmt { results, op: Op::For(Box::new(each)) });
        for (result, mut total, factor) in totals {
            if let Some(factor) = factor.filter(|factor| factor.scale != ONE) {
                let exponent = self.convert(count, Scalar::F64);
                let repeated = self.pow(factor, exponent);
                total = self.multiply(Prim::MUL, total, repeated);
            }
            self.define(result, total);
        }
    }

    fn packed_channel(&mut self, mut channel: Channel) -> Channel {
        channel.values.iter_mut().for_each(|atom| *atom = self.operand(*atom));
        if let Some(monoid) = channel.output.monoid_mut() {
            monoid.neutral.iter_mut().for_each(|atom| *atom = self.operand(*atom));
            monoid.combine = self.packed_block(std::mem::take(&mut monoid.combine));
        }
        self.bind_packed(&mut channel.results);
        channel
    }

    /// Adds a reduction of doubles to a loop's channels, and gives its results.
    fn reduction(
        &mut self,
        channels: &mut Vec<Channel>,
        values: &[Atom],
        neutral: &[Atom],
        combine: impl FnOnce(&mut Self, &[Atom]) -> Vec<Atom>,
    ) -> Vec<Atom> {
        let output = Output::Reduce(self.monoid(neutral, combine));
        let results: Vec<Var> = values.iter().map(|_| self.builder.new_var(Type::F64)).collect();
        let totals = crate::atoms(&results);
        channels.push(Channel { output, values: values.to_vec(), results });
        totals
    }

    fn float_sum(&mut self, channels: &mut Vec<Channel>, term: Atom) -> Atom {
        self.reduction(channels, &[term], &[ZERO], |this, both| this.prims(Prim::ADD, both))[0]
    }

    fn sum(&mut self, term: Form, channels: &mut Vec<Channel>) -> Form {
        if term.has_power() {
            let term = self.normalise(term);
            let combine = |this: &mut Self, both: &[Atom]| this.library("scaled_add", both);
            let total =
                self.reduction(channels, &[term.scale, term.power], &[ONE, LOG_OF_ZERO], combine);
            let bounds = term.bounds.map(|bounds| bounds.join(Bounds::of(1.0)).summed());
            return Form { scale: total[0], power: total[1], bounds };
        }
        match term.bounds.map(Bounds::summed).filter(|bounds| bounds.fits_double()) {
            Some(bounds) => Form::plain(
                self.float_sum(channels, term.scale),
                Bounds { may_be_zero: true, ..bounds },
            ),
            None => {
                let combine = |this: &mut Self, both: &[Atom]| {
                    this.library("packed_add", &[both[0], both[1], Atom::Bool(false)])
                };
                Form::packed(self.reduction(channels, &[term.scale], &[ZERO], combine)[0])
            }
        }
    }

    fn product(&mut self, term: Form, channels: &mut Vec<Channel>) -> Form {
        if term.scale == ONE {
            return Form::exp(self.float_sum(channels, term.power));
        }
        let term = self.normalise(term);
        let combine = |this: &mut Self, both: &[Atom]| this.library("scaled_mul", both);
        let total = self.reduction(channels, &[term.scale, term.power], &[ONE, ZERO], combine);
        Form { scale: total[0], power: total[1], bounds: Some(Bounds::NORMAL) }
    }
}
