//! A compiled program that takes commands on a pipe.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use braidc_literate::{Failure, Result, Server};

pub struct Process {
    child: Child,
    answers: BufReader<ChildStdout>,
}

impl Process {
    pub fn start(mut command: Command) -> Result<Process> {
        let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut child = child.map_err(|problem| format!("cannot run the program: {problem}"))?;
        let answers = BufReader::new(child.stdout.take().expect("it is piped"));
        let mut process = Process { child, answers };
        process.answer().map(|_| process)
    }

    fn answer(&mut self) -> Result<Vec<String>> {
        let (mut lines, mut has_failed) = (Vec::new(), false);
        for line in (&mut self.answers).lines() {
            match line? {
                end if end == "%%% OK" && has_failed => return Err(Failure(lines.join("\n"))),
                end if end == "%%% OK" => return Ok(lines),
                mark if mark == "%%% FAILURE" => (lines, has_failed) = (Vec::new(), true),
                heading if heading == "Error:" && lines.is_empty() => {}
                line => lines.push(line),
            }
        }
        lines.push(format!("the program ended ({})", self.child.wait()?));
        Err(Failure(lines.join("\n")))
    }
}

impl Server for Process {
    fn command(&mut self, line: &str) -> Result<Vec<String>> {
        if let Some(input) = &mut self.child.stdin {
            // If it has ended, the missing answer says so.
            _ = input.write_all(format!("{line}\n").as_bytes());
        }
        self.answer()
    }
}

impl Drop for Process {
    /// Waiting closes its input, which ends it.
    fn drop(&mut self) {
        _ = self.child.wait();
    }
}
