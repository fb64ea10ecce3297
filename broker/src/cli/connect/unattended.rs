//! What a client needs when nobody is there to approve its calls, and what that gives up.

use serde::Serialize;

use super::Client;

#[derive(Serialize)]
pub struct Unattended {
    /// Whether the approval is a part of the set-up, which `--unattended` adds.
    pub needs_flag: bool,
    command: &'static str,
    gives_up: &'static str,
}

impl Unattended {
    /// Only for the clients that the tests drive.
    pub fn of(client: Client) -> Option<Self> {
        let (needs_flag, command, gives_up) = match client {
            Client::ClaudeCode => (
                false,
                "claude -p PROMPT --allowedTools mcp__aquarium",
                "In that run, Claude Code asks before none of Aquarium's tools.",
            ),
            Client::Codex => (
                true,
                "codex exec PROMPT",
                "Codex then asks before none of Aquarium's tools, even when you are there. Its sandbox does not hold \
                the apps.",
            ),
            Client::Gemini => (
                true,
                "gemini --skip-trust -p PROMPT",
                "Gemini CLI then asks before none of Aquarium's tools, even when you are there. --skip-trust also \
                trusts the working folder's own settings; leave it out in a folder that you have trusted.",
            ),
            Client::Cursor | Client::Vscode | Client::Goose => return None,
        };
        Some(Self { needs_flag, command, gives_up })
    }

    pub fn advice(&self, has_flag: bool) -> String {
        let first = if self.needs_flag && !has_flag { "connect with --unattended, and " } else { "" };
        format!(
            "With nobody to approve its calls, the client refuses them. To let it act, {first}run:\n  {}\n{}\n\
            The agent can then run any program as you, unless you connect with --sandbox or --allow-app.\n\
            Aquarium still asks before an action that commits, such as Delete, and refuses it if nobody answers.",
            self.command, self.gives_up
        )
    }
}
