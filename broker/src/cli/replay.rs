//! `aquarium replay`.

use std::{
    fs,
    path::{Path, PathBuf},
};

use aquarium_protocols::{Code, Error, Result, answer::Answer, limits::MAX_TIMEOUT_MS, tools::Toolset};
use futures_util::FutureExt;
use serde_json::json;

use super::{output::check_apart, throwaway::Screen};
use crate::{
    base::{paths::write_file, runtime::print_line, settings::Flags},
    front::Format,
    script::{Script, junit, replay},
};

const DEFAULT_TRACES: &str = "aquarium-traces";

/// Run scripts, each in a new session. A failure leaves a trace, by default under ./aquarium-traces
#[derive(clap::Args)]
pub struct Replay {
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Write a JUnit report
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Keep the traces of scripts that pass, too
    #[arg(long)]
    keep_trace: bool,
    /// For steps that give none
    #[arg(long, value_parser = clap::value_parser!(u64).range(..=MAX_TIMEOUT_MS))]
    timeout_ms: Option<u64>,
    #[command(flatten)]
    screen: Screen,
}

impl Replay {
    /// The report of an earlier run must not be left to pass for this one's.
    fn read(&self, path: &Path, toolsets: &[Toolset]) -> Result<Script> {
        Script::read(path, toolsets)
            .or_else(|error| self.report(&[replay::Outcome::refused(path, error.clone())]).and(Err(error)))
    }

    fn report(&self, outcomes: &[replay::Outcome]) -> Result<()> {
        self.junit.iter().try_for_each(|path| write_file(path, junit::xml(outcomes).as_bytes()).map(drop))
    }

    pub async fn run(self, flags: Flags, format: Format) -> Result<Answer> {
        if let Some(path) = &self.junit {
            check_apart(path, &self.files)?;
            let _ = path.is_file().then(|| fs::remove_file(path));
        }
        let (screen, mut settings) = (self.screen.arguments()?, self.screen.settings(flags)?);
        let scripts = self.files.iter().map(|path| self.read(path, &settings.toolsets)).collect::<Result<Vec<_>>>()?;
        if self.screen.trace.is_none() {
            let elsewhere = || settings.clone().tracing_to(Some(&crate::base::paths::state_dir().join("traces")));
            settings = settings.clone().tracing_to(Some(DEFAULT_TRACES.as_ref())).or_else(|_| elsewhere())?;
        }
        let progress = |line: String| if format == Format::Text { print_line(line) } else { eprintln!("{line}") };
        let options = replay::Options {
            settings: &settings,
            screen: &screen,
            timeout_ms: self.timeout_ms,
            keeps_every_trace: self.keep_trace,
            progress: &progress,
            asked_to_end: crate::base::runtime::asked_to_end()?.boxed_local().shared(),
        };
        let mut outcomes = Vec::new();
        for script in scripts.iter().take_while(|_| options.asked_to_end.peek().is_none()) {
            outcomes.push(replay::run(script, &options).await?);
        }
        if let Some(unasked) = settings.trace.as_ref()
            && self.screen.trace.is_none()
        {
            // It goes only if it is empty.
            let _ = fs::remove_dir(unasked);
        }
        self.report(&outcomes)?;
        let failed = outcomes.iter().filter(|outcome| !outcome.ok).count();
        let summary = format!("{} passed, {failed} failed", outcomes.len() - failed);
        if failed > 0 {
            return Err(
                Error::new(Code::ActionFailed, summary, "Open the report to see why.").with("scripts", outcomes)
            );
        }
        Ok(Answer::new(json!({"scripts": outcomes}), summary))
    }
}
