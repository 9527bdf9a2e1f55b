//! Moves data into the server and out of it.

use std::rc::Rc;

use braidc_values::{Value, parse_values};
use itertools::Itertools;

use crate::connection::{Variable, names};
use crate::datum::{Datum, Fields};
use crate::types::{Form, Type};
use crate::{Result, Session};

impl Session<'_> {
    pub(crate) fn send(&mut self, datum: &Datum, ty: &Rc<Type>) -> Result<Rc<Variable>> {
        match (datum, &ty.form) {
            (Datum::Remote(variable), _) if variable.ty == *ty => match variable.ty.name == ty.name
            {
                true => Ok(variable.clone()),
                false => self.connection.copy(variable, ty),
            },
            // Its numbers may be convertible.
            (Datum::Remote(it), _) if it.ty.name == ty.name || it.ty.plain().is_some() => {
                match self.fetch(datum.clone())? {
                    Datum::Remote(_) => datum.is_not(&ty.name),
                    fetched => self.send(&fetched, ty),
                }
            }
            (Datum::Record(given), Form::Record(wanted)) if given.len() == wanted.len() => {
                let mut parts = Vec::new();
                for (label, field_type) in wanted {
                    match given.iter().find(|(known, _)| known == label) {
                        Some((_, field)) => parts.push(self.send(field, field_type)?),
                        None => return datum.is_not(&ty.name),
                    }
                }
                self.connection.make("new", ty, &[vec![&*ty.name], names(&parts)].concat())
            }
            (Datum::Variant(name, payload), Form::Sum(variants)) => {
                let known = variants.iter().find(|it| it.0 == *name && it.1.len() == payload.len());
                let Some((_, types)) = known else { return datum.is_not(&ty.name) };
                let parts = payload.iter().zip(types).map(|(part, ty)| self.send(part, ty));
                let parts = parts.collect::<Result<Vec<_>>>()?;
                let words = [vec![&*ty.name, name], names(&parts)].concat();
                self.connection.make("construct", ty, &words)
            }
            (Datum::Array(_), Form::Array { rank, element }) if ty.plain().is_none() => {
                self.send_elements(datum, ty, *rank, element)
            }
            (Datum::Plain(_) | Datum::Probs(_) | Datum::Number(_) | Datum::Array(_), _) => {
                let datum = self.gathered(datum.clone())?;
                match (ty.plain(), datum.shape()) {
                    (Some((rank, element)), Some(shape)) if shape.len() == rank => {
                        let mut contents = Vec::new();
                        let value = if ty.is_prob() {
                            datum.logarithms()
                        } else {
                            datum.converted(element)
                        };
                        value?.write_binary(&mut contents)?;
                        self.connection.restore(&contents, ty)
                    }
                    (Some(_), None) => datum.is_not(&format!("{}, with equal rows", ty.name)),
                    _ => datum.is_not(&ty.name),
                }
            }
            _ => datum.is_not(&ty.name),
        }
    }

    fn send_elements(
        &mut self,
        array: &Datum,
        ty: &Rc<Type>,
        rank: usize,
        element: &Rc<Type>,
    ) -> Result<Rc<Variable>> {
        let (mut level, mut sizes) = (vec![array], Vec::new());
        for _ in 0..rank {
            let rows =
                level.iter().map(|it| if let Datum::Array(it) = it { Some(it) } else { None });
            let Ok(Some(size)) = rows.clone().map(|it| Some(it?.len())).all_equal_value() else {
                return array.is_not(&format!("{}, with equal rows", ty.name));
            };
            sizes.push(size.to_string());
            level = rows.flatten().flatten().collect();
        }
        let elements = level.into_iter().map(|it| self.send(it, element));
        let elements = elements.collect::<Result<Vec<_>>>()?;
        let sizes = sizes.iter().map(String::as_str).collect();
        self.connection.make("new_array", ty, &[vec![&*ty.name], sizes, names(&elements)].concat())
    }

    /// Fetches what the rows of an array refer to, and leaves its literals open.
    fn gathered(&mut self, datum: Datum) -> Result<Datum> {
        match datum {
            Datum::Number(_) => Ok(datum),
            Datum::Array(rows) => {
                rows.into_iter().map(|row| self.gathered(row)).try_collect().map(Datum::Array)
            }
            _ => self.fetch(datum),
        }
    }

    /// Brings all of it here, and gives its literals their types.
    pub(crate) fn fetch(&mut self, datum: Datum) -> Result<Datum> {
        if let Some(fields) = self.fields(&datum)? {
            let fields = fields.into_iter().map(|(label, it)| Ok((label, self.fetch(it)?)));
            return fields.collect::<Result<_>>().map(Datum::Record);
        }
        match &datum {
            Datum::Remote(variable) => self.fetch_variable(variable),
            Datum::Number(_) | Datum::Array(_) => match self.gathered(datum)? {
                // As doubles, they could lose their range.
                datum if datum.leaves().iter().any(|it| matches!(it, Datum::Probs(_))) => Ok(datum),
                datum if datum.shape().is_some() => {
                    datum.converted(datum.element()).map(Datum::Plain)
                }
                datum => Ok(datum),
            },
            Datum::Function(call) => {
                datum.is_not(&format!("all of `{}`'s arguments", call.entry.name))
            }
            Datum::Plain(_) | Datum::Probs(_) | Datum::Record(_) | Datum::Variant(..) => Ok(datum),
        }
    }

    fn fetch_variable(&mut self, variable: &Rc<Variable>) -> Result<Datum> {
        match &variable.ty.form {
            _ if variable.ty.plain().is_some() => {
                let value = parse_values(&self.connection.store(variable)?)?
                    .pop()
                    .ok_or("nothing was stored")?;
                Ok(if variable.ty.is_prob() { Datum::Probs(value.into()) } else { value.into() })
            }
            Form::Array { element, .. } => {
                let sizes = self.connection.command(&["shape", &variable.name])?.join(" ");
                let sizes: Vec<_> = sizes.split_whitespace().map(str::parse).try_collect()?;
                self.fetch_elements(variable, element, &sizes, &[])
            }
            Form::Sum(variants) => {
                let name = self.connection.ask(&["variant", &variable.name])?;
                let (_, types) =
                    variants.iter().find(|it| it.0 == name).ok_or("the variant is unknown")?;
                let parts = self.connection.split("destruct", variable, types)?;
                let payload = parts.into_iter().map(|part| self.fetch(Datum::Remote(part)));
                Ok(Datum::Variant(name, payload.collect::<Result<_>>()?))
            }
            _ => Ok(Datum::Remote(variable.clone())),
        }
    }

    fn fetch_elements(
        &mut self,
        array: &Variable,
        element: &Rc<Type>,
        sizes: &[u64],
        indices: &[u64],
    ) -> Result<Datum> {
        let Some(&size) = sizes.get(indices.len()) else {
            let found = self.element(array, element, indices)?;
            return self.fetch(found);
        };
        let row = |index| self.fetch_elements(array, element, sizes, &[indices, &[index]].concat());
        (0..size).map(row).try_collect().map(Datum::Array)
    }

    pub(crate) fn element(&mut self, array: &Variable, ty: &Rc<Type>, at: &[u64]) -> Result<Datum> {
        let indices = at.iter().map(u64::to_string).collect_vec();
        let words = [&array.name].into_iter().chain(&indices).map(String::as_str).collect_vec();
        self.connection.make("index", ty, &words).map(Datum::Remote)
    }

    /// A scalar or an array of them, which `accepts` must allow.
    pub(crate) fn plain(
        &mut self,
        datum: Datum,
        wanted: &str,
        accepts: impl Fn(&braidc_values::Type) -> bool,
    ) -> Result<Rc<Value>> {
        let fetched = match &datum {
            Datum::Remote(variable) if variable.ty.plain().is_none() => datum,
            Datum::Record(_) | Datum::Function(_) => datum,
            _ => self.fetch(datum)?,
        };
        match fetched.converted(fetched.element()) {
            Ok(value) if accepts(value.ty()) => Ok(value),
            _ => fetched.is_not(wanted),
        }
    }

    /// If it is a record.
    pub(crate) fn fields(&mut self, datum: &Datum) -> Result<Option<Fields>> {
        match datum {
            Datum::Record(fields) => Ok(Some(fields.clone())),
            Datum::Remote(record) if let Form::Record(fields) = &record.ty.form => {
                let project = |(label, ty): &(String, Rc<Type>)| {
                    let field = self.connection.make("project", ty, &[&record.name, label])?;
                    Ok((label.clone(), Datum::Remote(field)))
                };
                fields.iter().map(project).collect::<Result<_>>().map(Some)
            }
            _ => Ok(None),
        }
    }

    /// The fields of a record, or the array of each field of an array of records.
    pub(crate) fn columns(&mut self, datum: &Datum) -> Result<Option<Fields>> {
        if let Datum::Remote(array) = datum
            && let Form::Array { rank, element } = &array.ty.form
            && let Form::Record(fields) = &element.form
        {
            let named = self.connection.fields(&array.ty.name)?.into_iter().zip(fields);
            let (labels, types): (Vec<_>, Vec<_>) = named
                .map(|((label, it), (_, row))| (label, Type::array(&it.name, *rank, row)))
                .unzip();
            let columns = self.connection.split("unzip", array, &types)?;
            return Ok(Some(
                labels.into_iter().zip(columns.into_iter().map(Datum::Remote)).collect(),
            ));
        }
        self.fields(datum)
    }
}
