//! Checks the files that a program takes from other languages.

use std::path::Path;

use braidc_source::guests::{Guests, Offer};
use braidc_source::{Diagnostics, SourceFile, Sources};

use crate::host::Host;

impl Guests for Host<'_> {
    fn offers(
        &mut self,
        path: &Path,
        file: &SourceFile,
        sources: &mut Sources,
    ) -> Result<Vec<Offer>, Diagnostics> {
        if path.extension().is_some_and(|extension| extension == "fut") {
            return braidc_futhark::check(path, file, sources, self, &[])
                .map(braidc_futhark::offers);
        }
        // Its imports are beside it, wherever the program is.
        let home = std::mem::replace(&mut self.home, path.with_file_name(""));
        let checked = braidc_hakaru::check(file, sources, self);
        self.home = home;
        checked.map(braidc_hakaru::Checked::offers)
    }
}
