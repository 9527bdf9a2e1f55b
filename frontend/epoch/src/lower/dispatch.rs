//! Chooses an overload at run time, by a match on the tuple of what the overloads test.

use braidc_ir::matching::{self, Pattern};
use braidc_ir::{Atom, Build, Prim, Type};
use braidc_source::Span;
use indexmap::IndexMap;
use itertools::Itertools;

use super::memory::{Address, block_type};
use super::places::{Place, Step};
use super::runtime::Service;
use super::{Lowering, Routine};
use crate::typed::{Arm, Call, Expr, Form, Literal, Operator, Test, VarId};
use crate::types::{Kind, Ty};

/// A field of the subject, which is about one argument.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Probe<'a> {
    Case,
    /// Its value, or the payload of this case.
    Value(Option<usize>),
    /// Whether that equals a string or a real.
    Equals(Option<usize>, &'a Literal),
}

type Probes<'a> = IndexMap<(usize, Probe<'a>), Atom>;

/// Whether evaluating it is sure to change nothing.
fn is_inert(expr: &Expr) -> bool {
    match &*expr.form {
        Form::Literal(_) | Form::Function(_) | Form::Variable(_) => true,
        Form::Member(whole, _) => is_inert(whole),
        Form::Index(array, index) => is_inert(array) && is_inert(index),
        _ => false,
    }
}

