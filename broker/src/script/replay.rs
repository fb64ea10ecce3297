//! Running a script in a session of its own.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Instant,
};

use aquarium_protocols::{Code, Error, Result, answer::Answer, text::printable};
use futures_util::future::{LocalBoxFuture, Shared};
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::{Script, ScriptLine, report};
use crate::{
    base::{paths, picture::save_picture, settings::Settings},
    front::Throwaway,
    trace::format::{Origin, SourceLine, Trace},
};

pub struct Options<'a> {
    pub settings: &'a Settings,
    /// These win over the script's own `start` line.
    pub screen: &'a Map<String, Value>,
    pub timeout_ms: Option<u64>,
    pub keeps_every_trace: bool,
    pub progress: &'a dyn Fn(String),
    /// Resolves once a signal has asked the run to end.
    pub asked_to_end: Shared<LocalBoxFuture<'a, ()>>,
}

#[derive(Serialize)]
pub struct Outcome {
    pub file: String,
    pub ok: bool,
    pub took_ms: u64,
    /// A line for each step that ran.
    pub log: Vec<String>,
    pub failure: Option<Failure>,
    pub trace: Option<PathBuf>,
    pub report: Option<PathBuf>,
}

#[derive(Serialize)]
pub struct Failure {
    /// Absent if no step failed.
    pub line: Option<usize>,
    pub step: Option<String>,
    pub error: Error,
}

impl Outcome {
    fn begun(file: String) -> Self {
        Self { file, ok: false, took_ms: 0, log: Vec::new(), failure: None, trace: None, report: None }
    }

    pub fn refused(file: &Path, error: Error) -> Self {
        Self { failure: Some(Failure { line: None, step: None, error }), ..Self::begun(file.display().to_string()) }
    }
}

async fn run_step(session: &Throwaway, step: &ScriptLine, options: &Options<'_>) -> Result<Answer> {
    let mut args = step.args.clone();
    if let Some(timeout) = options.timeout_ms
        && step.tool.kind.common_arguments().contains(&"timeout_ms")
    {
        args.entry("timeout_ms").or_insert(timeout.into());
    }
    let mut answer = session.call(step.tool.name, args.into()).await?;
    if answer.has_findings() {
        return Err(Error::new(Code::ActionFailed, answer.text, "Mend them, or give fewer checks."));
    }
    step.picture_path.as_deref().map_or(Ok(()), |path| save_picture(&mut answer, Some(path)))?;
    Ok(answer)
}

/// Fails if an app has crashed, thrown or failed since `cursor`.
async fn check_health(session: &Throwaway, mut cursor: Value) -> Result<()> {
    let mut faults = String::new();
    loop {
        let log = session.call("logs", json!({"level": "problems", "cursor": cursor})).await?;
        let lines = log.data["lines"].as_array().into_iter().flatten().filter(|it| it["problem"] != "warning");
        faults.extend(lines.filter_map(|it| it["text"].as_str()).map(|text| format!("\n  | {text}")));
        if log.data["more"] == 0 {
            break;
        }
        cursor = log.data["cursor"].clone();
    }
    let hint = "If that is meant to happen, put the step `logs` after it.";
    let failed = Error::new(Code::ActionFailed, format!("every step passed, but an app went wrong:{faults}"), hint);
    if faults.is_empty() { Ok(()) } else { Err(failed) }
}

async fn run_steps(
    session: &Throwaway,
    script: &Script,
    options: &Options<'_>,
    outcome: &mut Outcome,
) -> Result<(), Failure> {
    let start: Map<_, _> = script.start.clone().into_iter().chain(options.screen.clone()).collect();
    let status =
        session.call("start", start.into()).await.map_err(|error| Failure { line: None, step: None, error })?;
    outcome.trace = status.data["trace"].as_str().map(Into::into);
    let mut cursor = json!(0);
    for step in &script.steps {
        let began = Instant::now();
        let result = tokio::select! {
            result = run_step(session, step, options) => result,
            () = options.asked_to_end.clone() => Err(Error::new(Code::Timeout, "a signal ended the run", "Give the job more time.")),
        };
        let (verdict, took) = (if result.is_ok() { "ok  " } else { "FAIL" }, began.elapsed().as_millis());
        let line = printable(&format!("{verdict} {:>3}  {} ({took} ms)", step.line, step.source));
        (options.progress)(format!("  {line}"));
        outcome.log.push(line);
        let answer =
            result.map_err(|error| Failure { line: Some(step.line), step: Some(step.source.clone()), error })?;
        if step.tool.command == "logs" {
            cursor = answer.data["cursor"].clone();
        }
    }
    check_health(session, cursor).await.map_err(|error| Failure { line: None, step: None, error })
}

fn write_report(dir: &Path, script: &Script, steps_run: usize) -> Result<PathBuf> {
    let name = script.path.display().to_string();
    let line = |it: &ScriptLine| SourceLine {
        tool: it.tool.name.into(),
        place: format!("{name}:{}", it.line),
        // Nothing has seen whether its text was meant for a password field.
        source: match ["type", "set", "key", "clipboard"].contains(&it.tool.command) {
            true => format!("{} …", it.tool.command),
            false => it.source.clone(),
        },
    };
    let (ran, never_ran) = script.steps.split_at(steps_run);
    let steps = ran.iter().map(line).collect();
    let never_ran = never_ran.iter().map(line).collect();
    Origin { name: name.clone(), steps, never_ran, ..Origin::default() }.keep_in(dir)?;
    let path = dir.join("report.html");
    paths::write_whole(&path, report::html(&Trace::open(dir, None)?).as_bytes()).map(|()| path)
}

pub async fn run(script: &Script, options: &Options<'_>) -> Result<Outcome> {
    let (began, file) = (Instant::now(), script.path.display().to_string());
    (options.progress)(printable(&file));
    let session = Throwaway::new("replay", Settings { secrets: script.secrets.clone(), ..options.settings.clone() })?;
    let mut outcome = Outcome::begun(file);
    outcome.failure = run_steps(&session, script, options, &mut outcome).await.err();
    session.end().await;
    (outcome.ok, outcome.took_ms) = (outcome.failure.is_none(), began.elapsed().as_millis() as u64);
    if let Some(dir) = outcome.trace.take_if(|_| outcome.ok && !options.keeps_every_trace) {
        let _ = fs::remove_dir_all(dir);
    }
    outcome.report = outcome.trace.as_deref().and_then(|dir| write_report(dir, script, outcome.log.len()).ok());
    let cause = outcome.failure.iter().map(|failure| failure.error.to_string());
    for text in cause.chain(outcome.report.iter().map(|path| format!("report: {}", path.display()))) {
        for line in printable(&text).lines() {
            (options.progress)(format!("       {line}"));
        }
    }
    Ok(outcome)
}
