//! What must be installed for a binding to work.

use std::fmt;

use itertools::Itertools;

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Package {
    /// As findlib knows it.
    Ocaml(String),
    C(CLibrary),
}

#[derive(Clone, PartialEq, Eq, Hash, Debug, Default)]
pub struct CLibrary {
    /// As `#include` takes it.
    pub header: Option<String>,
    /// As the linker's `-l` takes them.
    pub libraries: Vec<String>,
    pub debian_package: Option<String>,
}

impl Package {
    pub fn ocaml_name(&self) -> Option<&String> {
        if let Package::Ocaml(name) = self { Some(name) } else { None }
    }
}

impl CLibrary {
    /// Whether every C compiler has it, so that nothing need be tried.
    pub fn is_standard(&self) -> bool {
        const HEADERS: [&str; 6] =
            ["<ctype.h>", "<math.h>", "<stdio.h>", "<stdlib.h>", "<string.h>", "<time.h>"];
        self.header.as_deref().is_none_or(|header| HEADERS.contains(&header))
            && self.libraries.iter().all(|it| it == "m")
    }
}

impl fmt::Display for Package {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Package::Ocaml(name) => write!(out, "the OCaml package `{name}`"),
            Package::C(CLibrary { debian_package: Some(package), libraries, .. })
                if !libraries.is_empty() =>
            {
                write!(out, "the C library `{}` (on Debian, install {package})", libraries[0])
            }
            Package::C(CLibrary { header, libraries, debian_package }) => {
                let header = header.iter().map(|header| format!("the C header `{header}`"));
                let libraries = libraries.iter().map(|name| format!("the C library `{name}`"));
                write!(out, "{}", header.chain(libraries).format(" and "))?;
                debian_package
                    .iter()
                    .try_for_each(|package| write!(out, " (on Debian, install {package})"))
            }
        }
    }
}
