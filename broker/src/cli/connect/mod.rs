//! `aquarium connect`: what to give an MCP client so that it starts Aquarium.

mod lasting;
mod unattended;

use aquarium_protocols::{Error, Result, answer::Answer};
use serde_json::{Map, Value, json};

use self::unattended::Unattended;
use super::Format;
use crate::base::{paths, settings::Flags};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Client {
    #[value(alias = "claude")]
    ClaudeCode,
    Cursor,
    #[value(alias = "vs-code", alias = "code")]
    Vscode,
    Codex,
    #[value(alias = "gemini-cli")]
    Gemini,
    Goose,
}

/// Print the set-up for an MCP client, with the limits that are given here
#[derive(clap::Args)]
pub struct Connect {
    #[arg(ignore_case = true)]
    client: Client,
    /// For codex and gemini: switch off the client's own approval of Aquarium's tools
    #[arg(long)]
    unattended: bool,
}

impl Connect {
    /// The set-up goes to standard output alone, so that it can be piped to a file.
    pub fn run(self, flags: &Flags, format: Format) -> Result<Answer> {
        let unattended = Unattended::of(self.client);
        let advice = unattended.as_ref().map(|it| it.advice(self.unattended));
        if self.unattended && !unattended.as_ref().is_some_and(|it| it.needs_flag) {
            let hint = advice.as_deref().unwrap_or("Allow Aquarium's tools in the client's own settings.");
            return Err(Error::invalid("--unattended is only for codex and gemini", format!("Leave it out. {hint}")));
        }
        // By its whole path, since a client that was started from a menu has a shorter PATH.
        let own = paths::own_program()?;
        let copy = lasting::is_in_a_cache(&own).then(|| lasting::copy_out(&own)).transpose()?;
        let (file, setup) = self.setup(&copy.as_ref().unwrap_or(&own).display().to_string(), flags)?;
        if format == Format::Text {
            if let Some(copy) = &copy {
                eprintln!("This program is in a cache, so it has been copied to {}.", copy.display());
                eprintln!("To upgrade the copy, connect again.\n");
            }
            advice.inspect(|advice| eprintln!("{advice}\n"));
            eprintln!("{}", file.map_or("To set it up, run this:".into(), |file| format!("Add this to {file}:")));
        }
        Ok(Answer::new(json!({"file": file, "setup": setup, "copy": copy, "unattended": unattended}), setup))
    }

    /// The file that it goes in, unless it is a command, and its text.
    fn setup(&self, program: &str, flags: &Flags) -> Result<(Option<&'static str>, String)> {
        let args = [vec!["mcp".to_owned()], flags.as_words()].concat();
        // A client may start it with few variables, and it would then miss the person's config.
        let moved = paths::moved_folders();
        let env: Map<String, Value> = moved.iter().map(|(name, value)| ((*name).into(), json!(value))).collect();
        let server = |mut entry: Value| {
            if !env.is_empty() {
                entry["env"] = env.clone().into();
            }
            json!({"aquarium": entry})
        };
        let servers = || {
            let mut entry = json!({"command": program, "args": args});
            if self.unattended {
                entry["trust"] = true.into();
            }
            format!("{:#}", json!({"mcpServers": server(entry)}))
        };
        let unless_none = |line: String| if env.is_empty() { String::new() } else { line };
        // A JSON string or list is valid TOML and YAML too.
        let (command, list) = (json!(program), json!(args));
        Ok(match self.client {
            Client::ClaudeCode => {
                // --env takes any number of words, so another option has to follow it.
                let variables = moved.iter().flat_map(|(name, value)| ["--env".into(), format!("{name}={value}")]);
                let words: Vec<String> = variables
                    .chain(["--scope", "user", "aquarium", "--", program].map(Into::into))
                    .chain(args.clone())
                    .collect();
                (
                    None,
                    format!(
                        "claude mcp add {}",
                        shlex::try_join(words.iter().map(String::as_str)).map_err(Error::internal)?
                    ),
                )
            }
            Client::Cursor => (Some("~/.cursor/mcp.json"), servers()),
            Client::Gemini => (Some("~/.gemini/settings.json"), servers()),
            Client::Vscode => {
                let entry = json!({"type": "stdio", "command": program, "args": args});
                (Some(".vscode/mcp.json"), format!("{:#}", json!({"servers": server(entry)})))
            }
            Client::Codex => {
                let pairs: Vec<String> = env.iter().map(|(name, value)| format!("{name} = {value}")).collect();
                let env = unless_none(format!("\nenv = {{ {} }}", pairs.join(", ")));
                let approval = if self.unattended { "\ndefault_tools_approval_mode = \"approve\"" } else { "" };
                let entry = format!("command = {command}\nargs = {list}{env}{approval}");
                (Some("~/.codex/config.toml"), format!("[mcp_servers.aquarium]\n{entry}"))
            }
            Client::Goose => {
                let envs = unless_none(format!("\nenvs: {}", json!(env)));
                let entry = format!(
                    "name: aquarium\ntype: stdio\ncmd: {command}\nargs: {list}{envs}\nenabled: true\ntimeout: 300"
                );
                (
                    Some("~/.config/goose/config.yaml"),
                    format!("extensions:\n  aquarium:\n    {}", entry.replace('\n', "\n    ")),
                )
            }
        })
    }
}
