//! The text form of the core IR, for `braidc emit --ir` and for snapshots.

use std::fmt::{self, Display, Formatter};

use itertools::Itertools;

use crate::layout::Names;
use crate::{Atom, Block, Object, Op, Output, Prim, Program, Runtime, Scalar, Stmt, Type, Var};

impl Scalar {
    pub fn name(self) -> &'static str {
        match self {
            Scalar::Bool => "bool",
            Scalar::Int => "int",
            Scalar::U64 => "u64",
            Scalar::F64 => "f64",
            Scalar::Prob => "prob",
            Scalar::F32 => "f32",
            Scalar::Narrow { bits, is_signed } => [["u8", "u16", "u32"], ["i8", "i16", "i32"]]
                [usize::from(is_signed)][usize::from(bits / 16)],
        }
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Type::Scalar(scalar) => f.write_str(scalar.name()),
            Type::Any => f.write_str("any"),
            Type::Lanes(scalar) => write!(f, "<{}>", scalar.name()),
            Type::Array(element) => write!(f, "[{element}]"),
            Type::Tuple(fields) => write!(f, "({})", fields.iter().format(", ")),
            Type::Sum(cases) => write!(f, "({})", cases.iter().format(" | ")),
            Type::Function(signature) => {
                let (params, results) = (signature.params.iter(), signature.results.iter());
                write!(f, "fn({}) -> ({})", params.format(", "), results.format(", "))
            }
        }
    }
}

impl Display for Program {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for function in self.reachable_functions().into_iter().map(|id| &self.functions[id]) {
            write!(f, "fn {} ", function.name)?;
            Printer { program: self, names: Names::new(self), out: f }.block(&function.body, 0)?;
            writeln!(f)?;
        }
        Ok(())
    }
}

struct Printer<'a, 'f> {
    program: &'a Program,
    names: Names<'a>,
    out: &'a mut Formatter<'f>,
}

impl Printer<'_, '_> {
    fn atoms(&self, atoms: &[Atom]) -> String {
        let show = |atom: &Atom| match *atom {
            Atom::Var(var) => self.names.of(var),
            Atom::Bool(value) => value.to_string(),
            Atom::Int(value) => value.to_string(),
            Atom::U64(value) => format!("{value:#x}"),
            Atom::F64(value) => format!("{:?}", value.get()),
            Atom::F32(value) => format!("{:?}f", value.get() as f32),
            Atom::Prob(value) => format!("{:?}p", value.get()),
        };
        atoms.iter().map(show).join(", ")
    }

    fn binders(&self, vars: &[Var]) -> String {
        let show = |&var: &Var| format!("{}: {}", self.names.of(var), self.program.vars[var].ty);
        vars.iter().map(show).join(", ")
    }

    fn new_line(&mut self, depth: usize) -> fmt::Result {
        write!(self.out, "\n{:1$}", "", 2 * depth.min(crate::layout::DEEPEST_INDENT))
    }

    fn block(&mut self, block: &Block, depth: usize) -> fmt::Result {
        if !block.params.is_empty() {
            write!(self.out, "|{}| ", self.binders(&block.params))?;
        }
        if block.stmts.is_empty() {
            return write!(self.out, "{{ {} }}", self.atoms(&block.results));
        }
        write!(self.out, "{{")?;
        for stmt in &block.stmts {
            self.new_line(depth + 1)?;
            self.stmt(stmt, depth + 1)?;
        }
        if !block.results.is_empty() {
            self.new_line(depth + 1)?;
            write!(self.out, "{}", self.atoms(&block.results))?;
        }
        self.new_line(depth)?;
        write!(self.out, "}}")
    }

