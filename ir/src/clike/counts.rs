//! Adds the statements that change reference counts, in the manner of Perceus (Reinking et al.
//! 2021), but only where a borrowed reference will not do.
//!
//! A reference moves to its last user if that consumes it, and is otherwise released as soon as
//! nothing needs it. When only its fields are still needed and one is about to be consumed, a block is
//! *dismantled*: if it is unique, the fields inherit its references and no count changes.

use rustc_hash::FxHashMap;

use super::early_fields::as_read;
use super::lifetimes::{self, Holding, Lifetimes, Operand};
use super::ownership::{Ownership, is_load};
use super::tail_calls::Jumps;
use crate::{Atom, Block, Build, Builder, Count, If, Object, Op, Prim, Stmt, Type, Var, VarSet};

/// In fields.
pub(super) const WIDEST_DISMANTLED: usize = 12;

/// Gives the results of the jumps that consume their closure.
pub(super) fn insert(
    builder: &mut Builder,
    body: &mut Block,
    ownership: &Ownership,
    jumps: &Jumps,
) -> VarSet {
    let (params, mut bounces) = (body.params.clone(), VarSet::default());
    prepare_jumps(body, &params, ownership, jumps, &mut bounces);
    let lifetimes = Lifetimes::of(body, ownership, &bounces);
    let keepers: Vec<Var> =
        params.iter().filter_map(|param| ownership.keepers.get(param)).copied().collect();
    let mut counter = Counter {
        builder,
        ownership,
        jumps,
        bounces: &bounces,
        keepers: &keepers,
        lifetimes,
        fields: FxHashMap::default(),
        next_place: 0,
    };
    let owned = counter.owned_among(&[params, keepers.clone()].concat());
    counter.block(body, owned, None);
    bounces
}

/// Gives each restart its operands for the keepers, and finds the jumps that must bounce.
fn prepare_jumps(
    block: &mut Block,
    params: &[Var],
    ownership: &Ownership,
    jumps: &Jumps,
    bounces: &mut VarSet,
) {
    let Some(last) = block.stmts.last_mut() else { return };
    let (restarts, is_onward) = (jumps.is_restart(last), jumps.is_onward(last));
    match &mut last.op {
        Op::Prim(_, args) if restarts => {
            for (at, &param) in params.iter().enumerate() {
                let stays =
                    || args[at].var().is_some_and(|arg| ownership.is_lasting(arg, Some(param)));
                let kept = ownership
                    .keepers
                    .get(&param)
                    .map(|&keeper| if stays() { keeper.into() } else { args[at] });
                args.extend(kept);
            }
        }
        Op::Prim(Prim::Object(Object::Apply), args) if is_onward => {
            let is_ours = args[0].var().is_some_and(|closure| !ownership.is_lasting(closure, None));
            bounces.extend(is_ours.then_some(last.results[0]));
        }
        op => {
            op.blocks_mut().for_each(|side| prepare_jumps(side, params, ownership, jumps, bounces))
        }
    }
}

struct Counter<'a> {
    builder: &'a mut Builder,
    ownership: &'a Ownership,
    jumps: &'a Jumps,
    bounces: &'a VarSet,
    keepers: &'a [Var],
    lifetimes: Lifetimes,
    /// For each field that has been read: its place in its block, and the block's size.
    fields: FxHashMap<Var, (usize, usize)>,
    next_place: usize,
}

/// What one block owns.
struct Scope {
    held: Vec<Holding>,
    /// Its last place.
    end: usize,
    /// What a failure leaves behind does not matter, so then it holds nothing.
    stops: bool,
    detached: Vec<Var>,
}

impl Build for Counter<'_> {
    fn builder(&mut self) -> &mut Builder {
        self.builder
    }
}

