//! Guides for agents. They are in the program, so that they match its version.

use std::path::PathBuf;

use aquarium_protocols::{Result, answer::Answer, error::json_name};
use clap::ValueEnum;
use serde::Serialize;
use serde_json::json;

use crate::base::{paths, paths::write_file};

#[derive(Clone, Copy, Serialize, ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Skill {
    Desktop,
    Develop,
    Platform,
    Ffi,
}

#[derive(clap::Subcommand)]
pub enum Skills {
    /// List the guides
    List,
    /// Print a guide
    Get { skill: Skill },
    /// Write guides as DIR/aquarium-NAME/SKILL.md
    Install {
        /// [default: all]
        skills: Vec<Skill>,
        /// [default: ~/.claude/skills]
        #[arg(long)]
        dir: Option<PathBuf>,
    },
}

impl Skill {
    fn text(self) -> String {
        let text = match self {
            Self::Desktop => include_str!("../../../assets/skills/desktop.md"),
            Self::Develop => include_str!("../../../assets/skills/develop.md"),
            Self::Platform => include_str!("../../../assets/skills/platform.md"),
            Self::Ffi => include_str!("../../../assets/skills/ffi.md"),
        };
        format!("{text}\nThis guide is for aquarium {}.", env!("CARGO_PKG_VERSION"))
    }

    fn description(self) -> String {
        self.text().lines().find_map(|line| line.strip_prefix("description: ")).unwrap_or_default().into()
    }
}

impl Skills {
    pub fn run(self) -> Result<Answer> {
        let all = Skill::value_variants();
        match self {
            Self::List => {
                let lines: Vec<_> = all.iter().map(|it| format!("{:9} {}", json_name(it), it.description())).collect();
                let skills: Vec<_> =
                    all.iter().map(|it| json!({"name": it, "description": it.description()})).collect();
                Ok(Answer::new(json!({"skills": skills}), lines.join("\n")))
            }
            Self::Get { skill } => Ok(Answer::new(json!({"name": skill, "text": skill.text()}), skill.text())),
            Self::Install { skills, dir } => {
                let dir = dir.unwrap_or_else(|| paths::home().join(".claude/skills"));
                let mut written = Vec::new();
                for skill in if skills.is_empty() { all } else { &skills } {
                    let path = dir.join(format!("aquarium-{}/SKILL.md", json_name(skill)));
                    written.push(write_file(&path, (skill.text() + "\n").as_bytes())?.display().to_string());
                }
                Ok(Answer::new(json!({"paths": written}), format!("wrote {}", written.join("\nwrote "))))
            }
        }
    }
}
