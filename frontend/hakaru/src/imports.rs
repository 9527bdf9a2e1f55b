//! Gathers the leading definitions of imported files, each file once.

use std::rc::Rc;

use braidc_source::{Diagnostic, Diagnostics, Loader, Sources};
use rustc_hash::FxHashSet;

use crate::parser;
use crate::syntax::{Binding, Expr, Form, Name};

/// Gives none unless every file could be read and parsed.
pub fn bindings(
    names: &[Name],
    sources: &mut Sources,
    loader: &mut dyn Loader,
    errors: &mut Diagnostics,
) -> Option<Vec<Binding>> {
    let (seen, bindings) = Default::default();
    let mut imports = Imports { sources, loader, errors, seen, bindings };
    imports.add(names).then_some(imports.bindings)
}

struct Imports<'a> {
    sources: &'a mut Sources,
    loader: &'a mut dyn Loader,
    errors: &'a mut Diagnostics,
    seen: FxHashSet<Rc<str>>,
    bindings: Vec<Binding>,
}

fn is_offered(binding: &Binding) -> bool {
    matches!(*binding.value.form, Form::Offered(_))
}

impl Imports<'_> {
    fn add(&mut self, names: &[Name]) -> bool {
        let failures = names
            .iter()
            .filter(|name| self.seen.insert(name.text.clone()) && self.add_file(name).is_none());
        failures.count() == 0
    }

    fn add_file(&mut self, name: &Name) -> Option<()> {
        let [own, foreign] = ["hk", "fut"].map(|extension| format!("{}.{extension}", name.text));
        let path = self.loader.find(&own).or_else(|| self.loader.find(&foreign)).ok_or_else(|| {
            format!("there is no `{own}` or `{foreign}` beside the program, or in a folder given with -I")
        });
        let read = path.and_then(|path| Ok((self.loader.read(&path, self.sources)?, path)));
        let (file, path) =
            read.map_err(|problem| self.errors.push(Diagnostic::new(name.span, problem))).ok()?;
        let unrelated = self.bindings.len();
        if path.ends_with(foreign) {
            let offers = self.loader.offers(&path, &file, self.sources);
            for offer in offers.map_err(|errors| self.errors.extend(errors)).ok()? {
                let name = Name { text: offer.name.clone(), span: offer.span };
                let value = Expr::new(Form::Offered(offer), name.span);
                self.push(Binding { name, draws: false, is_def: true, value }, unrelated);
            }
            return Some(());
        }
        let module = parser::parse(&file, self.errors)?;
        let complete = self.add(&module.imports);
        let leading = module.bindings.into_iter().take_while(|binding| !binding.draws);
        leading.for_each(|binding| self.push(binding, unrelated));
        complete.then_some(())
    }

    /// Between languages, no definition hides one of the first `unrelated`, which its own file did
    /// not import.
    fn push(&mut self, mut binding: Binding, unrelated: usize) {
        let Name { text, span } = &binding.name;
        let rival = self.bindings[..unrelated].iter().rfind(|other| other.name.text == *text);
        if let Some(rival) = rival.filter(|rival| is_offered(rival) || is_offered(&binding)) {
            binding.value = Expr::new(Form::Clash(text.clone(), [rival.name.span, *span]), *span);
        }
        self.bindings.push(binding);
    }
}
