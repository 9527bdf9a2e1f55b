//! The binary format: a mark, a version, the rank, the element's name, the shape and the elements.

use std::io::{self, Write};

use braidc_ir::interface::Primitive;

use crate::cursor::{Cursor, Result};
use crate::{Type, Value};

pub(crate) const MARK: u8 = b'b';
const VERSION: u8 = 2;

impl Value {
    pub fn write_binary(&self, out: &mut impl Write) -> io::Result<()> {
        let rank = u8::try_from(self.ty.shape.len()).map_err(io::Error::other)?;
        let mut header = vec![MARK, VERSION, rank];
        write!(header, "{:>4}", self.ty.element.name())?;
        header.extend(self.ty.shape.iter().flat_map(|size| size.to_le_bytes()));
        out.write_all(&header)?;
        out.write_all(&self.bytes)
    }
}

pub(crate) fn read(cursor: &mut Cursor) -> Result<Value> {
    cursor.take_binary(0)?;
    let start = *cursor;
    let header = cursor.take_binary(7)?;
    let (version, rank, name) = (header[1], header[2], header[3..].trim_ascii_start());
    if version != VERSION {
        return Err(start.error(format!("the binary format has version {version}, not {VERSION}")));
    }
    let element = str::from_utf8(name).ok().and_then(Primitive::named);
    let element =
        element.ok_or_else(|| start.error(format!("`{}` is not a type", name.escape_ascii())))?;
    let (sizes, _) = cursor.take_binary(8 * usize::from(rank))?.as_chunks();
    let ty = Type { shape: sizes.iter().copied().map(u64::from_le_bytes).collect(), element };
    let count = ty.byte_count().ok_or_else(|| start.error(format!("`{ty}` is too large")))?;
    Ok(Value { ty, bytes: cursor.take_binary(count)?.to_vec() })
}
