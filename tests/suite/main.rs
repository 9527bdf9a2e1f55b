//! Tests of the `braidc` command and of what it builds.

mod cases;
mod diagnostics;
mod distributions;
mod driver;
mod examples;
mod executables;
mod externals;
mod generator;
mod hkc;
mod limits;
mod mcore;
mod meaning;
mod passes;
mod random_programs;
mod support;