impl Counter<'_> {
    fn owned_among(&self, vars: &[Var]) -> Vec<Var> {
        let is_owned = |&var: &Var| {
            self.ownership.is_owned(var) && self.ownership.is_counted(self.builder, var)
        };
        vars.iter().copied().filter(is_owned).collect()
    }

    /// The next place, and the last of its statement or block.
    fn advance(&mut self) -> (usize, usize) {
        self.next_place += 1;
        (self.next_place - 1, self.lifetimes.ends[self.next_place - 1])
    }

    fn count(&mut self, count: Count, var: Var) {
        self.emit(Op::Prim(Prim::Count(count), vec![var.into()]), vec![]);
    }

    fn hold(&mut self, scope: &mut Scope, vars: Vec<Var>) {
        let (from, end) = (self.next_place, scope.end);
        scope.held.extend(
            vars.into_iter()
                .filter(|_| !scope.stops)
                .map(|var| self.lifetimes.holding(var, from, end)),
        );
        self.release_where(scope, |holding| holding.last_need < from);
    }

    fn release_where(&mut self, scope: &mut Scope, is_dead: impl Fn(&Holding) -> bool) {
        for dead in scope.held.extract_if(.., |holding| is_dead(holding)) {
            self.count(Count::Release, dead.var);
        }
    }

    fn block(&mut self, block: &mut Block, owned: Vec<Var>, targets: Option<&[Var]>) {
        let (_, end) = self.advance();
        let mut scope = Scope { held: vec![], end, stops: block.stops(), detached: vec![] };
        let stmts = std::mem::take(&mut block.stmts);
        (block.stmts, ()) = self.capture(|this| {
            this.hold(&mut scope, owned);
            stmts.into_iter().for_each(|stmt| this.stmt(stmt, &mut scope));
            let (place, _) = this.advance();
            this.dismantle_before(place, place, false, &mut scope);
            this.pass(
                &lifetimes::results(block, targets, this.ownership),
                place,
                false,
                &mut scope,
            );
            this.release_where(&mut scope, |_| true);
        });
        scope.detached.iter().for_each(|var| _ = self.lifetimes.detached.remove(var));
    }

    fn stmt(&mut self, mut stmt: Stmt, scope: &mut Scope) {
        let (place, last) = self.advance();
        let (is_branch, restarts) = (stmt.op.is_branch(), self.jumps.is_restart(&stmt));
        self.dismantle_before(place, last, is_branch, scope);
        let operands = lifetimes::operands(&stmt, self.ownership, self.bounces);
        if stmt.as_prim().is_some() {
            self.detach_before_moving(&operands, place, scope);
        }
        self.pass(&operands, place, restarts, scope);
        if restarts || self.jumps.is_onward(&stmt) {
            self.release_where(scope, |_| true);
        }
        let results = self.owned_among(&stmt.results);
        // The sides of a branch take over what is not needed after it, and a loop's body its state.
        let inner: Vec<Var> = match is_branch {
            true => scope.held.extract_if(.., |it| it.last_need <= last).map(|it| it.var).collect(),
            false => results
                .iter()
                .copied()
                .filter(|&state| !self.is_set_on_exit(&stmt, state))
                .collect(),
        };
        for block in stmt.op.blocks_mut() {
            self.block(block, inner.clone(), Some(&stmt.results));
        }
        self.fields.extend(as_read(&stmt).map(|((_, of), at)| (stmt.results[0], (at, of))));
        let is_load = is_load(&stmt);
        self.push(stmt);
        results.iter().filter(|_| is_load).for_each(|&result| self.count(Count::Retain, result));
        self.hold(scope, results);
    }

    /// Whether a loop's state refers to nothing until its last iteration ends.
    fn is_set_on_exit(&self, stmt: &Stmt, state: Var) -> bool {
        let (Op::While(repeat), Some(at)) =
            (&stmt.op, stmt.results.iter().position(|&it| it == state))
        else {
            return false;
        };
        self.is_plain(repeat.state[at]) && self.is_plain_if_again(&repeat.body, 0, at + 1)
    }

    fn is_plain(&self, atom: Atom) -> bool {
        atom.var().is_none_or(|var| !self.ownership.is_counted(self.builder, var))
    }

    /// `again` and `value` are places among the block's results.
    fn is_plain_if_again(&self, block: &Block, again: usize, value: usize) -> bool {
        if block.stops()
            || block.results[again] == Atom::Bool(false)
            || self.is_plain(block.results[value])
        {
            return true;
        }
        let sides = || block.stmts.last().into_iter().flat_map(|last| last.op.blocks());
        block.handed_on(again, value).is_some_and(|(again, value)| {
            sides().all(|side| self.is_plain_if_again(side, again, value))
        })
    }

    /// Provides a reference for each operand that is consumed. A restart keeps alive what it borrows.
    fn pass(&mut self, operands: &[Operand], place: usize, restarts: bool, scope: &mut Scope) {
        let mut lent: Vec<Var> =
            operands.iter().filter(|it| !it.1 && !restarts).map(|it| it.0).collect();
        let mut lenders = VarSet::default();
        while let Some(var) = lent.pop() {
            if lenders.insert(var) && !self.lifetimes.detached.contains(&var) {
                lent.extend(self.ownership.lenders(var));
            }
        }
        for &(var, _) in operands.iter().filter(|it| it.1) {
            let is_last =
                |it: &Holding| it.var == var && it.last_need <= place && !lenders.contains(&var);
            match scope.held.iter().position(is_last) {
                Some(at) => _ = scope.held.remove(at),
                None if self.ownership.is_counted(self.builder, var) => {
                    self.count(Count::Retain, var)
                }
                None => {}
            }
        }
    }

    /// For the statement at `place..=last`. A branch may leave it to those of its sides that need it.
    fn dismantle_before(&mut self, place: usize, last: usize, is_branch: bool, scope: &mut Scope) {
        let keepers = self.keepers;
        let is_due = |it: &Holding| {
            it.last_use < place
                && !(is_branch && it.last_need <= last)
                && it.takings.iter().any(|taking| (place..=last).contains(taking))
                && !keepers.contains(&it.var)
        };
        while let Some(at) = scope.held.iter().position(is_due) {
            let whole = scope.held.remove(at).var;
            let heirs = self.detach(whole, place, scope);
            self.dismantle(whole, &heirs);
        }
    }

    /// What is consumed at its last use can move, if its borrowers need references later anyway.
    fn detach_before_moving(&mut self, operands: &[Operand], place: usize, scope: &mut Scope) {
        for &(whole, _) in operands.iter().filter(|it| it.1 && !self.keepers.contains(&it.0)) {
            let is_due = |it: &&mut Holding| {
                it.var == whole
                    && it.last_use == place
                    && it.takings.iter().any(|&taking| taking > place)
            };
            if let Some(holding) = scope.held.iter_mut().find(is_due) {
                (holding.last_need, holding.takings) = (place, vec![]);
                self.detach(whole, place, scope)
                    .into_iter()
                    .for_each(|heir| self.count(Count::Retain, heir));
            }
        }
    }

    /// Makes the block own the borrowers that are still needed, and gives them.
    fn detach(&mut self, whole: Var, place: usize, scope: &mut Scope) -> Vec<Var> {
        let heirs =
            self.lifetimes.borrowers(whole).map(|it| self.lifetimes.holding(it, place, scope.end));
        let heirs: Vec<Holding> = heirs.filter(|heir| heir.last_need >= place).collect();
        let vars: Vec<Var> = heirs.iter().map(|heir| heir.var).collect();
        self.lifetimes.detached.extend(&vars);
        scope.detached.extend(&vars);
        scope.held.extend(heirs);
        vars
    }

    /// Gives each heir a reference of its own, and gives up the one to `whole`.
    fn dismantle(&mut self, whole: Var, heirs: &[Var]) {
        let size = heirs.iter().filter_map(|heir| Some(self.fields.get(heir)?.1)).max();
        let mut inherited = vec![None; size.filter(|&size| size <= WIDEST_DISMANTLED).unwrap_or(0)];
        for &heir in heirs {
            match self.fields.get(&heir).and_then(|(at, _)| inherited.get_mut(*at)) {
                Some(slot @ None) => *slot = Some(heir),
                _ => self.count(Count::Retain, heir),
            }
        }
        let of = inherited.len();
        if of == 0 {
            return self.count(Count::Release, whole);
        }
        let condition =
            self.typed_prim(Prim::Count(Count::IsSole(of)), &[whole.into()], Type::BOOL);
        let then = Build::block(self, &[], |this, _| {
            for at in (0..of).filter(|&at| inherited[at].is_none()) {
                let Atom::Var(field) = this.field(whole.into(), at, of) else {
                    unreachable!("a result is a variable")
                };
                this.count(Count::Release, field);
            }
            this.count(Count::Discard(of), whole);
            vec![]
        });
        let otherwise = Build::block(self, &[], |this, _| {
            inherited.iter().flatten().for_each(|&heir| this.count(Count::Retain, heir));
            this.count(Count::Release, whole);
            vec![]
        });
        self.emit_if(If { condition, rare: false, then, otherwise });
    }
}
