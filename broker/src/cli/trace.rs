//! `aquarium trace`.

use std::path::PathBuf;

use aquarium_protocols::{Error, Result, answer::Answer};
use serde_json::json;

use super::output::check_apart;
use crate::{
    base::paths::write_file,
    script::{
        animation,
        export::{self, Export},
        pytest, report, video,
    },
    trace::format::{LOG, Trace},
};

#[derive(clap::Subcommand)]
pub enum Product {
    /// Make one page that shows every step [default: report.html, in the run's folder]
    Report(Files),
    /// Make an animation [default: trace.gif, in the run's folder]
    Gif {
        #[command(flatten)]
        files: Files,
        /// Shrink it to this width
        #[arg(long, default_value_t = 1024, value_parser = clap::value_parser!(u32).range(64..=7680))]
        width: u32,
    },
    /// Make a video, with ffmpeg [default: trace.webm, in the run's folder]
    Video {
        #[command(flatten)]
        files: Files,
        /// Shrink it to this width
        #[arg(long, default_value_t = 2560, value_parser = clap::value_parser!(u32).range(64..=7680))]
        width: u32,
    },
    /// Write a script for `aquarium replay`, or a test [default: script.aq or test_task.py, in the run's folder]
    Export {
        #[command(flatten)]
        files: Files,
        #[arg(long, value_enum, default_value_t = Language::Script)]
        format: Language,
    },
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Language {
    Script,
    Pytest,
}

impl Language {
    pub fn export(self, trace: &Trace) -> Export {
        match self {
            Self::Script => export::script(trace),
            Self::Pytest => pytest::test(trace, export::script(trace)),
        }
    }
}

#[derive(clap::Args)]
pub struct Files {
    /// What --trace was given, or one run's folder within it
    dir: PathBuf,
    /// The run's name [default: the latest]
    run: Option<String>,
    /// Where to write it; - is standard output
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Product {
    pub async fn make(self) -> Result<Answer> {
        let (Self::Report(files) | Self::Gif { files, .. } | Self::Video { files, .. } | Self::Export { files, .. }) =
            &self;
        let trace = Trace::open(&files.dir, files.run.as_deref())?;
        let mut answer = Answer::new(json!({"trace": trace.dir.to_string_lossy(), "steps": trace.steps.len()}), "");
        let (name, bytes) = match self {
            Self::Report(_) => ("report.html", report::html(&trace).into_bytes()),
            Self::Gif { width, .. } => {
                let (bytes, frames) = animation::gif(&trace, width)?;
                answer.set("frames", frames);
                ("trace.gif", bytes)
            }
            Self::Video { width, .. } => {
                let (bytes, frames) = video::webm(&trace, width).await?;
                answer.set("frames", frames);
                ("trace.webm", bytes)
            }
            Self::Export { format, .. } => {
                let name = if matches!(format, Language::Script) { "script.aq" } else { "test_task.py" };
                let script = format.export(&trace);
                if script.steps == 0 {
                    return Err(Error::invalid(
                        format!("{} has no action or wait that succeeded", trace.dir.display()),
                        "Name another run.",
                    ));
                }
                for warning in &script.warnings {
                    answer.add_line(format!("warning: {warning}"));
                }
                answer.set("warnings", script.warnings);
                for name in &script.variables {
                    answer.add_line(format!("to replay it, set {name}"));
                }
                answer.set("steps", script.steps);
                answer.set("variables", script.variables);
                (name, script.text.into_bytes())
            }
        };
        let path = files.out.clone().unwrap_or_else(|| trace.dir.join(name));
        if path.as_os_str() == "-" {
            let written = std::io::Write::write_all(&mut std::io::stdout(), &bytes);
            return written.map(|()| Answer::new((), "")).map_err(|cause| Error::io("write to standard output", cause));
        }
        check_apart(&path, &[path.with_file_name(LOG), trace.dir.join("frames")])?;
        let path = write_file(&path, &bytes)?;
        if trace.stop.is_none() || trace.damaged_lines > 0 {
            answer.add_line("the trace has no end: its session still runs, or it was cut short");
        }
        answer.add_line(format!("wrote {}", path.display()));
        answer.set("path", path.to_string_lossy());
        Ok(answer)
    }
}
