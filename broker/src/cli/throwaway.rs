//! The flags that `run` and `replay` share.

use std::path::PathBuf;

use aquarium_protocols::{Level, Result, tools::Invocation};
use serde_json::{Map, Value, json};

use crate::base::settings::{Flags, Settings};

#[derive(clap::Args)]
pub struct Screen {
    /// The screen's size [default: 1280x800]
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<(u32, u32)>,
    /// HiDPI factor [default: 1]
    #[arg(long)]
    scale: Option<f64>,
    /// Open a viewer
    #[arg(long)]
    watch: bool,
    /// Record each step, in a new folder under this one
    #[arg(long, value_name = "DIR")]
    pub trace: Option<PathBuf>,
}

/// Xvfb's depth, as in `1280x800x24`, is let pass.
fn size(text: &str) -> Result<(u32, u32), &'static str> {
    match text.split(['x', 'X', '×']).map(|side| side.trim().parse()).collect::<Vec<_>>()[..] {
        [Ok(width), Ok(height)] | [Ok(width), Ok(height), Ok(24)] => Ok((width, height)),
        _ => Err("write it as in 1280x800"),
    }
}

impl Screen {
    /// For `agent_session_start`.
    pub fn arguments(&self) -> Result<Map<String, Value>> {
        let (width, height) = self.size.unzip();
        Ok(Invocation::parse("start", &json!({"width": width, "height": height, "scale": self.scale}))?.args)
    }

    /// A person wrote what runs here, so the ceiling is L4 unless they have set one.
    pub fn settings(&self, flags: Flags) -> Result<Settings> {
        let settings = Settings { headless: !self.watch, ..Settings::load_or(flags, Level::L4)? };
        settings.tracing_to(self.trace.as_deref())
    }
}
