//! Runs pure core IR over `Any` at compile time, with the constant folder's arithmetic.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::passes::{IntWidth, constant};
use crate::{
    Atom, Block, ConstructorId, FunctionId, GlobalId, Memory, Object, Op, Prim, Program, Stmt, Var,
};

/// Keeps a runaway program within a second or so, and within the compiler's stack.
const MOST_STEPS: usize = 20_000_000;
const DEEPEST_CALL: usize = 100_000;

type Cells<'p> = Rc<RefCell<Vec<Value<'p>>>>;
type Frame<'p> = FxHashMap<Var, Value<'p>>;

#[derive(Clone)]
pub enum Value<'p> {
    Scalar(Atom),
    Block(ConstructorId, Cells<'p>),
    Array(Cells<'p>),
    /// Its code, what that captures, and the arguments so far.
    Function(&'p Block, Rc<Frame<'p>>, Vec<Value<'p>>),
}

/// Why an evaluation has no value.
pub type Stop = String;

impl<'p> Value<'p> {
    pub fn int(&self) -> Option<i64> {
        if let Value::Scalar(atom) = self { atom.int() } else { None }
    }

    /// A block's fields, or an array's elements.
    pub fn parts(&self) -> Vec<Value<'p>> {
        self.cells().map_or(vec![], |cells| cells.borrow().clone())
    }

    fn cells(&self) -> Result<&Cells<'p>, Stop> {
        match self {
            Value::Block(_, cells) | Value::Array(cells) => Ok(cells),
            Value::Scalar(_) | Value::Function(..) => Err(misuse()),
        }
    }

    fn scalar(&self) -> Result<Atom, Stop> {
        if let Value::Scalar(atom) = self { Ok(*atom) } else { Err(misuse()) }
    }

    fn index(&self) -> Result<usize, Stop> {
        self.int().and_then(|index| index.try_into().ok()).ok_or_else(misuse)
    }

    fn array(elements: Vec<Value<'p>>) -> Value<'p> {
        Value::Array(Rc::new(RefCell::new(elements)))
    }
}

fn misuse() -> Stop {
    "it uses a value at the wrong type".to_owned()
}

pub struct Evaluator<'p> {
    program: &'p Program,
    width: IntWidth,
    globals: FxHashMap<GlobalId, Value<'p>>,
    steps: usize,
    depth: usize,
}

impl<'p> Evaluator<'p> {
    pub fn new(program: &'p Program, width: IntWidth) -> Self {
        Evaluator { program, width, globals: FxHashMap::default(), steps: 0, depth: 0 }
    }

