//! Statements, and the scopes of variables.

use super::{Checker, declared_twice};
use crate::Result;
use crate::syntax::{self, Literal, Name};
use crate::typed::{Expr, Form, Stmt, VarId};
use crate::types::Ty;

/// How many levels an `elseif` chain or a row of early returns may add. Beyond it they are flat,
/// and pass a flag along.
const MOST_NESTED: usize = 32;

type Arm = (syntax::Expr, Vec<syntax::Stmt>);

impl Checker<'_> {
    pub(super) fn declare(&mut self, name: Name, var: VarId) -> Result<()> {
        let scope = &mut self.scope;
        let same = scope.variables.entry(name.text).or_default();
        if let Some(&(_, at)) = same.last().filter(|(_, at)| *at >= scope.block_start) {
            return Err(declared_twice(name, scope.declared[at].span));
        }
        same.push((var, scope.declared.len()));
        scope.declared.push(name);
        Ok(())
    }

    pub(super) fn first_value(&mut self, decl: &syntax::Variable) -> Result<Expr> {
        let ty = self.ty(&decl.ty)?;
        let last = decl.args.last().expect("a variable has a value");
        self.scope.declaring = Some((decl.name.text, ty));
        let value = self.construct(ty, decl.ty.span, &decl.args, decl.args[0].span.to(last.span));
        self.scope.declaring = None;
        value
    }

    pub(super) fn variable(&mut self, decl: &syntax::Variable) -> Result<(VarId, Expr)> {
        let value = self.first_value(decl)?;
        let var = self.new_variable(decl.name.text, value.ty);
        self.declare(decl.name, var).map(|()| (var, value))
    }

    pub(super) fn block(&mut self, written: &[syntax::Stmt], stmts: &mut Vec<Stmt>) -> Result<()> {
        let outer = std::mem::replace(&mut self.scope.block_start, self.scope.declared.len());
        written.iter().try_for_each(|stmt| self.statement(stmt, stmts))?;
        let start = std::mem::replace(&mut self.scope.block_start, outer);
        for name in self.scope.declared.drain(start..) {
            self.scope.variables.entry(name.text).or_default().pop();
        }
        Ok(())
    }

    fn inner_block(&mut self, written: &[syntax::Stmt]) -> Result<Vec<Stmt>> {
        let mut stmts = Vec::new();
        self.block(written, &mut stmts).map(|()| stmts)
    }

    fn statement(&mut self, written: &syntax::Stmt, stmts: &mut Vec<Stmt>) -> Result<()> {
        stmts.push(match written {
            syntax::Stmt::Declare(decl) => {
                let (var, value) = self.variable(decl)?;
                Stmt::Declare(var, value)
            }
            syntax::Stmt::Evaluate(action) => Stmt::Evaluate(self.value(action)?),
            syntax::Stmt::Block(inner) => return self.block(inner, stmts),
            syntax::Stmt::If(arms, otherwise) => return self.conditional(arms, otherwise, stmts),
            syntax::Stmt::Loop { condition, body, tests_first } => {
                let start = self.program.changes.len();
                let (condition, body) =
                    (self.value_as(condition, Ty::BOOLEAN)?, self.inner_block(body)?);
                let changes = start..self.program.changes.len();
                Stmt::Loop { condition, body, tests_first: *tests_first, changes }
            }
            syntax::Stmt::Return => Stmt::Return,
        });
        Ok(())
    }

    fn conditional(
        &mut self,
        arms: &[Arm],
        otherwise: &[syntax::Stmt],
        stmts: &mut Vec<Stmt>,
    ) -> Result<()> {
        if arms.len() <= MOST_NESTED {
            stmts.extend(self.nested_arms(arms, &mut |this| this.inner_block(otherwise))?);
            return Ok(());
        }
        let (var, span) = (self.new_variable("undecided".into(), Ty::BOOLEAN), arms[0].0.span);
        let flag = Expr::new(Form::Variable(var), Ty::BOOLEAN, span);
        let truth = |holds| Expr::new(Form::Literal(Literal::Boolean(holds)), Ty::BOOLEAN, span);
        let set =
            |this: &mut Self, holds| Stmt::Evaluate(this.assignment(flag.clone(), truth(holds)));
        stmts.push(Stmt::Declare(var, truth(true)));
        for some in arms.chunks(MOST_NESTED) {
            let mut tried = vec![set(self, false)];
            tried.extend(self.nested_arms(some, &mut |this| Ok(vec![set(this, true)]))?);
            stmts.push(Stmt::If(flag.clone(), tried, vec![]));
        }
        stmts.push(Stmt::If(flag.clone(), self.inner_block(otherwise)?, vec![]));
        Ok(())
    }

    fn nested_arms(
        &mut self,
        arms: &[Arm],
        otherwise: &mut dyn FnMut(&mut Self) -> Result<Vec<Stmt>>,
    ) -> Result<Vec<Stmt>> {
        let Some(((condition, then), rest)) = arms.split_first() else { return otherwise(self) };
        let (condition, then) = (self.value_as(condition, Ty::BOOLEAN)?, self.inner_block(then)?);
        Ok(vec![Stmt::If(condition, then, self.nested_arms(rest, otherwise)?)])
    }
}

/// Moves what follows an `if` with one side that returns into the other side. The IR has no early
/// exit, and so this needs no flag, and a tail call stays one.
pub(super) fn nest_after_returns(stmts: &mut Vec<Stmt>) {
    nest(stmts, MOST_NESTED);
}

fn nest(stmts: &mut Vec<Stmt>, levels: usize) {
    let mut at = 0;
    while at < stmts.len() {
        let takes_rest = match &stmts[at] {
            Stmt::If(_, then, otherwise) => levels > 0 && (returns(then) || returns(otherwise)),
            _ => false,
        };
        let rest = if takes_rest { stmts.split_off(at + 1) } else { vec![] };
        match &mut stmts[at] {
            Stmt::If(_, then, otherwise) => {
                if takes_rest && returns(then) {
                    otherwise.extend(rest)
                } else {
                    then.extend(rest)
                }
                [then, otherwise]
                    .into_iter()
                    .for_each(|side| nest(side, levels - usize::from(takes_rest)));
            }
            Stmt::Loop { body, .. } => nest(body, levels),
            Stmt::Declare(..) | Stmt::Evaluate(_) | Stmt::Return => {}
        }
        at += 1;
    }
}

fn returns(stmts: &[Stmt]) -> bool {
    match stmts.last() {
        Some(Stmt::If(_, then, otherwise)) => returns(otherwise) && returns(then),
        last => matches!(last, Some(Stmt::Return)),
    }
}
