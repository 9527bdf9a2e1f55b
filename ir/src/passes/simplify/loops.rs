//! Simplifies `for` and `while`.

use super::Simplifier;
use crate::passes::commuting::commutes;
use crate::passes::dead_code::retain_flagged;
use crate::program::Channel;
use crate::walk::Substitution;
use crate::{Atom, Block, Build, For, Op, Output, Prim, Program, Stmt, Var, While, atoms};

/// A loop is unrolled if it is this short, and all its iterations have this many statements.
const MOST_UNROLLED: i64 = 8;
const LARGEST_UNROLLED: usize = 120;

impl Simplifier<'_> {
    pub(super) fn while_loop(&mut self, mut results: Vec<Var>, mut repeat: While) {
        repeat.body = self.simplify_block(repeat.body, None);
        self.drop_fixed_state(&mut repeat.state, &mut repeat.body, (0, 1), &mut results);
        self.share(Stmt { results, op: Op::While(Box::new(repeat)) });
    }

    pub(super) fn for_loop(&mut self, mut results: Vec<Var>, mut each: For) {
        each.body = self.simplify_block(each.body, None);
        for monoid in each.outputs.iter_mut().filter_map(Output::monoid_mut) {
            monoid.combine = self.simplify_block(std::mem::take(&mut monoid.combine), None);
            monoid.is_ordered = monoid.is_ordered && !commutes(&monoid.combine);
        }
        if let Some(values) = self.unroll(&each, &results) {
            return self.replace(&results, &values);
        }
        let mut channels: Vec<Channel> = Vec::new();
        for channel in each.take_channels(&mut results) {
            match (
                &channel.output,
                channels.iter().find(|known| same_channel(self.builder, known, &channel)),
            ) {
                (Output::Reduce(monoid), _) if monoid.neutral == channel.values => {
                    self.replace(&channel.results, &channel.values);
                }
                (_, Some(known)) => self.replace(&channel.results, &atoms(&known.results)),
                (Output::Reduce(_) | Output::Concat { .. }, None) => channels.push(channel),
                (Output::Collect, None) => {
                    self.lengths.insert(channel.results[0], each.count);
                    channels.push(channel);
                }
                (Output::Histogram { bins, .. }, None) => {
                    self.lengths.extend(channel.results.iter().map(|&array| (array, *bins)));
                    channels.push(channel);
                }
            }
        }
        each.add_channels(&mut results, channels);
        self.drop_fixed_state(&mut each.state, &mut each.body, (1, 0), &mut results);
        self.share(Stmt { results, op: Op::For(Box::new(each)) });
    }

    /// Replaces state that never changes by its first value. `offsets` say where the state starts
    /// among the body's parameters and among its results.
    fn drop_fixed_state(
        &mut self,
        state: &mut Vec<Atom>,
        body: &mut Block,
        offsets: (usize, usize),
        results: &mut Vec<Var>,
    ) {
        let mut fixed = Substitution::default();
        let mut kept = Vec::new();
        for (at, &first) in state.iter().enumerate() {
            let (param, next) = (body.params[offsets.0 + at], body.results[offsets.1 + at]);
            let changes = next != first && next != param.into();
            if !changes {
                fixed.insert(param, first);
                self.replace(&[results[at]], &[first]);
            }
            kept.push(changes);
        }
        if !fixed.is_empty() {
            retain_flagged(state, 0, &kept);
            retain_flagged(results, 0, &kept);
            retain_flagged(&mut body.params, offsets.0, &kept);
            retain_flagged(&mut body.results, offsets.1, &kept);
            body.substitute(&fixed);
            self.changed = true;
        }
    }

    fn unroll(&mut self, each: &For, results: &[Var]) -> Option<Vec<Atom>> {
        let Atom::Int(count @ 0..=MOST_UNROLLED) = each.count else { return None };
        let size = count as usize * each.body.size();
        if (count > 1 && size > LARGEST_UNROLLED)
            || each
                .outputs
                .iter()
                .any(|output| matches!(output, Output::Histogram { .. } | Output::Concat { .. }))
            || !self.spend(size)
        {
            return None;
        }
        let mut state = each.state.clone();
        let start =
            |output: &Output| output.monoid().map_or(vec![], |monoid| monoid.neutral.clone());
        let mut gathered: Vec<Vec<Atom>> = each.outputs.iter().map(start).collect();
        for index in 0..count {
            let args = [&[Atom::Int(index)], state.as_slice()].concat();
            let mut values = self.inline_copy(&each.body, &args).into_iter();
            state = values.by_ref().take(state.len()).collect();
            for (output, so_far) in each.outputs.iter().zip(&mut gathered) {
                so_far.extend(values.by_ref().take(output.value_count()));
                if let Some(monoid) = output.monoid() {
                    *so_far = self.inline_copy(&monoid.combine, so_far);
                }
            }
        }
        for ((output, _, own), values) in each.channels(results).zip(gathered) {
            if output.monoid().is_some() {
                state.extend(values);
            } else {
                let ty = self.ty(own[0].into());
                state.push(self.simplified_prim(Prim::Array, &values, ty));
            }
        }
        Some(state)
    }
}

fn same_channel(program: &Program, a: &Channel, b: &Channel) -> bool {
    let same_monoid = || {
        let operator =
            |channel: &Channel| channel.output.monoid()?.operator().map(Prim::without_failure);
        operator(a).is_some() && operator(a) == operator(b)
    };
    a.values == b.values
        && program.types_of(&a.results) == program.types_of(&b.results)
        && match (&a.output, &b.output) {
            (Output::Collect, Output::Collect) => true,
            (Output::Reduce(first), Output::Reduce(second)) => {
                same_monoid() && first.neutral == second.neutral
            }
            (Output::Histogram { bins, .. }, Output::Histogram { bins: others, .. }) => {
                bins == others && same_monoid()
            }
            _ => false,
        }
}
