//! The Futhark front end: text in, core IR out.

pub mod typed;
