//! niri's socket: a line of JSON each way.

use std::path::PathBuf;

use aquarium_protocols::{Error, Rect, Result, text::quote};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::UnixStream,
};

use super::{Command, MAX_REPLY_BYTES, Output, Window, Workspace, refused, text};

pub struct Niri(pub PathBuf);

impl Niri {
    async fn ask(&self, request: Value) -> Result<Value> {
        let exchange = async {
            let (mut socket, mut line) = (UnixStream::connect(&self.0).await?, String::new());
            socket.write_all(format!("{request}\n").as_bytes()).await?;
            BufReader::new(socket.take(MAX_REPLY_BYTES as u64)).read_line(&mut line).await?;
            Ok::<_, std::io::Error>(serde_json::from_str::<Result<Value, String>>(&line)?)
        };
        exchange.await.map_err(|cause| refused("niri", cause))?.map_err(|why| refused("niri", why))
    }

    async fn list(&self, what: &str) -> Result<Vec<Value>> {
        Ok(match self.ask(what.into()).await?.get_mut(what).map(Value::take) {
            Some(Value::Array(all)) => all,
            Some(Value::Object(by_name)) => by_name.into_values().collect(),
            _ => return Err(refused("niri", "its answer is of an unknown form")),
        })
    }

    pub async fn workspaces(&self) -> Result<Vec<Workspace>> {
        let describe = |it: &Value| Workspace {
            id: it["id"].as_u64().unwrap_or_default(),
            name: it["name"].as_str().map_or_else(|| it["idx"].to_string(), String::from),
            number: it["idx"].as_u64(),
            output: it["output"].as_str().map(String::from),
            focused: it["is_focused"] == true,
            visible: it["is_active"] == true,
        };
        let mut all: Vec<Workspace> = self.list("Workspaces").await?.iter().map(describe).collect();
        all.sort_by_key(|it| (it.output.clone(), it.number));
        Ok(all)
    }

    pub async fn windows(&self) -> Result<Vec<Window>> {
        let workspaces = self.workspaces().await?;
        let describe = |it: &Value| Window {
            id: it["id"].as_u64().unwrap_or_default(),
            title: text(&it["title"]),
            app_id: text(&it["app_id"]),
            pid: it["pid"].as_u64(),
            workspace_id: it["workspace_id"].as_u64(),
            workspace: workspaces.iter().find(|workspace| it["workspace_id"] == workspace.id).map(|it| it.name.clone()),
            focused: it["is_focused"] == true,
            floating: it["is_floating"] == true,
            bounds: None,
        };
        Ok(self.list("Windows").await?.iter().map(describe).collect())
    }

    pub async fn outputs(&self) -> Result<Vec<Output>> {
        let describe = |it: &Value| Output {
            name: text(&it["name"]),
            make: text(&it["make"]),
            model: text(&it["model"]),
            bounds: Rect::deserialize(&it["logical"]).ok(),
            scale: it["logical"]["scale"].as_f64(),
        };
        Ok(self.list("Outputs").await?.iter().map(describe).collect())
    }

    /// Each output numbers its own workspaces, so a number means the one on the focused output first.
    async fn workspace(&self, wanted: &str) -> Result<Workspace> {
        let all = self.workspaces().await?;
        let here = all.iter().find(|it| it.focused).and_then(|it| it.output.clone());
        let matching = all
            .into_iter()
            .filter(|it| it.name == wanted || it.number.is_some_and(|number| number.to_string() == wanted));
        let absent =
            || Error::invalid(format!("there is no workspace {}", quote(wanted)), "wm_list_workspaces lists them.");
        matching.max_by_key(|it| it.output == here).ok_or_else(absent)
    }

    pub(super) async fn run(&self, command: &Command<'_>) -> Result<()> {
        let action = match *command {
            Command::FocusWindow(id) => json!({"FocusWindow": {"id": id}}),
            Command::Close(id) => json!({"CloseWindow": {"id": id}}),
            Command::FocusWorkspace(name) => match self.workspace(name).await? {
                // With `workspace-auto-back-and-forth`, niri would go to the previous one.
                Workspace { focused: true, .. } => return Ok(()),
                Workspace { id, .. } => json!({"FocusWorkspace": {"reference": {"Id": id}}}),
            },
            Command::Move(id, name) => {
                let reference = json!({"Id": self.workspace(name).await?.id});
                json!({"MoveWindowToWorkspace": {"window_id": id, "reference": reference, "focus": false}})
            }
        };
        self.ask(json!({"Action": action})).await.map(drop)
    }
}
