//! Tests of the `braidc` command and of what it builds.

mod generator;
mod random_programs;
mod support;