    fn prim(&self, prim: Prim) -> String {
        match prim {
            Prim::Arith(arith) => arith.name().to_owned(),
            Prim::Checked(arith, _) => format!("checked.{}", arith.name()),
            Prim::Wrapping(arith, width) => format!("wrapping{}.{}", width.0, arith.name()),
            Prim::Object(Object::Field { at, .. }) => format!("object.field.{at}"),
            Prim::Object(Object::Tag { .. }) => "object.tag".to_owned(),
            Prim::Routine(routine) => routine.name().to_owned(),
            Prim::Math(math) => math.name().to_owned(),
            Prim::Check(failure) => format!("check {:?}", self.program.failures[failure].message),
            Prim::Call(function) => format!("call {}", self.program.functions[function].name),
            Prim::Runtime(Runtime::WriteText(text)) => {
                format!("write {:?}", self.program.texts[text])
            }
            Prim::Foreign(foreign) => format!("foreign {}", self.program.foreigns[foreign].name),
            Prim::Object(Object::Closure(function)) => {
                format!("closure {}", self.program.functions[function].name)
            }
            Prim::Object(Object::Make(id)) => {
                format!("make {}", self.program.constructors[id].name)
            }
            Prim::Object(Object::Text(text)) => format!("text {:?}", self.program.texts[text]),
            other => format!("{other:?}").to_lowercase().replace('(', ".").replace(')', ""),
        }
    }

    fn stmt(&mut self, stmt: &Stmt, depth: usize) -> fmt::Result {
        if !stmt.results.is_empty() {
            write!(self.out, "{} = ", self.binders(&stmt.results))?;
        }
        match &stmt.op {
            Op::Prim(prim, args) => write!(self.out, "{}({})", self.prim(*prim), self.atoms(args)),
            Op::If(branch) => {
                let rare = if branch.rare { "rare " } else { "" };
                write!(self.out, "if {rare}{} ", self.atoms(&[branch.condition]))?;
                self.block(&branch.then, depth)?;
                write!(self.out, " else ")?;
                self.block(&branch.otherwise, depth)
            }
            Op::Switch(switch) => {
                write!(self.out, "switch {}", self.atoms(&[switch.subject]))?;
                let keys = switch.keys.iter().map(i64::to_string).chain(["_".to_owned()]);
                keys.zip(&switch.branches).try_for_each(|(key, branch)| {
                    self.new_line(depth + 1)?;
                    write!(self.out, "{key} => ")?;
                    self.block(branch, depth + 1)
                })
            }
            Op::For(each) => {
                write!(self.out, "for {} ", self.atoms(&[each.count]))?;
                if !each.is_parallel() {
                    write!(self.out, "from ({}) ", self.atoms(&each.state))?;
                }
                self.block(&each.body, depth)?;
                each.outputs.iter().try_for_each(|output| self.output(output, depth))
            }
            Op::While(repeat) => {
                write!(self.out, "while from ({}) ", self.atoms(&repeat.state))?;
                self.block(&repeat.body, depth)
            }
            Op::Lambda(body) => write!(self.out, "fn ").and_then(|()| self.block(body, depth)),
            Op::Stream(body) => write!(self.out, "stream ").and_then(|()| self.block(body, depth)),
        }
    }

    fn output(&mut self, output: &Output, depth: usize) -> fmt::Result {
        match output {
            Output::Collect => write!(self.out, " collect")?,
            Output::Concat { width } => write!(self.out, " concat {}", self.atoms(&[*width]))?,
            Output::Reduce(monoid) if monoid.is_ordered => write!(self.out, " reduce in order")?,
            Output::Reduce(_) => write!(self.out, " reduce")?,
            Output::Histogram { bins, .. } => {
                write!(self.out, " histogram {}", self.atoms(&[*bins]))?
            }
        }
        let Some(monoid) = output.monoid() else { return Ok(()) };
        write!(self.out, " ({}) ", self.atoms(&monoid.neutral))?;
        match monoid.operator() {
            Some(prim) => write!(self.out, "{}", self.prim(prim)),
            None => self.block(&monoid.combine, depth),
        }
    }
}
