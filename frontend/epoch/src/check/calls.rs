//! Finds the overloads that a call may reach, and the order in which they are tried.

use braidc_source::{Diagnostic, Span};
use itertools::Itertools;

use super::Checker;
use super::conversions::{Fit, Offer};
use super::types::Nameless;
use crate::Result;
use crate::syntax::{Literal, Name};
use crate::typed::{Arm, Body, Call, Expr, Form, Function, FunctionId, Param, Test};
use crate::types::Ty;

const MOST_LISTED: usize = 8;

#[derive(Clone)]
struct Candidate {
    function: FunctionId,
    tests: Vec<Test>,
    fits: Vec<Fit>,
    /// Which of each argument's values it takes.
    choices: Vec<usize>,
    has_literal: bool,
}

impl Candidate {
    /// Literal overloads keep their order. Of the others, the nearest fit is first.
    fn rank(&self) -> Option<(usize, Vec<Fit>)> {
        (!self.has_literal)
            .then(|| (self.fits.iter().map(|&fit| fit as usize).sum(), self.fits.clone()))
    }
}

impl Checker<'_> {
    pub(super) fn resolve(
        &mut self,
        name: Name,
        overloads: &[FunctionId],
        args: Vec<Offer>,
        span: Span,
    ) -> Result<Offer> {
        let mut candidates =
            overloads.iter().filter_map(|&it| self.candidate(it, &args)).collect_vec();
        candidates.sort_by_cached_key(Candidate::rank);
        let Some(best) = candidates.first().cloned() else {
            return Err(self.no_overload(name, overloads, &args, span));
        };
        if let Some(rival) =
            candidates.iter().find(|it| it.choices != best.choices && it.rank() == best.rank())
        {
            let at = (0..args.len())
                .find(|&at| rival.choices[at] != best.choices[at])
                .expect("they differ");
            // Epoch's own `print` takes only a string.
            let is_text = args[at].values()[best.choices[at]].ty == Ty::STRING;
            if !(is_text && self.is_in_prelude(self.program.functions[best.function].name.span)) {
                return Err(self.undecided(&args[at]));
            }
        }
        candidates.retain(|it| it.choices == best.choices);
        if let Some(last) = candidates.iter().find(|it| it.tests.iter().all(Test::always_holds)) {
            let rank = last.rank();
            candidates.retain(|it| it.rank() <= rank);
        }
        let results: Vec<Ty> =
            candidates.iter().map(|it| self.result_of(it.function)).try_collect()?;
        if candidates.iter().map(|it| self.parameters(it.function)).all_unique() {
            return self.dispatch(name, &candidates, &args, span).map(Offer::from);
        }
        let giving = |ty: Ty| {
            candidates
                .iter()
                .zip(&results)
                .filter(|it| *it.1 == ty)
                .map(|it| it.0.clone())
                .collect_vec()
        };
        let calls =
            results.iter().unique().map(|&ty| self.dispatch(name, &giving(ty), &args, span));
        calls.try_collect().map(Offer::Values)
    }

    fn candidate(&self, function: FunctionId, args: &[Offer]) -> Option<Candidate> {
        let Function { params, body, .. } = &self.program.functions[function];
        let matching = |(param, arg): (&Param, &Offer)| {
            // A `ref` member may start with a value of its own, so it takes whatever converts.
            let as_value = || {
                matches!(body, Body::Memberwise)
                    .then(|| self.best_match(arg, &Param { is_ref: false, ..param.clone() }))?
            };
            self.best_match(arg, param).or_else(as_value)
        };
        let matches: Vec<_> = (params.len() == args.len())
            .then(|| params.iter().zip(args).map(matching).collect::<Option<_>>())??;
        let (fits, tests, choices) = matches.into_iter().multiunzip();
        Some(Candidate {
            function,
            tests,
            fits,
            choices,
            has_literal: params.iter().any(|it| it.literal.is_some()),
        })
    }

    fn best_match(&self, arg: &Offer, param: &Param) -> Option<(Fit, Test, usize)> {
        if let Offer::Function(_, overloads) = arg {
            return self
                .function_fits(overloads, param.ty)
                .then(|| (Fit::Exact, Test::default(), 0));
        }
        let matching = |(choice, value)| {
            let (fit, test) = match &param.literal {
                Some(literal) => (Fit::Exact, self.literal_test(value, literal)?),
                None => self.type_test(value, param)?,
            };
            Some((fit, test, choice))
        };
        arg.values().iter().enumerate().filter_map(matching).min_by_key(|it| it.0)
    }

    fn literal_test(&self, arg: &Expr, literal: &Literal) -> Option<Test> {
        let types = &self.program.types;
        let ty = self.case_for(literal, arg.ty).unwrap_or(arg.ty);
        self.literal_fit(literal, ty).filter(|fit| *fit != Fit::AsReal)?;
        let wanted = literal.fitted(types.kind(ty))?;
        if let Some(known) = arg.literal().filter(|it| !matches!(it, Literal::Real(_))) {
            return (known.fitted(types.kind(ty))? == wanted).then(Test::default);
        }
        let cases = types.cases(arg.ty).map(|cases| Vec::from_iter(cases.get_index_of(&ty)));
        Some(Test { cases, literal: Some(wanted) })
    }

    fn type_test(&self, arg: &Expr, param: &Param) -> Option<(Fit, Test)> {
        let types = &self.program.types;
        if let Some(fit) = self.fit(arg, param.ty) {
            // Changes to a converted copy would be lost.
            let can_be_lent = match arg.literal() {
                Some(literal) => *literal == Literal::Nothing,
                None => arg.ty == param.ty || !self.program.is_place(arg),
            };
            return (can_be_lent || !param.is_ref).then(|| (fit, Test::default()));
        }
        let (all, is_sum) = (types.cases(arg.ty)?, types.cases(param.ty).is_some());
        let cases = types
            .leaves(param.ty)
            .iter()
            .filter_map(|leaf| all.get_index_of(leaf))
            .sorted()
            .collect_vec();
        if cases.is_empty() || is_sum && param.is_ref {
            return None;
        }
        let test =
            Test { cases: Some(cases).filter(|cases| cases.len() < all.len()), literal: None };
        Some((if is_sum { Fit::Narrowed } else { Fit::Exact }, test))
    }

    fn dispatch(
        &mut self,
        name: Name,
        candidates: &[Candidate],
        offers: &[Offer],
        span: Span,
    ) -> Result<Expr> {
        let general = candidates.iter().filter(|it| !it.has_literal);
        if let Some(tied) = general
            .into_group_map_by(|it| (&it.tests, &it.fits))
            .into_values()
            .filter(|it| it.len() > 1)
            .min_by_key(|it| it[0].function)
        {
            let error = Diagnostic::new(
                span,
                format!("two overloads of `{name}` fit this call equally well"),
            );
            return Err(self.listing(error, tied.iter().map(|it| it.function)));
        }
        let chosen = |(offer, &choice): (&Offer, &usize)| offer.values().get(choice).cloned();
        let args = offers.iter().zip(&candidates[0].choices).map(chosen).collect_vec();
        let (mut arms, mut results) = (Vec::new(), Vec::new());
        for &Candidate { function, ref tests, .. } in candidates {
            let mut constants = Vec::new();
            for ((offer, arg), param) in
                offers.iter().zip(&args).zip(self.program.functions[function].params.clone())
            {
                let is_constant = arg.as_ref().is_none_or(|arg| arg.literal().is_some());
                constants.push(
                    (is_constant && param.literal.is_none())
                        .then(|| self.convert(offer, param.ty))
                        .transpose()?,
                );
                arg.iter().filter(|_| param.is_ref).for_each(|arg| self.note_loan(arg, param.var));
            }
            self.mention(function);
            results.push(self.result_of(function)?);
            arms.push(Arm { function, tests: tests.clone(), constants });
        }
        let mut call = Call { name: name.text, args, arms, is_total: false };
        call.is_total = self.check_coverage(&call, span);
        Ok(Expr::new(Form::Call(call), self.common_type(&results, span), span))
    }

    fn common_type(&mut self, results: &[Ty], span: Span) -> Ty {
        if results.contains(&Ty::VOID) {
            return Ty::VOID;
        }
        let types = &self.program.types;
        let distinct = results.iter().copied().unique().collect_vec();
        let leaves =
            distinct.iter().flat_map(|&ty| types.leaves(ty)).sorted().dedup().collect_vec();
        let widest = distinct.into_iter().find(|&ty| types.leaves(ty).len() == leaves.len());
        widest.unwrap_or_else(|| self.nameless(Nameless::Sum(leaves), span))
    }

    fn no_overload(
        &mut self,
        name: Name,
        overloads: &[FunctionId],
        args: &[Offer],
        span: Span,
    ) -> Diagnostic {
        let params = |&it: &FunctionId| {
            Some(self.program.functions[it].params.clone()).filter(|it| it.len() == args.len())
        };
        if let Ok(params) = overloads.iter().filter_map(params).exactly_one().map_err(drop)
            && let Some((arg, param)) =
                args.iter().zip(&params).find(|(arg, param)| self.best_match(arg, param).is_none())
            && param.literal.is_none()
        {
            let wanted = self.program.types.param_name(param.ty, true);
            return self.convert(arg, param.ty).err().unwrap_or_else(|| {
                let found = if arg.values()[0].literal().is_some() {
                    "a literal".into()
                } else {
                    self.describe(arg)
                };
                Diagnostic::new(arg.span(), format!("{found} cannot be passed as `{wanted}`")).help(
                    [format!("put it in a variable of the type {} first", self.show(param.ty))],
                )
            });
        }
        let found = args
            .iter()
            .map(|arg| self.describe(arg))
            .pad_using(1, |_| "no arguments".into())
            .join(", ");
        let error = Diagnostic::new(span, format!("no overload of `{name}` takes {found}"));
        self.listing(error, overloads.iter().copied())
    }

    fn listing(
        &self,
        error: Diagnostic,
        overloads: impl Iterator<Item = FunctionId>,
    ) -> Diagnostic {
        let types = &self.program.types;
        let param = |it: &Param| {
            it.literal
                .as_ref()
                .map_or_else(|| types.param_name(it.ty, it.is_ref), Literal::to_string)
        };
        error.help(overloads.take(MOST_LISTED).map(|id| {
            let function = &self.program.functions[id];
            format!(
                "there is `{}({})`",
                function.name,
                function.params.iter().map(param).join(", ")
            )
        }))
    }
}
