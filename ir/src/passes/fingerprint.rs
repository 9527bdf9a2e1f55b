//! Tells when two statements compute the same thing.

use rustc_hash::FxHashMap;

use crate::{Atom, Block, Op, Output, Prim, Program, Stmt, Type, Var};

/// Equal for statements that differ only in the variables they bind and the failures they report.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Fingerprint(Vec<Token>);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Token {
    Prim(Prim),
    Keyword(&'static str),
    Keys(Vec<i64>),
    Free(Atom),
    Bound(usize),
    Binder(Type),
}

pub(super) fn of(program: &Program, stmt: &Stmt) -> Fingerprint {
    let mut writer = Writer { program, tokens: Vec::new(), bound: FxHashMap::default() };
    writer.stmt(stmt);
    Fingerprint(writer.tokens)
}

struct Writer<'a> {
    program: &'a Program,
    tokens: Vec<Token>,
    bound: FxHashMap<Var, usize>,
}

impl Writer<'_> {
    fn atom(&mut self, atom: Atom) {
        let bound = atom.var().and_then(|var| self.bound.get(&var));
        self.tokens.push(bound.map_or(Token::Free(atom), |&number| Token::Bound(number)));
    }

    fn bind(&mut self, vars: &[Var]) {
        for &var in vars {
            self.bound.insert(var, self.bound.len());
            self.tokens.push(Token::Binder(self.program.vars[var].ty.clone()));
        }
    }

    fn block(&mut self, block: &Block) {
        self.tokens.push(Token::Keyword("block"));
        self.bind(&block.params);
        block.stmts.iter().for_each(|stmt| self.stmt(stmt));
        self.tokens.push(Token::Keyword("results"));
        block.results.iter().for_each(|&atom| self.atom(atom));
    }

    fn stmt(&mut self, stmt: &Stmt) {
        self.tokens.push(match &stmt.op {
            Op::Prim(prim, _) => Token::Prim(prim.without_failure()),
            Op::If(_) => Token::Keyword("if"),
            Op::Switch(switch) => Token::Keys(switch.keys.clone()),
            Op::For(_) => Token::Keyword("for"),
            Op::While(_) => Token::Keyword("while"),
            Op::Lambda(_) => Token::Keyword("lambda"),
            Op::Stream(_) => Token::Keyword("stream"),
        });
        for output in stmt.as_for().into_iter().flat_map(|each| &each.outputs) {
            self.tokens.push(Token::Keyword(match output {
                Output::Collect => "collect",
                Output::Concat { .. } => "concat",
                Output::Reduce(_) => "reduce",
                Output::Histogram { .. } => "histogram",
            }));
        }
        stmt.op.for_operands(|&atom| self.atom(atom));
        stmt.op.blocks().for_each(|block| self.block(block));
        self.bind(&stmt.results);
    }
}
