//! `aquarium record`.

use std::{path::PathBuf, pin::pin};

use aquarium_protocols::{Code, Error, Result, answer::Answer, wire::Request};
use serde_json::json;

use super::{throwaway::Screen, trace::Language};
use crate::{
    base::{
        paths::write_file,
        runtime::{asked_to_end, print_line},
        settings::{Flags, Settings},
    },
    front::{Format, Throwaway},
    trace::format::{Header, Trace, TracedStep, VERSION},
};

/// Work in a viewer, and get a script or a pytest test of what you did
#[derive(clap::Args)]
pub struct Record {
    /// Where to write it [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// [default: pytest for a file that ends in .py, else script]
    #[arg(long, value_enum)]
    format: Option<Language>,
    #[command(flatten)]
    screen: Screen,
    /// The app to open, with its arguments
    #[arg(trailing_var_arg = true)]
    command: Vec<String>,
}

impl Record {
    pub async fn run(self, flags: Flags, format: Format) -> Result<Answer> {
        let session = Throwaway::new("record", Settings { headless: false, ..self.screen.settings(flags)? })?;
        let recorded = self.record_in(&session).await;
        session.end().await;
        let is_python = self.out.as_ref().is_some_and(|path| path.extension().is_some_and(|it| it == "py"));
        let script =
            self.format.unwrap_or(if is_python { Language::Pytest } else { Language::Script }).export(&recorded?);
        if script.steps <= usize::from(!self.command.is_empty()) {
            return Err(Error::new(
                Code::ActionFailed,
                "nothing was done in the viewer, so nothing was written",
                "Record again.",
            ));
        }
        let mut answer =
            Answer::new(json!({"steps": script.steps, "variables": script.variables, "text": script.text}), "");
        let Some(path) = &self.out else {
            if format == Format::Text {
                print_line(script.text.trim_end());
                return Ok(Answer::new((), ""));
            }
            return Ok(answer);
        };
        let path = write_file(path, script.text.as_bytes()).inspect_err(|_| eprintln!("{}", script.text))?;
        answer.set("path", path.to_string_lossy());
        answer.add_line(format!("wrote {} steps to {}", script.steps, path.display()));
        for variable in &script.variables {
            answer.add_line(format!("set {variable} to the password before you run it"));
        }
        Ok(answer)
    }

    async fn record_in(&self, session: &Throwaway) -> Result<Trace> {
        let interrupted = asked_to_end()?;
        let status = session.call("start", self.screen.arguments()?.into()).await?.data;
        if status["viewer"] != true {
            let (message, hint) = ("the viewer could not open on any display", "Run it on your desktop.");
            return Err(Error::new(Code::MissingDependency, message, hint));
        }
        if !self.command.is_empty() {
            session.call("open", json!({"command": self.command})).await?;
        }
        eprintln!("Recording. Press Finish in the viewer, or Ctrl+C here.");
        let mut recorded = pin!(session.front.request(&session.name, &Request::Record));
        let answer = tokio::select! {
            answer = &mut recorded => answer,
            () = interrupted => tokio::join!(recorded, session.front.request(&session.name, &Request::FinishRecording)).0,
        };
        let steps: Vec<TracedStep> = serde_json::from_value(answer?.data).map_err(Error::internal)?;
        let side = |name: &str| status[name].as_u64().unwrap_or_default() as u32;
        let header = Header {
            from: self.screen.from.clone(),
            locale: status["locale"].as_str().map(Into::into),
            dark: status["dark"] == true,
            version: VERSION,
            aquarium: env!("CARGO_PKG_VERSION").into(),
            session: session.name.clone(),
            started: String::new(),
            width: side("width"),
            height: side("height"),
            scale: status["scale"].as_f64().unwrap_or(1.0),
        };
        Ok(Trace { dir: PathBuf::new(), header, stills: Vec::new(), steps, stop: None, damaged_lines: 0 })
    }
}
