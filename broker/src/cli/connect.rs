//! `aquarium connect`: what to give an MCP client so that it starts Aquarium.

use aquarium_protocols::{Error, Result, answer::Answer};
use serde_json::{Value, json};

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

/// The set-up goes to standard output alone, so that it can be piped to a file.
pub fn print(client: Client, flags: &Flags, format: Format) -> Result<Answer> {
    // By its whole path, since a client that was started from a menu has a shorter PATH.
    let program = paths::own_program()?.display().to_string();
    let args = [vec!["mcp".to_owned()], flags.as_words()].concat();
    let pretty = |value: Value| format!("{value:#}");
    let servers = || pretty(json!({"mcpServers": {"aquarium": {"command": program, "args": args}}}));
    // A JSON string or list is valid TOML and YAML too.
    let (command, list) = (json!(program), json!(args));
    let (file, setup) = match client {
        Client::ClaudeCode => {
            let words = shlex::try_join([&program].into_iter().chain(&args).map(String::as_str));
            (None, format!("claude mcp add --scope user aquarium -- {}", words.map_err(Error::internal)?))
        }
        Client::Cursor => (Some("~/.cursor/mcp.json"), servers()),
        Client::Gemini => (Some("~/.gemini/settings.json"), servers()),
        Client::Vscode => (
            Some(".vscode/mcp.json"),
            pretty(json!({"servers": {"aquarium": {"type": "stdio", "command": program, "args": args}}})),
        ),
        Client::Codex => {
            (Some("~/.codex/config.toml"), format!("[mcp_servers.aquarium]\ncommand = {command}\nargs = {list}"))
        }
        Client::Goose => {
            let entry =
                format!("name: aquarium\ntype: stdio\ncmd: {command}\nargs: {list}\nenabled: true\ntimeout: 300");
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
