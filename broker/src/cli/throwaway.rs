//! The flags that `run` and `replay` share.

use std::path::PathBuf;

use aquarium_protocols::{Error, Level, Result, tools::Invocation};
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
    /// Start with a copy of this profile, which stays as it is
    #[arg(long, value_name = "PROFILE")]
    pub from: Option<String>,
    /// The apps' language, such as de_DE
    #[arg(long)]
    locale: Option<String>,
    /// Ask apps for their dark theme
    #[arg(long)]
    dark: bool,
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
    /// From arguments for Xvfb, as in `-screen 0 1280x800x24 -ac`.
    pub fn take_size_from(&mut self, arguments: &str) -> Result<()> {
        let mut words = arguments.split_whitespace().skip_while(|word| *word != "-screen").peekable();
        if words.peek().is_some() {
            let unreadable = |_| {
                Error::invalid(
                    format!("no screen size can be read from {arguments:?}"),
                    "Write it as in -screen 0 1280x800x24.",
                )
            };
            self.size = Some(size(words.nth(2).unwrap_or_default()).map_err(unreadable)?);
        }
        Ok(())
    }

    /// For `agent_session_start`.
    pub fn arguments(&self) -> Result<Map<String, Value>> {
        let (width, height) = self.size.unzip();
        let (scale, locale, dark) = (self.scale, &self.locale, self.dark.then_some(true));
        let all = json!({
            "width": width, "height": height, "scale": scale, "from": self.from, "locale": locale, "dark": dark
        });
        Ok(Invocation::parse("start", &all)?.args)
    }

    /// A person wrote what runs here, so the ceiling is L4 unless they have set one.
    pub fn settings(&self, flags: Flags) -> Result<Settings> {
        let settings = Settings { headless: !self.watch, ..Settings::load_or(flags, Level::L4)? };
        settings.tracing_to(self.trace.as_deref())
    }
}
