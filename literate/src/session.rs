//! Evaluates FutharkScript.

use std::rc::Rc;

use braidc_ir::interface::Primitive;
use braidc_values::Value;
use itertools::Itertools;

use crate::connection::{Connection, Variable};
use crate::datum::{Call, Datum, is_tuple};
use crate::types::Form;
use crate::{Backend, Expr, Failure, Host, Result, fail};

/// It starts a server when it first needs one.
pub struct Session<'a> {
    pub(crate) connection: Connection<'a>,
    /// What `let` has bound, innermost last.
    scope: Vec<(String, Datum)>,
}

impl<'a> Session<'a> {
    pub fn new(host: &'a dyn Host) -> Self {
        Session::on(host, None)
    }

    pub(crate) fn on(host: &'a dyn Host, backend: Option<Backend>) -> Self {
        Session { connection: Connection::new(host, backend), scope: Vec::new() }
    }

    pub(crate) fn host(&self) -> &'a dyn Host {
        self.connection.host
    }

    /// Gives an entry point the expression's value, or the parts of it if that is a tuple. A tuple
    /// gives a result for each of its parts. The inner error is that of the entry point itself.
    pub fn test(&mut self, entry: &str, input: &Expr) -> Result<Result<Vec<Value>>> {
        let call = Call { entry: self.connection.entry(entry)?, args: Vec::new() };
        let input = self.evaluate(input)?;
        let call = self.extended(call, vec![input])?;
        let args = self.arguments(&call)?;
        match self.connection.call(&call.entry, args) {
            Ok((result, _)) => {
                let contents = self.connection.store(&result)?;
                Ok(Ok(braidc_values::parse_values(&contents)?))
            }
            Err(failure) => Ok(Err(failure)),
        }
    }

    pub(crate) fn evaluate(&mut self, expr: &Expr) -> Result<Datum> {
        Ok(match expr {
            Expr::Constant(value) => value.clone().into(),
            Expr::Number(text) => Datum::Number(text.clone()),
            Expr::Array(rows) => Datum::Array(self.evaluate_all(rows)?),
            Expr::Record(fields) => {
                let field = |(label, it): &(String, Expr)| Ok((label.clone(), self.evaluate(it)?));
                Datum::Record(fields.iter().map(field).collect::<Result<_>>()?)
            }
            Expr::Call(name, args) => match self.bound(name) {
                Some(datum) if args.is_empty() => datum,
                _ => {
                    let call = self.call_of(expr)?;
                    self.finish(call)?
                }
            },
            Expr::Builtin(builtin, args) => {
                let args = self.evaluate_all(args)?;
                builtin.apply(self, args)?
            }
            Expr::Let(names, value, body) => self.with(names, value, |it| it.evaluate(body))?,
            Expr::Field(record, label) => {
                let record = self.evaluate(record)?;
                let mut fields = self.fields(&record)?.into_iter().flatten();
                match fields.find(|(known, _)| known == label) {
                    Some((_, field)) => field,
                    None => return record.is_not(&format!("a record with the field `{label}`")),
                }
            }
            Expr::Index(array, indices) => {
                let array = self.evaluate(array)?;
                let indices = self.evaluate_all(indices)?.into_iter().map(|it| self.count(it));
                let indices = indices.collect::<Result<Vec<_>>>()?;
                self.index(array, &indices)?
            }
        })
    }

    fn evaluate_all(&mut self, all: &[Expr]) -> Result<Vec<Datum>> {
        all.iter().map(|expr| self.evaluate(expr)).collect()
    }

    fn bound(&self, name: &str) -> Option<Datum> {
        self.scope.iter().rfind(|(bound, _)| bound == name).map(|(_, datum)| datum.clone())
    }

    fn with<T>(
        &mut self,
        names: &[String],
        value: &Expr,
        body: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let value = self.evaluate(value)?;
        let parts = if names.len() == 1 { Some(vec![value.clone()]) } else { self.tuple(&value)? };
        let Some(parts) = parts.filter(|parts| parts.len() == names.len()) else {
            return value.is_not(&format!("a tuple of {}", names.len()));
        };
        self.scope.extend(names.iter().cloned().zip(parts));
        let result = body(self);
        self.scope.truncate(self.scope.len() - names.len());
        result
    }

    /// Evaluates all but the outermost call.
    pub(crate) fn call_of(&mut self, expr: &Expr) -> Result<Call> {
        match expr {
            Expr::Let(names, value, body) => self.with(names, value, |it| it.call_of(body)),
            Expr::Call(name, args) => {
                let call = match self.bound(name) {
                    Some(Datum::Function(call)) => call,
                    Some(other) => return other.is_not(&format!("`{name}` to be a function")),
                    None => Call { entry: self.connection.entry(name)?, args: Vec::new() },
                };
                let args = self.evaluate_all(args)?;
                self.extended(call, args)
            }
            _ => fail("expected a call of one of the program's functions"),
        }
    }

    /// A lone tuple stands for several arguments, unless it is what the next parameter wants.
    pub(crate) fn extended(&mut self, mut call: Call, mut args: Vec<Datum>) -> Result<Call> {
        let missing = &call.entry.params[call.args.len()..];
        if let [only] = &args[..]
            && missing.len() != 1
            && let Some(parts) = self.tuple(only)?
            && self.nesting(only)? > missing.first().map_or(0, |next| next.ty.nesting())
        {
            args = parts;
        }
        call.args.extend(args);
        Ok(call)
    }

    /// How many tuples start where it starts.
    fn nesting(&mut self, datum: &Datum) -> Result<usize> {
        match self.tuple(datum)?.as_deref() {
            None => Ok(0),
            Some([]) => Ok(1),
            Some([first, ..]) => Ok(1 + self.nesting(first)?),
        }
    }

    /// Makes the call, if it has all its arguments.
    pub(crate) fn finish(&mut self, call: Call) -> Result<Datum> {
        if call.args.len() < call.entry.params.len() {
            return Ok(Datum::Function(call));
        }
        let (args, entry) = (self.arguments(&call)?, call.entry.clone());
        // What nothing else refers to can be consumed without a copy.
        drop(call);
        Ok(Datum::Remote(self.connection.call(&entry, args)?.0))
    }

    pub(crate) fn arguments(&mut self, Call { entry, args }: &Call) -> Result<Vec<Rc<Variable>>> {
        if args.len() != entry.params.len() {
            return fail(format!(
                "`{}` takes ({}), but is given ({})",
                entry.name,
                entry.params.iter().map(|param| &param.ty.name).format(", "),
                args.iter().map(Datum::type_name).format(", ")
            ));
        }
        let send = |(at, arg): (usize, &Datum)| {
            self.send(arg, &entry.params[at].ty).map_err(|Failure(reason)| {
                Failure(format!("argument {} of `{}`: {reason}", at + 1, entry.name))
            })
        };
        args.iter().enumerate().map(send).collect()
    }

    fn index(&mut self, array: Datum, indices: &[u64]) -> Result<Datum> {
        if let Datum::Remote(variable) = &array
            && let Form::Array { rank, element } = &variable.ty.form
            && *rank == indices.len()
        {
            return self.element(variable, element, indices);
        }
        let whole = if let Datum::Remote(_) = array { self.fetch(array)? } else { array };
        indices.iter().try_fold(whole, |array, &index| {
            let row = match &array {
                Datum::Plain(value) => value.row(index).map(Datum::from),
                Datum::Probs(logs) => logs.row(index).map(|row| Datum::Probs(row.into())),
                Datum::Array(rows) => rows.get(index as usize).cloned(),
                _ => None,
            };
            row.map_or_else(|| array.is_not(&format!("an array with the index {index}")), Ok)
        })
    }

    /// A whole number that is not negative.
    pub(crate) fn count(&mut self, datum: Datum) -> Result<u64> {
        let value = self.fetch(datum.clone())?.converted(Primitive::U64)?;
        match value.bytes().try_into() {
            Ok(bytes) if value.ty().shape.is_empty() => Ok(u64::from_le_bytes(bytes)),
            _ => datum.is_not("a whole number"),
        }
    }

    /// The parts, if it is a tuple.
    pub(crate) fn tuple(&mut self, datum: &Datum) -> Result<Option<Vec<Datum>>> {
        let fields = self.fields(datum)?.filter(|fields| is_tuple(fields));
        Ok(fields.map(|fields| fields.into_iter().map(|(_, field)| field).collect()))
    }
}
