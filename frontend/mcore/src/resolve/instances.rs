//! Gives each language its own copy of the `sem`s that the program can reach through it.
//!
//! Two copies are one function if they have the same cases and the `sem`s that those call are the
//! same in turn. That is found by refining a partition, as in minimising an automaton.

use std::rc::Rc;

use braidc_source::Diagnostics;
use cranelift_entity::SecondaryMap;
use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::langs::{Languages, Sem};
use super::specificity::Specificity;
use crate::program::{Declarations, Program, Role, Variable};
use crate::syntax::{
    Arm, Binder, Binding, CaseId, Decl, Expr, Form, LangId, Name, Pattern, SemId, Target, VarId,
};

type Instance = (LangId, SemId);

pub(super) fn expand(
    program: &mut Program,
    langs: &Languages,
    keeps_root: bool,
) -> Result<(), Diagnostics> {
    let mut specificity = Specificity::new(langs);
    let in_root = langs
        .all
        .iter()
        .filter(|(_, lang)| lang.name.is_some_and(|name| program.names.is_in_root(name.span)));
    let root_sems: Vec<Instance> =
        in_root.flat_map(|(id, lang)| lang.sems.values().map(move |sem| (id, sem.id))).collect();
    root_sems.iter().for_each(|&(lang, sem)| _ = specificity.order(langs.sem(lang, sem)));

    let mut search = Search {
        langs,
        instances: IndexSet::default(),
        calls: Vec::new(),
        targets: SecondaryMap::new(),
    };
    search.run(program, if keeps_root { &root_sems } else { &[] }, keeps_root);
    let originals = search.originals();
    let mut vars = FxHashMap::default();
    let mut by_lang: FxHashMap<LangId, Vec<(VarId, SemId)>> = FxHashMap::default();
    for &(lang, sem) in originals.iter().unique() {
        let var = program
            .names
            .vars
            .push(Variable { name: langs.sem(lang, sem).name, role: Role::Plain });
        vars.insert((lang, sem), var);
        by_lang.entry(lang).or_default().push((var, sem));
    }
    let link = |expr: &mut Expr, lang: LangId| {
        expr.walk_mut(&mut |expr| {
            if let Form::Var { target, .. } = &mut expr.form
                && let Some(number) =
                    search.instance(*target, lang).and_then(|it| search.instances.get_index_of(&it))
            {
                *target = Target::Var(vars[&originals[number]]);
            }
        });
    };
    for expr in program.entry_points.iter_mut().chain([&mut program.result]) {
        link(expr, LangId::default());
    }
    for decl in &mut program.decls {
        let Decl::Sems(lang) = *decl else {
            decl.for_exprs_mut(&mut |expr| link(expr, LangId::default()));
            continue;
        };
        let copy = |(var, sem)| {
            let sem = langs.sem(lang, sem);
            let mut value = function(
                sem,
                specificity.order(sem).iter().map(|&case| langs.cases[case].clone()),
                &mut program.names,
            );
            link(&mut value, lang);
            Binding {
                binder: Binder { var, annotation: sem.ty.clone(), ..Binder::new(sem.name, None) },
                value,
            }
        };
        *decl = Decl::Recursive(
            by_lang.remove(&lang).unwrap_or_default().into_iter().map(copy).collect(),
        );
    }
    if specificity.errors.is_empty() { Ok(()) } else { Err(specificity.errors) }
}

fn function(sem: &Sem, arms: impl Iterator<Item = Arm>, names: &mut Declarations) -> Expr {
    let (span, name) = (sem.name.span, Name { text: "subject".into(), span: sem.name.span });
    let at = |form| Expr { form, span };
    let subject = Binder {
        var: names.vars.push(Variable { name, role: Role::Plain }),
        ..Binder::new(name, None)
    };
    let value = at(Form::Var { name: name.text, target: Target::Var(subject.var), frozen: false });
    let body = at(Form::Match(
        Box::new(value),
        arms.chain([Arm { pattern: Pattern::wild(span), body: at(Form::Never) }]).collect(),
    ));
    let params = sem
        .params
        .iter()
        .filter(|_| !sem.cases.is_empty())
        .flat_map(|params| params.iter().cloned());
    at(Form::Lambda(params.chain([subject]).collect(), Box::new(body)))
}