impl Lowering<'_> {
    pub(super) fn dispatch(&mut self, call: &Call, ty: Ty, span: Span) -> Atom {
        let is_lent = |at: usize| {
            call.arms.iter().any(|arm| self.program.functions[arm.function].params[at].is_ref)
        };
        let lent = (0..call.args.len()).map(is_lent).collect_vec();
        let mut args = self.arguments(call, &lent);
        let moved = self.move_aliases_to_memory(&mut args, &lent);
        let result = match &call.arms[..] {
            [only] if call.is_total => self.arm(call, only, &args, ty, span),
            _ => self.choose(call, &args, &lent, ty, span),
        };
        for (var, at) in moved {
            let value = self.load(at, self.program.vars[var].ty);
            self.set_local(var, value);
        }
        result
    }

    /// A value is left in its place if nothing can change it, so that only its own case is read.
    fn arguments(&mut self, call: &Call, lent: &[bool]) -> Vec<Place> {
        let last_active = call.args.iter().rposition(|arg| !arg.as_ref().is_none_or(is_inert));
        let argument = |(at, arg): (usize, &Option<Expr>)| match arg {
            None => Place::Value(Atom::Int(0)),
            Some(arg) if lent[at] || Some(at) >= last_active => self.place(arg),
            Some(arg) => Place::Value(self.value(arg)),
        };
        call.args.iter().enumerate().map(argument).collect()
    }

    /// Two `ref`s into one variable must see each other's changes, which copies would not. Gives the
    /// variables that are in memory for this call.
    fn move_aliases_to_memory(
        &mut self,
        args: &mut [Place],
        lent: &[bool],
    ) -> Vec<(VarId, Address)> {
        let paths = args.iter().zip(lent).filter_map(|(arg, is_lent)| match arg {
            Place::Local(var, path) if *is_lent && self.program.vars[*var].is_written => {
                Some((*var, path))
            }
            _ => None,
        });
        let aliased =
            paths.sorted().tuple_windows().filter(|(a, b)| a.0 == b.0 && b.1.starts_with(a.1));
        let aliased = aliased.map(|((var, _), _)| var).dedup().collect_vec();
        let to_memory = |var: VarId| {
            let ty = self.program.vars[var].ty;
            let start = self.spilled(self.locals.get(var), ty);
            for arg in &mut *args {
                if let Place::Local(own, path) = arg.clone()
                    && own == var
                {
                    let member = |(whole, ty): (Place, Ty), step: Step| {
                        let (Step::Member(at) | Step::Payload(at)) = step;
                        (self.part(whole, ty, step), self.program.types.members(ty)[at].ty)
                    };
                    *arg = path.into_iter().fold((Place::Memory(start), ty), member).0;
                }
            }
            (var, start)
        };
        aliased.into_iter().map(to_memory).collect()
    }

    fn choose(&mut self, call: &Call, args: &[Place], lent: &[bool], ty: Ty, span: Span) -> Atom {
        let (mut probes, mut arms) = (Probes::default(), Vec::new());
        for arm in &call.arms[..call.arms.len() - usize::from(call.is_total)] {
            let test = |(at, test)| {
                self.pattern(
                    test,
                    at,
                    (&args[at], self.program.type_of_argument(call, at)),
                    &mut probes,
                )
            };
            arms.push(matching::Arm {
                pattern: Pattern::All(arm.tests.iter().enumerate().map(test).collect()),
                is_small: false,
            });
        }
        arms.push(matching::Arm { pattern: Pattern::ANY, is_small: !call.is_total });
        let subject = self.prim(Prim::Tuple, &probes.into_values().collect_vec());
        let changed = args.iter().zip(lent).filter_map(|(arg, is_lent)| match arg {
            Place::Local(var, _) if *is_lent && self.program.vars[*var].is_written => Some(*var),
            _ => None,
        });
        let changed = changed.unique().collect_vec();
        let values = matching::compile(self, subject, &arms, &mut |this, number, _| {
            this.with_changes(&changed, |this| match call.arms.get(number) {
                Some(arm) => vec![this.arm(call, arm, args, ty, span)],
                None => vec![this.no_overload(call, args, ty, span)],
            })
        });
        changed.iter().zip(&values).for_each(|(&var, &value)| self.set_local(var, value));
        values[changed.len()]
    }

    fn pattern<'c>(
        &mut self,
        test: &'c Test,
        at: usize,
        arg: (&Place, Ty),
        probes: &mut Probes<'c>,
    ) -> Pattern {
        let mut on = |this: &mut Self, probe: Probe<'c>, pattern: Pattern| {
            let entry = probes.entry((at, probe.clone()));
            let field = entry.index();
            entry.or_insert_with(|| this.probe(&probe, arg));
            pattern.through(Prim::Field(field), &[])
        };
        let mut parts = Vec::new();
        if let (Some(cases), Kind::Sum(all)) = (&test.cases, self.kind(arg.1)) {
            let each =
                cases.iter().map(|&case| Pattern::Is(Atom::Int(case as i64), Some(all.len())));
            let any = each.tree_reduce(|a, b| Pattern::Either(Box::new([a, b])));
            parts.push(on(self, Probe::Case, any.expect("it takes some case")));
        }
        let case = test.cases.as_ref().map(|cases| cases[0]);
        parts.extend(test.literal.as_ref().map(|literal| match *literal {
            Literal::Integer(value) => {
                on(self, Probe::Value(case), Pattern::Is(Atom::Int(value), None))
            }
            Literal::Boolean(truth) => on(self, Probe::Value(case), Pattern::bool(truth)),
            _ => on(self, Probe::Equals(case, literal), Pattern::bool(true)),
        }));
        Pattern::All(parts)
    }

    fn probe(&mut self, probe: &Probe, (place, ty): (&Place, Ty)) -> Atom {
        match *probe {
            Probe::Case => self.case_of(place, ty),
            Probe::Value(None) => self.read(place, ty),
            Probe::Equals(None, literal) => {
                let (value, wanted) = (self.read(place, ty), self.literal(literal, ty));
                self.compare(Operator::Equal, value, wanted, ty)
            }
            Probe::Value(Some(case)) | Probe::Equals(Some(case), _) => {
                let inner = if let Probe::Equals(_, literal) = probe {
                    Probe::Equals(None, literal)
                } else {
                    Probe::Value(None)
                };
                let found = self.case_of(place, ty);
                let holds = self.prim(Prim::Equal, &[found, Atom::Int(case as i64)]);
                self.when(holds, |this| {
                    let payload = this.payload(place, ty, case, false);
                    vec![this.probe(&inner, (&payload, this.case_type(ty, case)))]
                })[0]
            }
        }
    }

    fn arm(&mut self, call: &Call, arm: &Arm, args: &[Place], ty: Ty, span: Span) -> Atom {
        let function = &self.program.functions[arm.function];
        let passed = function.params.iter().enumerate().map(|(at, param)| {
            let (place, given) = (&args[at], self.program.type_of_argument(call, at));
            let case =
                self.program.types.cases(given).and_then(|cases| cases.get_index_of(&param.ty));
            match (&arm.constants[at], &param.literal, case) {
                (Some(constant), ..) => Place::Value(self.value(constant)),
                (_, Some(literal), _) => Place::Value(self.literal(literal, param.ty)),
                (.., Some(case)) => self.payload(place, given, case, param.is_ref),
                _ if given == param.ty => place.clone(),
                _ => Place::Value(self.converted(place, given, param.ty)),
            }
        });
        let passed = passed.collect();
        let result = self.invoke(arm.function, passed, span);
        match ty {
            Ty::VOID => self.unit(),
            _ => self.converted(
                &Place::Value(result),
                function.result.expect("it has been checked"),
                ty,
            ),
        }
    }

    fn no_overload(&mut self, call: &Call, args: &[Place], ty: Ty, span: Span) -> Atom {
        let start = format!(
            "{}: error: no overload of `{}` takes (",
            self.sources.position(span),
            call.name
        );
        let (mut values, mut types) = (vec![self.text(&start)], Vec::new());
        for (at, place) in args.iter().enumerate() {
            let given = self.program.type_of_argument(call, at);
            let is_shown = self.kind(given).is_primitive()
                && call.arms.iter().any(|arm| arm.tests[at].literal.is_some());
            types.push((given, is_shown));
            values.push(match self.kind(given) {
                Kind::Sum(_) => self.case_of(place, given),
                _ if is_shown => self.read(place, given),
                _ => Atom::Int(0),
            });
        }
        self.call_routine(Routine::NoOverload(types), &values, vec![]);
        self.typed_prim(Prim::Unreachable, &[], Type::INT);
        self.placeholder(self.value_type(ty))
    }

    pub(super) fn write_no_overload(&mut self, types: &[(Ty, bool)], args: &[Atom]) -> Vec<Atom> {
        let mut message = args[0];
        for (at, (&(ty, is_shown), &arg)) in types.iter().zip(&args[1..]).enumerate() {
            let shown = match self.kind(ty) {
                Kind::Sum(_) => {
                    self.call_routine(Routine::CaseName(ty), &[arg], vec![block_type()])[0]
                }
                _ if is_shown => self.shown(arg, ty),
                _ => self.text(self.program.types.name(ty)),
            };
            let after = self.text(if at + 1 < types.len() { ", " } else { ")\n" });
            message =
                [shown, after].into_iter().fold(message, |so_far, part| self.joined(so_far, part));
        }
        self.serve(Service::Stop, &[message]);
        vec![]
    }

    pub(super) fn write_case_name(&mut self, sum: Ty, case: Atom) -> Atom {
        let cases = self.program.types.leaves(sum);
        self.by_case(case, 0..cases.len(), &mut |this, case| {
            vec![this.text(this.program.types.name(cases[case]))]
        })[0]
    }
}
