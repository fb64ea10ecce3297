//! The `wm` toolset: the person's windows, workspaces and outputs.

mod niri;
mod sway;

use std::{env, path::PathBuf};

use aquarium_protocols::{
    Code, Delivery, Error, Rect, Result,
    answer::Answer,
    text::{quote, quote_short},
    tools::Call,
};
use serde::Serialize;
use serde_json::json;

use super::{display, program};
use crate::paths;

const MAX_REPLY_BYTES: usize = 16 << 20;

#[derive(Clone, Serialize)]
pub struct Window {
    id: u64,
    title: String,
    app_id: String,
    pid: Option<u64>,
    /// The id of its workspace.
    workspace_id: Option<u64>,
    workspace: Option<String>,
    focused: bool,
    floating: bool,
}

#[derive(Serialize)]
pub struct Workspace {
    id: u64,
    /// Its number, if it has no name.
    name: String,
    number: Option<u64>,
    output: Option<String>,
    focused: bool,
    visible: bool,
}

#[derive(Serialize)]
pub struct Output {
    name: String,
    make: String,
    model: String,
    /// In logical pixels. Absent while it is off.
    bounds: Option<Rect>,
    scale: Option<f64>,
}

enum Command<'a> {
    FocusWindow(u64),
    FocusWorkspace(&'a str),
    Move(u64, &'a str),
    Close(u64),
}

enum Manager {
    Niri(niri::Niri),
    Sway(sway::Sway),
}

fn text(value: &serde_json::Value) -> String {
    value.as_str().unwrap_or_default().into()
}

fn refused(by: &str, why: impl std::fmt::Display) -> Error {
    Error::new(
        Code::ActionFailed,
        format!("{by} did not do that: {why}"),
        "List the windows and workspaces, and try again.",
    )
}

impl Manager {
    /// MCP clients start their servers without the variables.
    fn find() -> Result<Self> {
        let is_live = |socket: &PathBuf| std::os::unix::net::UnixStream::connect(socket).is_ok();
        let named = |variable: &str| env::var_os(variable).map(PathBuf::from).filter(is_live);
        let found = |prefix: &str| {
            display::files_starting_with(&paths::host_runtime_dir(), &[prefix]).into_iter().find(is_live)
        };
        let (niri, sway) = (|socket| Self::Niri(niri::Niri(socket)), |socket| Self::Sway(sway::Sway(socket)));
        let manager = named("NIRI_SOCKET").map(niri).or_else(|| named("SWAYSOCK").map(sway));
        manager.or_else(|| found("niri.").map(niri)).or_else(|| found("sway-ipc.").map(sway)).ok_or_else(|| {
            let desktop = env::var("XDG_CURRENT_DESKTOP").unwrap_or("this desktop".into());
            Error::new(
                Code::ActionNotSupported,
                format!("{desktop} is not supported: neither niri nor sway is running"),
                "Ask the person to do it.",
            )
        })
    }

    async fn windows(&self) -> Result<Vec<Window>> {
        match self {
            Self::Niri(niri) => niri.windows().await,
            Self::Sway(sway) => sway.windows().await,
        }
    }

    async fn workspaces(&self) -> Result<Vec<Workspace>> {
        match self {
            Self::Niri(niri) => niri.workspaces().await,
            Self::Sway(sway) => sway.workspaces().await,
        }
    }

    async fn outputs(&self) -> Result<Vec<Output>> {
        match self {
            Self::Niri(niri) => niri.outputs().await,
            Self::Sway(sway) => sway.outputs().await,
        }
    }

    async fn window(&self, id: u64) -> Result<Window> {
        let absent = || {
            Error::new(Code::WindowNotFound, format!("the person has no window {id}"), "wm_list_windows lists them.")
        };
        self.windows().await?.into_iter().find(|window| window.id == id).ok_or_else(absent)
    }

    /// Both accept what they then leave undone, so the result is read back.
    async fn run(&self, command: Command<'_>) -> Result<Answer> {
        if let Command::FocusWindow(id) | Command::Move(id, _) | Command::Close(id) = command {
            self.window(id).await?;
        }
        match self {
            Self::Niri(niri) => niri.run(&command).await?,
            Self::Sway(sway) => sway.run(&command).await?,
        }
        let workspaces = self.workspaces().await?;
        let is_named =
            |it: &&Workspace, name: &str| it.name == name || it.number.is_some_and(|number| number.to_string() == name);
        let (is_verified, text) = match command {
            Command::FocusWindow(id) => (self.window(id).await?.focused, format!("focused window {id}")),
            Command::FocusWorkspace(name) => {
                (workspaces.iter().any(|it| it.focused && is_named(&it, name)), format!("switched to {}", quote(name)))
            }
            Command::Move(id, name) => {
                let now = self.window(id).await?.workspace_id;
                (
                    workspaces.iter().any(|it| Some(it.id) == now && is_named(&it, name)),
                    format!("moved window {id} to {}", quote(name)),
                )
            }
            Command::Close(id) => (self.window(id).await.is_err(), format!("asked window {id} to close")),
        };
        let (delivery, doubt) = if is_verified {
            (Delivery::DeliveredVerified, "")
        } else {
            (Delivery::DeliveredUnverified, "; that does not show yet")
        };
        Ok(Answer::new(json!({"delivery": delivery}), text + doubt))
    }
}

fn listing<T: Serialize>(key: &str, all: Vec<T>, line: impl Fn(&T) -> String) -> Answer {
    let text = if all.is_empty() {
        format!("there are no {key}")
    } else {
        all.iter().map(line).collect::<Vec<_>>().join("\n")
    };
    Answer::new(json!({key: all}), text)
}

/// For the question that the person is asked.
pub async fn title_of(id: u64) -> Result<String> {
    Ok(Manager::find()?.window(id).await?.title)
}

pub async fn run(call: &Call) -> Result<Answer> {
    let (manager, focus) = (Manager::find()?, |is_focused: bool| if is_focused { " [focused]" } else { "" });
    match call {
        Call::WmListWindows(_) => Ok(listing("windows", manager.windows().await?, |it| {
            let workspace = quote(it.workspace.as_deref().unwrap_or_default());
            format!(
                "{} {} app={} workspace={workspace}{}",
                it.id,
                quote_short(&it.title, 80),
                quote_short(&it.app_id, 60),
                focus(it.focused)
            )
        })),
        Call::WmListWorkspaces(_) => Ok(listing("workspaces", manager.workspaces().await?, |it| {
            format!("{} on {}{}", quote(&it.name), it.output.as_deref().unwrap_or("no output"), focus(it.focused))
        })),
        Call::WmListOutputs(_) => Ok(listing("outputs", manager.outputs().await?, |it| {
            format!(
                "{} {} {}",
                it.name,
                quote(&format!("{} {}", it.make, it.model)),
                it.bounds.map_or("off".into(), |it| it.to_string())
            )
        })),
        Call::WmFocusWindow(args) => manager.run(Command::FocusWindow(args.id)).await,
        Call::WmFocusWorkspace(args) => manager.run(Command::FocusWorkspace(args.workspace.trim())).await,
        Call::WmMoveWindow(args) => manager.run(Command::Move(args.id, args.workspace.trim())).await,
        Call::WmCloseWindow(args) => manager.run(Command::Close(args.id)).await,
        Call::WmOpenApp(args) => {
            let absent = || {
                Error::new(
                    Code::AppNotFound,
                    format!("{} is not installed", quote_short(&args.command[0], 80)),
                    "Give each word apart.",
                )
            };
            // Not through sway, which would hand it to a shell.
            let mut command = program::at(&paths::find_installed(&args.command[0]).ok_or_else(absent)?);
            command.args(&args.command[1..]).current_dir(paths::home());
            let pid = program::launch(command).await?;
            Ok(Answer::new(json!({"pid": pid}), format!("started {} on the person's desktop", quote(&args.command[0]))))
        }
        _ => Err(Error::internal("that is not a tool for windows")),
    }
}
