//! Asks every ecosystem's runners for their reports, and reads them after the check.

use std::path::Path;
use std::time::SystemTime;

use super::invocation::Invocation;
use super::report_files::{ReportFiles, read_text};
use super::results::{Reading, Results, junit};
use super::table::ECOSYSTEMS;
use crate::sys::{Env, IoContext, Result, fs};

/// For one run of one command.
pub(crate) struct Reporting {
    dir: tempfile::TempDir,
    began: SystemTime,
}

impl Reporting {
    pub(crate) fn new(env: &Env) -> Result<Self> {
        let dir = tempfile::Builder::new()
            .prefix("omghc-")
            .tempdir_in(env.temp_dir())
            .or_cannot("write in", env.temp_dir())?;
        let clock = dir.path().join("clock");
        fs::write(&clock, "")?;
        let began = clock.metadata().and_then(|file| file.modified()).or_cannot("read", &clock)?;
        Ok(Self { dir, began })
    }

    /// The variables and the command line with which the check `line` reports each test.
    pub(crate) fn ask(&self, env: &Env, line: &str, is_detected: bool) -> Result<(Env, String)> {
        let mut invocation =
            Invocation { env: env.clone(), line: line.to_owned(), temp_dir: self.dir.path(), is_detected };
        for ecosystem in ECOSYSTEMS {
            (ecosystem.ask_for_reports)(&mut invocation)?;
        }
        Ok((invocation.env, invocation.line))
    }

    /// The files that match `junit_globs` take the place of all else, if the run wrote any.
    pub(crate) fn read(
        &self,
        printed: &mut Reading,
        checkout: &Path,
        junit_globs: &[String],
    ) -> Result<Results> {
        let files = ReportFiles { temp_dir: self.dir.path(), checkout, began: self.began };
        let mut named = if junit_globs.is_empty() { Vec::new() } else { files.in_checkout(junit_globs)? };
        named.retain(|file| file.extension().is_some_and(|kind| kind.eq_ignore_ascii_case("xml")));
        if named.is_empty() {
            return printed.finish(&files);
        }
        let mut results = Results::default();
        for file in named {
            junit::read(&read_text(&file)?, &mut results);
        }
        Ok(results)
    }
}
