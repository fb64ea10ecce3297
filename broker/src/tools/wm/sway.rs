//! sway's socket, as sway-ipc(7) describes it.

use std::path::PathBuf;

use aquarium_protocols::{Error, Rect, Result, text::quote_short};
use serde::Deserialize;
use serde_json::Value;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::UnixStream,
};

use super::{Command, MAX_REPLY_BYTES, Output, Window, Workspace, refused, text};

const RUN_COMMAND: u32 = 0;
const GET_WORKSPACES: u32 = 1;
const GET_OUTPUTS: u32 = 3;
const GET_TREE: u32 = 4;
/// sway takes these for more of the command, quoted or not.
const KEYWORDS: [&str; 9] =
    ["next", "prev", "next_on_output", "prev_on_output", "back_and_forth", "current", "number", "output", "gaps"];

pub struct Sway(pub PathBuf);

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn gather(node: &Value, workspace: Option<&Value>, is_floating: bool, windows: &mut Vec<Window>) {
    let workspace = if node["type"] == "workspace" { Some(node) } else { workspace };
    if let (Some(id), Some(pid)) = (node["id"].as_u64(), node["pid"].as_u64()) {
        windows.push(Window {
            id,
            title: text(&node["name"]),
            app_id: text(
                Some(&node["app_id"]).filter(|id| id.is_string()).unwrap_or(&node["window_properties"]["class"]),
            ),
            pid: Some(pid),
            workspace_id: workspace.and_then(|it| it["id"].as_u64()),
            workspace: workspace.map(|it| text(&it["name"])),
            focused: node["focused"] == true,
            floating: is_floating,
            bounds: Rect::deserialize(&node["rect"]).ok(),
        });
    }
    for child in items(&node["nodes"]) {
        gather(child, workspace, is_floating, windows);
    }
    for child in items(&node["floating_nodes"]) {
        gather(child, workspace, true, windows);
    }
}

/// sway's commands have no escaping that can be relied on, so a name that would need it is refused.
fn workspace_words(name: &str) -> Result<String> {
    if !name.is_empty() && name.len() < 10 && name.bytes().all(|byte| byte.is_ascii_digit()) {
        return Ok(format!("number {name}"));
    }
    let is_special = |c: char| c.is_control() || "\"'\\$;,[]{}".contains(c);
    if name.is_empty()
        || name.len() > 200
        || name.starts_with(['-', '_'])
        || name.contains(is_special)
        || KEYWORDS.iter().any(|it| it.eq_ignore_ascii_case(name))
    {
        return Err(Error::invalid(
            format!("{} cannot name a workspace here", quote_short(name, 60)),
            "Give its number, or a plain name.",
        ));
    }
    Ok(format!("\"{name}\""))
}

impl Sway {
    async fn ask(&self, kind: u32, payload: &str) -> Result<Value> {
        let exchange = async {
            let (mut socket, mut head) = (UnixStream::connect(&self.0).await?, [0; 14]);
            socket
                .write_all(
                    &[b"i3-ipc", &(payload.len() as u32).to_ne_bytes()[..], &kind.to_ne_bytes(), payload.as_bytes()]
                        .concat(),
                )
                .await?;
            socket.read_exact(&mut head).await?;
            let mut reply =
                vec![0; (u32::from_ne_bytes([head[6], head[7], head[8], head[9]]) as usize).min(MAX_REPLY_BYTES)];
            socket.read_exact(&mut reply).await?;
            // A title need not be UTF-8.
            Ok::<_, std::io::Error>(serde_json::from_str(&String::from_utf8_lossy(&reply))?)
        };
        exchange.await.map_err(|cause| refused("sway", cause))
    }

    pub async fn windows(&self) -> Result<Vec<Window>> {
        let mut windows = Vec::new();
        gather(&self.ask(GET_TREE, "").await?, None, false, &mut windows);
        Ok(windows)
    }

    pub async fn workspaces(&self) -> Result<Vec<Workspace>> {
        let describe = |it: &Value| Workspace {
            id: it["id"].as_u64().unwrap_or_default(),
            name: text(&it["name"]),
            number: it["num"].as_u64(),
            output: it["output"].as_str().map(String::from),
            focused: it["focused"] == true,
            visible: it["visible"] == true,
        };
        Ok(items(&self.ask(GET_WORKSPACES, "").await?).map(describe).collect())
    }

    pub async fn outputs(&self) -> Result<Vec<Output>> {
        let describe = |it: &Value| Output {
            name: text(&it["name"]),
            make: text(&it["make"]),
            model: text(&it["model"]),
            bounds: if it["active"] == true { Rect::deserialize(&it["rect"]).ok() } else { None },
            scale: it["scale"].as_f64(),
        };
        Ok(items(&self.ask(GET_OUTPUTS, "").await?).map(describe).collect())
    }

    pub(super) async fn run(&self, command: &Command<'_>) -> Result<()> {
        let line = match *command {
            Command::FocusWindow(id) => format!("[con_id={id}] focus"),
            Command::Close(id) => format!("[con_id={id}] kill"),
            Command::FocusWorkspace(name) => format!("workspace --no-auto-back-and-forth {}", workspace_words(name)?),
            Command::Move(id, name) => {
                format!("[con_id={id}] move --no-auto-back-and-forth container to workspace {}", workspace_words(name)?)
            }
        };
        let reply = self.ask(RUN_COMMAND, &line).await?;
        items(&reply)
            .find(|it| it["success"] != true)
            .map_or(Ok(()), |failure| Err(refused("sway", text(&failure["error"]))))
    }
}
