//! The prelude's externals that are operations of the IR.

use braidc_ir::{Arith, Atom, Build, IntWidth, Memory, Object, Prim, Scalar, Type};

use super::Lowering;

pub(super) const WIDTH: IntWidth = IntWidth(63);
const ADD: Prim = Prim::Wrapping(Arith::Add, WIDTH);
const SUB: Prim = Prim::Wrapping(Arith::Sub, WIDTH);
const MUL: Prim = Prim::Wrapping(Arith::Mul, WIDTH);

impl Lowering<'_> {
    pub(super) fn intrinsic(&mut self, name: &str, args: &[Atom]) -> Option<Atom> {
        let (int, float, elements) = (Type::INT, Type::F64, Type::array(Type::Any));
        let field = || args[0].int().expect("the prelude numbers fields with constants") as usize;
        let (prim, args, types): (Prim, &[Atom], &[Type]) = match name {
            "addi" => (ADD, args, &[int]),
            "subi" => (SUB, args, &[int]),
            "muli" => (MUL, args, &[int]),
            "_plus" => (Prim::ADD, args, &[int]),
            "_minus" => (Prim::SUB, args, &[int]),
            "_product" => (Prim::MUL, args, &[int]),
            "_quotient" => (Prim::Div, args, &[int]),
            "eqi" | "eqc" => (Prim::Equal, args, &[int]),
            "lti" => (Prim::Less, args, &[int]),
            "leqi" => (Prim::LessEqual, args, &[int]),
            "gti" => (Prim::Less, &[args[1], args[0]], &[int]),
            "geqi" => (Prim::LessEqual, &[args[1], args[0]], &[int]),
            "_isIndex" => (Prim::InBounds, args, &[int]),
            "int2float" => (Prim::Convert(Scalar::F64), args, &[int]),
            "addf" => (Prim::ADD, args, &[float]),
            "subf" => (Prim::SUB, args, &[float]),
            "mulf" => (Prim::MUL, args, &[float]),
            "divf" => (Prim::Div, args, &[float]),
            "negf" => (Prim::Neg, args, &[float]),
            "eqf" => (Prim::Equal, args, &[float]),
            "ltf" => (Prim::Less, args, &[float]),
            "leqf" => (Prim::LessEqual, args, &[float]),
            "gtf" => (Prim::Less, &[args[1], args[0]], &[float]),
            "geqf" => (Prim::LessEqual, &[args[1], args[0]], &[float]),
            "char2int" | "int2char" => return Some(args[0]),
            "unsafeCoerce" => (Prim::Object(Object::Cast), args, &[Type::Any]),
            "_isImmediate" => (Prim::Object(Object::IsImmediate), args, &[Type::Any]),
            "_tag" => (Prim::Object(Object::Tag { may_be_packed: false }), args, &[Type::Any]),
            "_loadField" => (Prim::Object(Object::Load(field())), &args[1..], &[Type::Any]),
            "_replaceField" => (Prim::Object(Object::Replace(field())), &args[1..], &[Type::Any]),
            "_fieldOf" => (Prim::Object(Object::Nth), args, &[Type::Any, int]),
            "_claim" => (Prim::Object(Object::Claim), args, &[Type::Any]),
            "_isUnique" => (Prim::Object(Object::IsUnique), args, &[Type::Any]),
            "_isShared" => (Prim::Object(Object::IsShared), args, &[Type::Any]),
            "_mayReach" => (Prim::Object(Object::MayReach), args, &[Type::Any]),
            "_stopped" => return Some(self.typed_prim(Prim::Unreachable, &[], Type::Any)),
            "_copy" => (
                Prim::Memory(Memory::Copy),
                args,
                &[elements.clone(), int.clone(), elements, int.clone(), int],
            ),
            "_update" => (Prim::Memory(Memory::Update), args, &[elements, int, Type::Any]),
            "_size" => (Prim::Length, args, &[elements]),
            "_index" => (Prim::Index, args, &[elements, int]),
            "_load" => (Prim::Memory(Memory::Load), args, &[elements, int]),
            "_store" => (Prim::Memory(Memory::Store), args, &[elements, int, Type::Any]),
            "_replace" => (Prim::Memory(Memory::Replace), args, &[elements, int, Type::Any]),
            "_allocate" | "_tabulate" | "_fold" | "_table" => {
                return Some(self.counted(name, args));
            }
            _ => return None,
        };
        let args: Vec<Atom> =
            args.iter().zip(types.iter().cycle()).map(|(&arg, ty)| self.unboxed(arg, ty)).collect();
        Some(self.prims(prim, &args).pop().unwrap_or_else(|| self.record(&[])))
    }

    /// Those that take a count or an index first.
    fn counted(&mut self, name: &str, args: &[Atom]) -> Atom {
        let count = self.unboxed(args[0], &Type::INT);
        match name {
            "_allocate" => {
                self.typed_prim(Prim::Memory(Memory::Allocate), &[count], Type::array(Type::Any))
            }
            "_tabulate" => self.tabulate(count, |this, index| this.apply_boxed(args[1], &[index])),
            "_fold" => {
                let first = self.boxed(args[1]);
                self.fold(count, &[first], |this, index, so_far| {
                    vec![this.apply_boxed(args[2], &[so_far[0], index])]
                })[0]
            }
            _ => self.table.entry(&mut self.builder, count),
        }
    }
}
