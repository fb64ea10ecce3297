//! `aquarium profile`.

use aquarium_protocols::{Result, answer::Answer};
use serde_json::json;

use crate::session::profile::saved::{self, Listed, Saved};

#[derive(clap::Subcommand)]
pub enum Profile {
    /// List them, and say which are in use
    List,
    /// Make a new profile of a copy
    Copy { from: String, to: String },
    /// Remove one. Your own files in its trash go to your trash
    Remove { name: String },
}

impl Profile {
    pub fn run(self) -> Result<Answer> {
        match self {
            Self::List => {
                let profiles = saved::list();
                let line = |it: &Listed| format!("{}  {}{}", it.name, it.home, if it.in_use { "  in use" } else { "" });
                let lines: Vec<String> = profiles.iter().map(line).collect();
                let text = if lines.is_empty() { "there are no profiles".into() } else { lines.join("\n") };
                Ok(Answer::new(json!({"profiles": profiles}), text))
            }
            Self::Copy { from, to } => {
                let home = Saved::to_copy(&from)?.copy_as(&to)?;
                Ok(Answer::new(json!({"name": to, "home": home.to_string_lossy()}), format!("copied {from} to {to}")))
            }
            Self::Remove { name } => {
                let rescued: Vec<String> = saved::remove(&name)?.iter().map(|it| it.display().to_string()).collect();
                let lines: String = rescued.iter().map(|path| format!("\nkept from its trash: {path}")).collect();
                Ok(Answer::new(json!({"name": name, "rescued": rescued}), format!("removed {name}{lines}")))
            }
        }
    }
}
