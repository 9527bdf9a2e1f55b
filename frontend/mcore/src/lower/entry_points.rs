//! Entry points. The first call computes the program's top-level values, which the later ones share.

use braidc_ir::interface::{self, ValueEntry};
use braidc_ir::{Atom, Block, Build, FunctionId, Prim, Type};
use itertools::Itertools;

use super::Lowering;
use crate::outside::EntryPoint;
use crate::program::Program;

impl<'a> Lowering<'a> {
    pub fn entry_points(&mut self, program: &'a Program) -> Vec<ValueEntry> {
        let (typing, mut described) = (self.typing, Vec::new());
        let start = self.main(program, |this, _| {
            described = typing.entry_points.iter().map(|it| this.entry_point(it)).collect();
            vec![]
        });
        let globals = self.builder.globals.iter().filter(|(_, info)| info.ty == Type::Any);
        let objects = globals.map(|(global, _)| global).collect_vec();
        // Counts of references are not atomic, so calls that share objects must take turns.
        let takes_turns =
            !objects.is_empty() || self.builder.foreigns.values().any(|it| !it.is_thread_safe);
        let start = self.block(&[], |this, _| {
            this.splice(start, &[]);
            for global in objects {
                let value = this.prim(Prim::Global(global), &[]);
                this.prelude("_keep", &[value]);
            }
            this.prelude("_started", &[Atom::Int(0)]);
            vec![]
        });
        let start = self.builder.add_function("start", start);
        for inner in std::mem::take(&mut self.builder.entries) {
            let body = self.guarded(inner, start, takes_turns);
            let name = self.builder.functions[inner].name.clone();
            let outer = self.builder.add_function(&name, body);
            self.builder.entries.push(outer);
            self.builder.threaded.extend([start, inner]);
        }
        self.lower_pending();
        described
    }

    fn entry_point(&mut self, entry: &EntryPoint) -> ValueEntry {
        let (span, names) = (entry.name.span, self.names);
        let params = entry.params.iter().map(|it| it.value_type(names)).collect();
        let title = (entry.name.text.as_str(), &self.sources.position(span));
        interface::plain_entry(self, title, params, entry.result.value_type(names), |this, args| {
            let args = entry.params.iter().zip(args).map(|(ty, &arg)| this.own(ty, arg, span));
            let (args, function) = (args.collect_vec(), this.value_of(entry.var));
            let result = this.call(function, &args, span);
            this.plain(&entry.result, result)
        })
    }

    /// `inner` is never inlined, so it has let go of all its objects when the call ends.
    fn guarded(&mut self, inner: FunctionId, start: FunctionId, takes_turns: bool) -> Block {
        let params = self.builder.functions[inner].signature.params.clone();
        self.block(&params, |this, args| {
            let is_first = this.prelude("_begin", &[Atom::Bool(takes_turns)]);
            let is_first = this.unboxed(is_first, &Type::BOOL);
            this.when(is_first, |this| this.prims(Prim::Call(start), &[]));
            let results = this.prims(Prim::Call(inner), args);
            this.prelude("_end", &[Atom::Int(0)]);
            results
        })
    }
}
