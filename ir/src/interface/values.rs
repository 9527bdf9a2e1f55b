//! Entry points that read and write typed values: scalars, and regular arrays of them.

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum Primitive {
    Bool,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F16,
    F32,
    F64,
}

impl Primitive {
    pub const ALL: [Primitive; 12] = {
        use Primitive::*;
        [Bool, I8, I16, I32, I64, U8, U16, U32, U64, F16, F32, F64]
    };

    pub fn name(self) -> &'static str {
        ["bool", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f16", "f32", "f64"]
            [self as usize]
    }

    pub fn named(name: &str) -> Option<Primitive> {
        Primitive::ALL.into_iter().find(|primitive| primitive.name() == name)
    }

    /// In memory.
    pub fn bits(self) -> u32 {
        [8, 8, 16, 32, 64, 8, 16, 32, 64, 16, 32, 64][self as usize]
    }

    pub fn is_signed(self) -> bool {
        (Primitive::I8..=Primitive::I64).contains(&self)
    }

    pub fn is_integer(self) -> bool {
        (Primitive::I8..=Primitive::U64).contains(&self)
    }

    pub fn is_float(self) -> bool {
        self >= Primitive::F16
    }
}
