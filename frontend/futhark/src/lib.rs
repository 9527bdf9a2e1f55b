//! The Futhark front end: text in, core IR out.

mod lower;
pub mod typed;
pub use lower::lower;
