//! `aquarium connect`: what to give an MCP client so that it starts Aquarium.

use aquarium_protocols::{Error, Result, answer::Answer};
use serde_json::{Map, Value, json};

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
}

impl Connect {
    pub fn run(self, flags: &Flags, format: Format) -> Result<Answer> {
        print(self.client, flags, format)
    }
}

/// The set-up goes to standard output alone, so that it can be piped to a file.
fn print(client: Client, flags: &Flags, format: Format) -> Result<Answer> {
    // By its whole path, since a client that was started from a menu has a shorter PATH.
    let program = paths::own_program()?.display().to_string();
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
    let servers = || format!("{:#}", json!({"mcpServers": server(json!({"command": program, "args": args}))}));
    let unless_none = |line: String| if env.is_empty() { String::new() } else { line };
    // A JSON string or list is valid TOML and YAML too.
    let (command, list) = (json!(program), json!(args));
    let (file, setup) = match client {
        Client::ClaudeCode => {
            // --env takes any number of words, so another option has to follow it.
            let variables = moved.iter().flat_map(|(name, value)| ["--env".into(), format!("{name}={value}")]);
            let words: Vec<String> = variables
                .chain(["--scope", "user", "aquarium", "--", &program].map(Into::into))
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
            (Some("~/.codex/config.toml"), format!("[mcp_servers.aquarium]\ncommand = {command}\nargs = {list}{env}"))
        }
        Client::Goose => {
            let envs = unless_none(format!("\nenvs: {}", json!(env)));
            let entry =
                format!("name: aquarium\ntype: stdio\ncmd: {command}\nargs: {list}{envs}\nenabled: true\ntimeout: 300");
            (
                Some("~/.config/goose/config.yaml"),
                format!("extensions:\n  aquarium:\n    {}", entry.replace('\n', "\n    ")),
            )
        }
    };
    if format == Format::Text {
        eprintln!("{}", file.map_or("Run this:".into(), |file| format!("Add this to {file}:")));
    }
    Ok(Answer::new(json!({"file": file, "setup": setup}), setup))
}
