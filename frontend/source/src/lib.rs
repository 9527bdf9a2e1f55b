//! What every front end shares: source files, spans, diagnostics, and calls of each other.

mod diagnostic;
mod files;
pub mod guests;

pub use diagnostic::{Diagnostic, Diagnostics, nearest_name, too_deep};
pub use files::{Disk, Loader, SourceFile, Sources, Span};

/// Deeper programs are refused, which bounds the compiler's stack.
pub const DEEPEST_NESTING: u32 = 10_000;
/// In bytes.
pub const LARGEST_SOURCE: usize = 256 << 20;
