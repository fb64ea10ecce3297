//! What a trace holds, and reading it back. `docs/traces.md` describes the format.

use std::{
    fs,
    path::{Path, PathBuf},
};

use aquarium_protocols::{Code, Error, Point, Rect, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub const VERSION: u64 = 1;
pub const LOG: &str = "trace.jsonl";

pub type Arguments = Map<String, Value>;

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Record {
    Trace(Header),
    /// Written before the step runs, so that a crash leaves word of it.
    Begin(TracedStep),
    End(TracedStep),
    /// The screen, while no tool has been called yet.
    Screen(Still),
    /// The session has stopped.
    Stop(Still),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Header {
    pub version: u64,
    pub aquarium: String,
    pub session: String,
    pub started: String,
    pub width: u32,
    pub height: u32,
    pub scale: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub locale: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub dark: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct TracedStep {
    pub step: u32,
    pub tool: String,
    pub args: Arguments,
    pub intent: Option<String>,
    pub withheld: Option<Withheld>,
    /// The arguments that mean the same in another session. Absent for a step that only looked.
    #[serde(rename = "lasting_args")]
    pub portable_args: Option<Arguments>,
    pub at_ms: u64,
    /// Absent if it never ended.
    pub took_ms: Option<u64>,
    pub error: Option<Code>,
    pub answer: String,
    pub before: Option<u32>,
    pub aim: Option<Aim>,
    pub after: Option<u32>,
    pub tree: Option<String>,
    pub output: Vec<Output>,
}

/// An argument that is not recorded.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Withheld {
    pub argument: String,
    /// The same number for the same text. Absent if it is only not known to be harmless.
    pub secret: Option<usize>,
}

/// The screen just as the pointer went to its place.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Aim {
    pub frame: u32,
    pub point: Point,
    pub bounds: Option<Rect>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Output {
    pub app: String,
    pub pid: u32,
    pub text: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Still {
    pub at_ms: u64,
    pub frame: Option<u32>,
    pub output: Vec<Output>,
}

/// What ran a session. Whoever ran it puts this beside the trace afterwards.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Origin {
    pub version: u64,
    /// Of the script or the test.
    pub name: String,
    /// In the order in which they were called.
    pub steps: Vec<SourceLine>,
    pub never_ran: Vec<SourceLine>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SourceLine {
    pub tool: String,
    /// `FILE:LINE`
    pub place: String,
    pub source: String,
}

impl Origin {
    const FILE: &str = "origin.json";

    pub fn keep_in(self, dir: &Path) -> Result<()> {
        let json = serde_json::to_vec(&Self { version: VERSION, ..self }).map_err(Error::internal)?;
        crate::base::paths::write_whole(&dir.join(Self::FILE), &json).map(drop)
    }

    pub fn kept_in(dir: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(dir.join(Self::FILE)).ok()?).ok().filter(|it: &Self| it.version == VERSION)
    }
}

impl TracedStep {
    pub fn succeeded(&self) -> bool {
        self.took_ms.is_some() && self.error.is_none()
    }
}

pub fn frame_path(dir: &Path, number: u32) -> PathBuf {
    dir.join(format!("frames/{number}.png"))
}

pub struct Trace {
    pub dir: PathBuf,
    pub header: Header,
    pub stills: Vec<Still>,
    /// In the order in which they ended, which for actions is the order in which they ran.
    pub steps: Vec<TracedStep>,
    /// Absent if the session still runs, or crashed.
    pub stop: Option<Still>,
    pub damaged_lines: usize,
}

/// `path` is a run's folder, or the folder of runs, whose latest is taken unless `run` names one.
fn find_run(path: &Path, run: Option<&str>) -> Result<PathBuf> {
    let path = if path.ends_with(LOG) { path.parent().unwrap_or(path) } else { path };
    if run.is_none() && path.join(LOG).is_file() {
        return Ok(path.into());
    }
    let entries = fs::read_dir(path).map_err(|cause| Error::io(format_args!("read {}", path.display()), cause))?;
    let is_run = |name: &String| path.join(name).join(LOG).is_file();
    let mut runs: Vec<String> = entries.flatten().flat_map(|it| it.file_name().into_string()).filter(is_run).collect();
    runs.sort();
    let chosen = runs.iter().rfind(|name| run.is_none_or(|run| *name == run.trim_end_matches('/')));
    chosen.map(|name| path.join(name)).ok_or_else(|| match run {
        Some(run) if !runs.is_empty() => {
            Error::invalid(format!("{} has no run {run}", path.display()), format!("It has: {}.", runs.join(", ")))
        }
        _ => Error::invalid(format!("{} holds no trace", path.display()), "Give the folder that --trace was given."),
    })
}

fn read_header(line: &[u8], path: &Path) -> Result<Header> {
    let first: Value = serde_json::from_slice(line).unwrap_or_default();
    if let Some(version) = first["version"].as_u64().filter(|version| *version != VERSION) {
        let message = format!("{} is version {version}, and this aquarium reads version {VERSION}", path.display());
        return Err(Error::new(Code::ActionNotSupported, message, "Upgrade aquarium."));
    }
    serde_json::from_value(first)
        .map_err(|_| Error::invalid(format!("{} does not start as a trace does", path.display()), "Name another run."))
}

impl Trace {
    pub fn open(path: &Path, run: Option<&str>) -> Result<Self> {
        let dir = find_run(path, run)?;
        let log = dir.join(LOG);
        let bytes = fs::read(&log).map_err(|cause| Error::io(format_args!("read {}", log.display()), cause))?;
        let mut lines = bytes.split(|byte| *byte == b'\n').filter(|line| !line.trim_ascii().is_empty());
        let header = read_header(lines.next().unwrap_or_default(), &log)?;
        let mut trace = Self { dir, header, stills: Vec::new(), steps: Vec::new(), stop: None, damaged_lines: 0 };
        for line in lines {
            match serde_json::from_slice(line) {
                Ok(Record::Begin(step)) => trace.steps.push(step),
                Ok(Record::End(step)) => {
                    if let Some(begun) = trace.steps.iter().rposition(|begun| begun.step == step.step) {
                        trace.steps.remove(begun);
                    }
                    trace.steps.push(step);
                }
                Ok(Record::Screen(still)) => trace.stills.push(still),
                Ok(Record::Stop(still)) => trace.stop = Some(still),
                Ok(Record::Trace(_)) | Err(_) => trace.damaged_lines += 1,
            }
        }
        Ok(trace)
    }

    /// `None` if a crash cut it off.
    pub fn frame(&self, number: u32) -> Option<Vec<u8>> {
        fs::read(frame_path(&self.dir, number)).ok()
    }
}