struct Search<'a> {
    langs: &'a Languages,
    instances: IndexSet<Instance, FxBuildHasher>,
    /// For each instance, those that its cases mention, in order.
    calls: Vec<Vec<usize>>,
    targets: SecondaryMap<CaseId, Option<Rc<[Target]>>>,
}

fn targets_of(expr: &Expr) -> Vec<Target> {
    let mut targets = Vec::new();
    expr.walk(&mut |expr| {
        targets.extend(if let Form::Var { target, .. } = expr.form { Some(target) } else { None })
    });
    targets
}

impl Search<'_> {
    fn instance(&self, target: Target, lang: LangId) -> Option<Instance> {
        match target {
            Target::Var(_) => None,
            Target::Sem(lang, sem) => Some((lang, sem)),
            Target::Sibling(sem) => Some((lang, self.langs.sem(lang, sem).id)),
        }
    }

    /// Any definition but a function may have an effect, so all those count as used.
    fn run(&mut self, program: &Program, roots: &[Instance], keeps_root: bool) {
        let named = program.entry_points.iter().chain([&program.result]);
        let mut pending = named.flat_map(targets_of).collect_vec();
        let mut functions = FxHashMap::default();
        for decl in &program.decls {
            if let Decl::Utest(_) = decl {
                decl.for_exprs(&mut |expr| pending.extend(targets_of(expr)));
            }
            for Binding { binder, value } in decl.bindings() {
                if value.arity() == 0 || keeps_root && program.names.is_in_root(binder.name.span) {
                    pending.extend(targets_of(value));
                } else {
                    functions.insert(binder.var, value);
                }
            }
        }
        self.instances.extend(roots);
        loop {
            while let Some(target) = pending.pop() {
                match target {
                    Target::Var(var) => {
                        pending.extend(functions.remove(&var).into_iter().flat_map(targets_of))
                    }
                    _ => self.instances.extend(self.instance(target, LangId::default())),
                }
            }
            let Some(&(lang, sem)) = self.instances.get_index(self.calls.len()) else { return };
            let mut calls = Vec::new();
            for &case in &self.langs.sem(lang, sem).cases {
                let targets = self.targets[case].get_or_insert_with(|| {
                    targets_of(&self.langs.cases[case].body).into_iter().unique().collect()
                });
                for &target in targets.clone().iter() {
                    match self.instance(target, lang) {
                        Some(instance) => calls.push(self.instances.insert_full(instance).0),
                        None => pending.push(target),
                    }
                }
            }
            self.calls.push(calls);
        }
    }

    /// For each instance, the same function in the earliest language.
    fn originals(&self) -> Vec<Instance> {
        fn numbered<K: Eq + std::hash::Hash>(keys: impl Iterator<Item = K>) -> (Vec<usize>, usize) {
            let mut seen = IndexSet::<K, FxBuildHasher>::default();
            (keys.map(|key| seen.insert_full(key).0).collect(), seen.len())
        }
        let own = self.instances.iter().map(|&(lang, id)| (id, &self.langs.sem(lang, id).cases));
        let (mut classes, mut count) = numbered(own);
        loop {
            let key = |(class, calls): (&usize, &Vec<usize>)| {
                (*class, calls.iter().map(|&call| classes[call]).collect_vec())
            };
            let before = count;
            (classes, count) = numbered(classes.iter().zip(&self.calls).map(key));
            if count == before {
                break;
            }
        }
        let earliest =
            classes.iter().copied().zip(self.instances.iter().copied()).into_grouping_map().min();
        classes.iter().map(|class| earliest[class]).collect()
    }
}
