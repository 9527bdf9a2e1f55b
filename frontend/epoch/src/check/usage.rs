//! What may happen to each variable, which decides where it lives, and the order of the globals.

use braidc_source::Diagnostic;
use itertools::Itertools;
use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Checker;
use crate::typed::{Expr, Form, FunctionId, VarId, Variable};

impl Checker<'_> {
    /// The variable that the place is a part of, which is noted as changing.
    fn changed(&mut self, place: &Expr) -> Option<VarId> {
        let &Form::Variable(var) = self.program.root_of(place) else { return None };
        self.program.changes.push(var);
        Some(var)
    }

    pub(super) fn note_assignment(&mut self, target: &Expr) {
        if let Some(var) = self.changed(target) {
            let variable = &mut self.program.vars[var];
            variable.is_written = true;
            variable.is_partly_assigned |= !matches!(*target.form, Form::Variable(_));
        }
    }

    pub(super) fn note_loan(&mut self, arg: &Expr, param: VarId) {
        if let Some(var) = self.changed(arg) {
            self.program.vars[var].is_lent = true;
            self.loans.push((param, var));
        }
    }

    pub(super) fn settle_usage(&mut self) {
        self.connect_appliers();
        let lenders = self.loans.iter().copied().into_group_map();
        let flags: [fn(&mut Variable) -> &mut bool; 2] =
            [|it| &mut it.is_written, |it| &mut it.escapes];
        for flag in flags {
            let vars = &mut self.program.vars;
            let mut pending =
                vars.iter_mut().filter_map(|(var, it)| flag(it).then_some(var)).collect_vec();
            while let Some(param) = pending.pop() {
                let lenders = lenders.get(&param).into_iter().flatten();
                pending
                    .extend(lenders.filter(|&&var| !std::mem::replace(flag(&mut vars[var]), true)));
            }
        }
        self.order_globals();
    }

    /// A call of a function value may reach any function that is used as a value of its type.
    fn connect_appliers(&mut self) {
        for (ty, &applier) in &self.appliers {
            for &callee in self.program.function_values.get(ty).into_iter().flatten() {
                let functions = &mut self.program.functions;
                functions[applier].mentions.push(callee);
                let pairs = functions[callee].params.iter().zip(&functions[applier].params[1..]);
                self.loans.extend(
                    pairs
                        .filter(|(param, _)| param.is_ref)
                        .map(|(param, own)| (param.var, own.var)),
                );
            }
        }
    }

    /// As they are written, except that each follows those that its first value needs.
    fn order_globals(&mut self) {
        let mut graph = DiGraphMap::<FunctionId, (), FxBuildHasher>::default();
        self.globals.values().for_each(|&(_, initialiser)| _ = graph.add_node(initialiser));
        for (id, function) in &self.program.functions {
            function.mentions.iter().for_each(|&other| _ = graph.add_edge(id, other, ()));
        }
        let globals: FxHashMap<FunctionId, VarId> =
            self.globals.values().map(|&(var, it)| (it, var)).collect();
        for group in tarjan_scc(&graph) {
            let Some(&initialiser) = group.iter().filter(|it| globals.contains_key(it)).min()
            else {
                continue;
            };
            if group.len() > 1 || graph.contains_edge(initialiser, initialiser) {
                let name = self.program.functions[initialiser].name;
                self.errors.push(Diagnostic::new(
                    name.span,
                    format!("the first value of `{name}` depends on `{name}` itself"),
                ));
            }
            self.program.globals.push((globals[&initialiser], initialiser));
        }
    }
}
