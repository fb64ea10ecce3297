//! The `wm` toolset: the person's windows, workspaces and outputs.

mod niri;
mod sway;

use std::{env, path::PathBuf};

use aquarium_protocols::{
    Code, Error, Point, Rect, Result,
    text::{quote, quote_short},
    tools::wm::{
        CloseWindow, Empty, FocusWindow, FocusWorkspace, ListOutputs, ListWindows, ListWorkspaces, MoveWindow, OpenApp,
        Output, Outputs, Started, Window, Windows, Workspace, Workspaces,
    },
};

use super::{Done, HostContext, context::lines_or};
use crate::{
    base::paths,
    host::{display, program, x11::Shown},
};

const MAX_REPLY_BYTES: usize = 16 << 20;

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
    async fn run(&self, command: Command<'_>) -> Result<Done<Empty>> {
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
            Command::Close(id) => {
                (self.windows().await?.iter().all(|window| window.id != id), format!("asked window {id} to close"))
            }
        };
        Ok(if is_verified {
            Done::new(Empty {}, text).read_back_on_host()
        } else {
            Done::new(Empty {}, text + "; that does not show yet")
        })
    }
}

/// For the question that the person is asked.
pub async fn title_of(id: u64) -> Result<String> {
    Ok(Manager::find()?.window(id).await?.title)
}

/// The corner of the outputs, and the windows on the workspaces that show. `None` if neither niri nor sway runs.
pub async fn screen() -> Result<Option<(Point, Vec<Shown>)>> {
    let Ok(manager) = Manager::find() else { return Ok(None) };
    let (outputs, workspaces, mut windows) =
        tokio::try_join!(manager.outputs(), manager.workspaces(), manager.windows())?;
    let all = outputs.iter().filter_map(|output| output.bounds).reduce(Rect::union).unwrap_or_default();
    windows.retain(|window| workspaces.iter().any(|it| it.visible && Some(it.id) == window.workspace_id));
    let shown =
        |it: Window| Shown { pid: it.pid.map(|pid| pid as u32), app_id: it.app_id, title: it.title, bounds: it.bounds };
    Ok(Some((all.origin(), windows.into_iter().map(shown).collect())))
}

fn focus_mark(is_focused: bool) -> &'static str {
    if is_focused { " [focused]" } else { "" }
}

pub async fn list_windows(_: &HostContext<'_>, _: &ListWindows) -> Result<Done<Windows>> {
    let windows = Manager::find()?.windows().await?;
    let line = |window: &Window| {
        let (title, app) = (quote_short(&window.title, 80), quote_short(&window.app_id, 60));
        let workspace = quote(window.workspace.as_deref().unwrap_or_default());
        format!("{} {title} app={app} workspace={workspace}{}", window.id, focus_mark(window.focused))
    };
    let text = lines_or(&windows, line, "there are no windows");
    Ok(Done::new(Windows { windows }, text))
}

pub async fn list_workspaces(_: &HostContext<'_>, _: &ListWorkspaces) -> Result<Done<Workspaces>> {
    let workspaces = Manager::find()?.workspaces().await?;
    let line = |it: &Workspace| {
        format!("{} on {}{}", quote(&it.name), it.output.as_deref().unwrap_or("no output"), focus_mark(it.focused))
    };
    let text = lines_or(&workspaces, line, "there are no workspaces");
    Ok(Done::new(Workspaces { workspaces }, text))
}

pub async fn list_outputs(_: &HostContext<'_>, _: &ListOutputs) -> Result<Done<Outputs>> {
    let outputs = Manager::find()?.outputs().await?;
    let line = |output: &Output| {
        let bounds = output.bounds.map_or("off".into(), |bounds| bounds.to_string());
        format!("{} {} {bounds}", output.name, quote(&format!("{} {}", output.make, output.model)))
    };
    let text = lines_or(&outputs, line, "there are no outputs");
    Ok(Done::new(Outputs { outputs }, text))
}

pub async fn focus_window(_: &HostContext<'_>, args: &FocusWindow) -> Result<Done<Empty>> {
    Manager::find()?.run(Command::FocusWindow(args.id)).await
}

pub async fn focus_workspace(_: &HostContext<'_>, args: &FocusWorkspace) -> Result<Done<Empty>> {
    Manager::find()?.run(Command::FocusWorkspace(args.workspace.trim())).await
}

pub async fn move_window(_: &HostContext<'_>, args: &MoveWindow) -> Result<Done<Empty>> {
    Manager::find()?.run(Command::Move(args.id, args.workspace.trim())).await
}

pub async fn close_window(_: &HostContext<'_>, args: &CloseWindow) -> Result<Done<Empty>> {
    Manager::find()?.run(Command::Close(args.id)).await
}

pub async fn open_app(_: &HostContext<'_>, args: &OpenApp) -> Result<Done<Started>> {
    Manager::find()?;
    let name = &args.command[0];
    let absent = || {
        Error::new(Code::AppNotFound, format!("{} is not installed", quote_short(name, 80)), "Give each word apart.")
    };
    // Not through sway, which would hand it to a shell.
    let mut command = program::at(&paths::find_installed(name).ok_or_else(absent)?);
    command.args(&args.command[1..]).current_dir(paths::home());
    let pid = program::launch(command).await?;
    Ok(Done::new(Started { pid }, format!("started {} on the person's desktop", quote(name))))
}
