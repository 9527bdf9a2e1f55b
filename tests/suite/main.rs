//! Tests of the `braidc` command and of what it builds.

mod c_bindings;
mod cases;
mod diagnostics;
mod distributions;
mod driver;
mod examples;
mod executables;
mod externals;
mod futhark;
mod generator;
mod hkc;
mod libraries;
mod limits;
mod literate;
mod mcore;
mod meaning;
mod memory;
mod passes;
mod random_programs;
mod server;
mod solvers;
mod spreading;
mod support;
mod values;
