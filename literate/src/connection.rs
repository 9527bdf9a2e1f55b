//! The client's side of the server protocol: variables, types and calls.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::time::Duration;

use braidc_ir::interface::{Kind, Primitive, draws};
use itertools::Itertools;

use crate::types::{Form, Type};
use crate::{Backend, Host, Result, Server, fail};

/// The temporary file that values pass through.
const EXCHANGE: &str = "values";

pub struct Connection<'a> {
    pub host: &'a dyn Host,
    backend: Option<Backend>,
    /// Started by the first command.
    server: Option<Box<dyn Server>>,
    types: HashMap<String, Rc<Type>>,
    entries: HashMap<String, Rc<Entry>>,
    variable_count: usize,
    garbage: Garbage,
}

/// The variables to free before the next command.
type Garbage = Rc<RefCell<Vec<String>>>;

pub struct Variable {
    pub name: String,
    pub ty: Rc<Type>,
    garbage: Garbage,
}

impl Drop for Variable {
    fn drop(&mut self) {
        self.garbage.borrow_mut().push(std::mem::take(&mut self.name));
    }
}

pub struct Entry {
    pub name: String,
    pub params: Vec<Parameter>,
    pub result: Rc<Type>,
}

pub struct Parameter {
    pub ty: Rc<Type>,
    pub is_consumed: bool,
}

impl<'a> Connection<'a> {
    pub fn new(host: &'a dyn Host, backend: Option<Backend>) -> Self {
        let (server, types, entries, variable_count, garbage) = Default::default();
        Connection { host, backend, server, types, entries, variable_count, garbage }
    }

    pub fn command(&mut self, words: &[&str]) -> Result<Vec<String>> {
        if let Some(word) = words.iter().find(|word| word.contains(['"', '\n'])) {
            return fail(format!("{word:?} is not a name"));
        }
        let server = match &mut self.server {
            Some(server) => server,
            none => none.insert(self.host.serve(self.backend)?),
        };
        for name in self.garbage.take() {
            // A call may have consumed it.
            _ = server.command(&format!("free {name}"));
        }
        let quoted = |word: &&str| match word.contains(' ') {
            true => format!("\"{word}\""),
            false => word.to_string(),
        };
        server.command(&words.iter().map(quoted).join(" "))
    }

    /// For a command whose answer is one line.
    pub fn ask(&mut self, words: &[&str]) -> Result<String> {
        Ok(self.command(words)?.concat())
    }

    /// For the next command to define.
    pub fn variable(&mut self, ty: &Rc<Type>) -> Rc<Variable> {
        self.variable_count += 1;
        let (name, garbage) = (format!("v{}", self.variable_count), self.garbage.clone());
        Rc::new(Variable { name, ty: ty.clone(), garbage })
    }

    /// Runs a command whose first word is a new variable.
    pub fn make(&mut self, command: &str, ty: &Rc<Type>, words: &[&str]) -> Result<Rc<Variable>> {
        let made = self.variable(ty);
        self.command(&[&[command, &made.name], words].concat())?;
        Ok(made)
    }

    /// Runs a command that takes a variable apart, into new ones of these types.
    pub fn split(
        &mut self,
        command: &str,
        whole: &Variable,
        types: &[Rc<Type>],
    ) -> Result<Vec<Rc<Variable>>> {
        let parts = types.iter().map(|ty| self.variable(ty)).collect_vec();
        self.command(&[vec![command, &whole.name], names(&parts)].concat())?;
        Ok(parts)
    }

    pub fn restore(&mut self, contents: &[u8], ty: &Rc<Type>) -> Result<Rc<Variable>> {
        self.host.scratch(EXCHANGE, contents)?;
        let made = self.variable(ty);
        self.command(&["restore", EXCHANGE, &made.name, &ty.name])?;
        Ok(made)
    }

    pub fn store(&mut self, variable: &Variable) -> Result<Vec<u8>> {
        let path = self.host.scratch(EXCHANGE, &[])?;
        self.command(&["store", EXCHANGE, &variable.name])?;
        self.host.read(&path)
    }