    pub fn call(
        &mut self,
        function: FunctionId,
        args: Vec<Value<'p>>,
    ) -> Result<Vec<Value<'p>>, Stop> {
        self.enter(&self.program.functions[function].body, Frame::default(), args)
    }

    fn enter(
        &mut self,
        body: &'p Block,
        mut frame: Frame<'p>,
        args: Vec<Value<'p>>,
    ) -> Result<Vec<Value<'p>>, Stop> {
        self.depth += 1;
        if self.depth > DEEPEST_CALL {
            return Err(format!("it does not end within {DEEPEST_CALL} nested calls"));
        }
        let results = self.block(body, &mut frame, args);
        self.depth -= 1;
        results
    }

    fn spend(&mut self, steps: usize) -> Result<(), Stop> {
        self.steps = self.steps.saturating_add(steps);
        if self.steps <= MOST_STEPS {
            Ok(())
        } else {
            Err(format!("it does not end within {MOST_STEPS} steps"))
        }
    }

    fn block(
        &mut self,
        block: &'p Block,
        frame: &mut Frame<'p>,
        args: Vec<Value<'p>>,
    ) -> Result<Vec<Value<'p>>, Stop> {
        self.spend(1 + block.stmts.len())?;
        frame.extend(block.params.iter().copied().zip(args));
        for stmt in &block.stmts {
            let values = self.stmt(stmt, frame)?;
            frame.extend(stmt.results.iter().copied().zip(values));
        }
        Ok(values(frame, &block.results))
    }

    fn stmt(&mut self, stmt: &'p Stmt, frame: &mut Frame<'p>) -> Result<Vec<Value<'p>>, Stop> {
        let scalar = |atom: Atom| values(frame, &[atom])[0].scalar();
        match &stmt.op {
            Op::Prim(prim, args) => self.prim(*prim, values(frame, args)),
            Op::If(branch) => {
                let side = if scalar(branch.condition)? == Atom::Bool(true) {
                    &branch.then
                } else {
                    &branch.otherwise
                };
                self.block(side, frame, vec![])
            }
            Op::Switch(switch) => {
                let subject = scalar(switch.subject)?.int();
                let taken = switch.keys.iter().position(|&key| Some(key) == subject);
                self.block(&switch.branches[taken.unwrap_or(switch.keys.len())], frame, vec![])
            }
            Op::For(each) if each.outputs.iter().all(|output| output.monoid().is_none()) => {
                let (mut state, mut columns) =
                    (values(frame, &each.state), vec![Vec::new(); each.outputs.len()]);
                for index in 0..scalar(each.count)?.int().ok_or_else(misuse)? {
                    state.insert(0, Value::Scalar(Atom::Int(index)));
                    state = self.block(&each.body, frame, state)?;
                    columns
                        .iter_mut()
                        .zip(state.drain(each.state.len()..))
                        .for_each(|(column, element)| column.push(element));
                }
                Ok(state.into_iter().chain(columns.into_iter().map(Value::array)).collect())
            }
            Op::Lambda(body) => {
                let captures = body.free_vars().into_iter().map(|var| (var, frame[&var].clone()));
                Ok(vec![Value::Function(body, Rc::new(captures.collect()), vec![])])
            }
            Op::For(_) | Op::While(_) | Op::Stream(_) => {
                Err("it has a loop that is not supported yet".to_owned())
            }
        }
    }

    fn prim(&mut self, prim: Prim, mut args: Vec<Value<'p>>) -> Result<Vec<Value<'p>>, Stop> {
        let read = |args: &[Value<'p>], at: usize| {
            args[0].cells()?.borrow().get(at).cloned().ok_or_else(misuse)
        };
        let write = |args: &[Value<'p>], at: usize| {
            *args[0].cells()?.borrow_mut().get_mut(at).ok_or_else(misuse)? =
                args[args.len() - 1].clone();
            Ok::<_, Stop>(vec![])
        };
        let number = |value: usize| Value::Scalar(Atom::Int(value as i64));
        Ok(vec![match prim {
            Prim::Call(function) => return self.call(function, args),
            Prim::Apply | Prim::Object(Object::Apply) => self.apply(args.remove(0), args)?,
            Prim::Check(failure) => return Err(self.program.failures[failure].message.clone()),
            Prim::Global(global) => self.globals.get(&global).cloned().ok_or_else(misuse)?,
            Prim::SetGlobal(global) => {
                self.globals.insert(global, args.remove(0));
                return Ok(vec![]);
            }
            Prim::Placeholder => number(0),
            Prim::Array => Value::array(args),
            Prim::Length => number(args[0].cells()?.borrow().len()),
            Prim::Index | Prim::Memory(Memory::Load) | Prim::Object(Object::Nth) => {
                read(&args, args[1].index()?)?
            }
            Prim::Memory(Memory::Store | Memory::Replace | Memory::Update) => {
                return write(&args, args[1].index()?);
            }
            Prim::Memory(Memory::Copy) => {
                let (at, from, count) = (args[1].index()?, args[3].index()?, args[4].index()?);
                self.spend(count)?;
                for done in 0..count {
                    write(&[args[0].clone(), read(&args[2..], from + done)?], at + done)?;
                }
                return Ok(vec![]);
            }
            Prim::Memory(Memory::Allocate) => {
                self.spend(args[0].index()?)?;
                Value::array(vec![number(0); args[0].index()?])
            }
            Prim::Object(Object::Box | Object::Unbox | Object::Cast | Object::Claim) => {
                args.remove(0)
            }
            Prim::Object(Object::IsUnique | Object::IsShared | Object::MayReach) => {
                Value::Scalar(Atom::Bool(false))
            }
            Prim::Object(Object::IsImmediate) => Value::Scalar(Atom::Bool(matches!(
                args[0],
                Value::Scalar(Atom::Int(_) | Atom::Bool(_))
            ))),
            Prim::Object(Object::Make(id)) => Value::Block(id, Rc::new(RefCell::new(args))),
            Prim::Object(Object::Payload) => read(&args, 0)?,
            Prim::Object(Object::Tag { .. }) => match args[0] {
                Value::Block(id, _) => number(self.program.constructors[id].tag),
                _ => number(0),
            },
            Prim::Object(Object::Field { at, .. } | Object::Load(at)) => read(&args, at)?,
            Prim::Object(Object::Replace(at)) => return write(&args, at),
            Prim::Object(Object::Closure(function)) => {
                Value::Function(&self.program.functions[function].body, Rc::default(), vec![])
            }
            Prim::Object(Object::Text(text)) => {
                Value::array(self.program.texts[text].chars().map(|c| number(c as usize)).collect())
            }
            _ => {
                let operands = args.iter().map(Value::scalar).collect::<Result<Vec<_>, _>>()?;
                Value::Scalar(
                    constant(prim, &operands, self.width).ok_or("its arithmetic has no result")?,
                )
            }
        }])
    }

    fn apply(&mut self, function: Value<'p>, args: Vec<Value<'p>>) -> Result<Value<'p>, Stop> {
        let Value::Function(body, captures, mut given) = function else { return Err(misuse()) };
        given.extend(args);
        if given.len() < body.params.len() {
            return Ok(Value::Function(body, captures, given));
        }
        let later = given.split_off(body.params.len());
        let result = self.enter(body, (*captures).clone(), given)?.remove(0);
        if later.is_empty() { Ok(result) } else { self.apply(result, later) }
    }
}

fn values<'p>(frame: &Frame<'p>, atoms: &[Atom]) -> Vec<Value<'p>> {
    atoms
        .iter()
        .map(|&atom| atom.var().map_or(Value::Scalar(atom), |var| frame[&var].clone()))
        .collect()
}
