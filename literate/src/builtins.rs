//! The functions that load files.

use braidc_ir::interface::Primitive;
use braidc_values::{Value, parse_values};

use crate::datum::{Datum, numbered};
use crate::{Failure, Result, Session, audio, fail, picture};

/// The last argument of each names the file.
#[derive(Clone, Copy, PartialEq)]
pub enum Builtin {
    LoadImage,
    LoadData,
    LoadBytes,
    LoadAudio,
    Restore,
}

impl Builtin {
    pub(crate) const ALL: [Builtin; 5] = {
        use Builtin::*;
        [LoadImage, LoadData, LoadBytes, LoadAudio, Restore]
    };

    pub(crate) fn name(self) -> &'static str {
        ["loadimg", "loaddata", "loadbytes", "loadaudio", "restore"][self as usize]
    }

    pub(crate) fn apply(self, session: &mut Session, args: Vec<Datum>) -> Result<Datum> {
        let texts = args.into_iter().map(|arg| text(session, arg)).collect::<Result<Vec<_>>>()?;
        let (ty, path) = match (self, &texts[..]) {
            (Builtin::Restore, [ty, path]) => (ty.as_str(), path),
            (Builtin::Restore, _) => return fail("`$restore` takes a type and a file's name"),
            (_, [path]) => ("", path),
            _ => return fail(format!("`${}` takes a file's name", self.name())),
        };
        let (host, connection) = (session.host(), &mut session.connection);
        let contents = host.read(path)?;
        let loaded = match self {
            Builtin::LoadImage => picture::decode(host, &contents).map(Datum::from),
            Builtin::LoadAudio => audio::decode(host, &contents).map(Datum::from),
            Builtin::LoadBytes => Ok(Value::of_bytes(contents).into()),
            Builtin::LoadData => {
                Ok(datum_of(parse_values(&contents).map_err(|it| format!("{path}:{it}"))?))
            }
            Builtin::Restore => {
                let ty = connection.ty(ty)?;
                connection.restore(&contents, &ty).map(Datum::Remote)
            }
        };
        loaded.map_err(|Failure(reason)| Failure(format!("cannot load `{path}`: {reason}")))
    }
}

/// One value is itself, and several are a tuple.
fn datum_of(mut values: Vec<Value>) -> Datum {
    match values.len() {
        1 => values.remove(0).into(),
        _ => Datum::Record(numbered(values.into_iter().map(Datum::from))),
    }
}

fn text(session: &mut Session, datum: Datum) -> Result<String> {
    let bytes = session
        .plain(datum, "a string", |ty| ty.shape.len() == 1 && ty.element == Primitive::U8)?;
    Ok(str::from_utf8(bytes.bytes())?.to_owned())
}