    /// The copy may have an alias for its type.
    pub fn copy(&mut self, variable: &Variable, ty: &Rc<Type>) -> Result<Rc<Variable>> {
        let contents = self.store(variable)?;
        self.restore(&contents, ty)
    }

    /// Gives the result, and how long the entry point took.
    pub fn call(
        &mut self,
        entry: &Entry,
        mut args: Vec<Rc<Variable>>,
    ) -> Result<(Rc<Variable>, Duration)> {
        for (arg, param) in args.iter_mut().zip(&entry.params) {
            if param.is_consumed && Rc::strong_count(arg) > 1 {
                *arg = self.copy(arg, &param.ty)?;
            }
        }
        let result = self.variable(&entry.result);
        let answer =
            self.command(&[vec!["call", &entry.name, &result.name], names(&args)].concat())?;
        let time = answer.iter().find_map(|line| line.strip_prefix("runtime: ")?.parse().ok());
        Ok((result, Duration::from_micros(time.ok_or("the call did not say how long it took")?)))
    }

    pub fn entry(&mut self, name: &str) -> Result<Rc<Entry>> {
        if let Some(entry) = self.entries.get(name) {
            return Ok(entry.clone());
        } else if !self.command(&["entry_points"])?.iter().any(|known| known == name) {
            return fail(format!("the program has no top-level definition `{name}` to call"));
        }
        let mut params = Vec::new();
        for line in self.command(&["inputs", name])? {
            params.push(Parameter { ty: self.ty(&line)?, is_consumed: line.starts_with('*') });
        }
        let result = self.ask(&["output", name])?;
        let mut result = self.ty(&result)?;
        if let Some(interface) = self.host.interfaces().get(name) {
            for (param, source) in params.iter_mut().zip(&interface.parameters) {
                param.ty = param.ty.refined(&source.shape);
            }
            result = match interface.kind {
                Kind::Value => result.refined(&interface.result),
                _ => result.refined(&draws::shape_of_many(interface.result.clone())),
            };
        }
        let entry = Rc::new(Entry { name: name.to_owned(), params, result });
        self.entries.insert(name.to_owned(), entry.clone());
        Ok(entry)
    }

    pub fn ty(&mut self, name: &str) -> Result<Rc<Type>> {
        let name = name.trim_start_matches('*');
        if let Some(ty) = self.types.get(name) {
            return Ok(ty.clone());
        }
        let form = match self.ask(&["kind", name])?.as_str() {
            "primitive" => {
                Primitive::named(name).map_or(Form::Opaque(name.to_owned()), Form::Scalar)
            }
            "array" => {
                let (rank, element) = (self.ask(&["rank", name])?, self.ask(&["elemtype", name])?);
                Form::Array { rank: rank.parse()?, element: self.ty(&element)? }
            }
            "record" => Form::Record(self.fields(name)?),
            "sum" => Form::Sum(self.variants(name)?),
            _ => Form::Opaque(name.to_owned()),
        };
        let ty = Rc::new(Type { name: name.to_owned(), form });
        self.types.insert(name.to_owned(), ty.clone());
        Ok(ty)
    }

    /// Of a record, or of an array of records.
    pub fn fields(&mut self, ty: &str) -> Result<Vec<(String, Rc<Type>)>> {
        let lines = self.command(&["fields", ty])?;
        let fields = lines.iter().filter_map(|line| line.split_once(' '));
        fields.map(|(label, ty)| Ok((label.to_owned(), self.ty(ty)?))).collect()
    }

    fn variants(&mut self, ty: &str) -> Result<Vec<(String, Vec<Rc<Type>>)>> {
        let mut variants: Vec<(String, Vec<_>)> = Vec::new();
        for line in self.command(&["variants", ty])? {
            match (line.strip_prefix("- "), variants.last_mut()) {
                (Some(part), Some((_, payload))) => payload.push(self.ty(part)?),
                _ => variants.push((line, Vec::new())),
            }
        }
        Ok(variants)
    }
}

pub fn names(variables: &[Rc<Variable>]) -> Vec<&str> {
    variables.iter().map(|variable| variable.name.as_str()).collect()
}
