//! The table of tools.

use super::{
    Arguments, Kind, Tool, Toolset, app, browser, computer, cred, desktop, element, files, flow, input, schema, screen,
    session, system, wm,
};
use crate::{Level, Result};

macro_rules! catalog {
    ($($set:ident { $($variant:ident($args:ty): $name:literal, $command:literal, $kind:ident, $low:ident..=$high:ident, $positional:expr, $returns:literal;)* })*) => {
        /// A tool's own arguments.
        #[derive(Clone, Debug)]
        pub enum Call { $($($variant($args),)*)* }

        impl Call {
            pub(super) fn check(&self) -> Result<()> {
                match self { $($(Self::$variant(args) => args.check(),)*)* }
            }

            pub(super) fn level(&self) -> Option<Level> {
                match self { $($(Self::$variant(args) => args.level(),)*)* }
            }
        }

        pub static TOOLS: &[Tool] = &[$($(Tool {
            name: $name,
            command: $command,
            set: Toolset::$set,
            kind: Kind::$kind,
            levels: (Level::$low, Level::$high),
            positional: &$positional,
            returns: $returns,
            raw_schema: schema::raw::<$args>,
            read: |args| serde::Deserialize::deserialize(args).map(Call::$variant),
        },)*)*];
    };
}

catalog! {
    Default {
        Start(session::Start): "agent_session_start", "start", Plain, L0..=L0, ["session"], "as `agent_session_status`";
        Stop(session::Stop): "agent_session_stop", "stop", Plain, L0..=L2, ["session"], "`session`, `running`";
        Status(session::Status): "agent_session_status", "status", Plain, L0..=L0, ["session"],
            "`running`, `session`, `pid`, `width`, `height`, `scale`, `viewer`, `mode`, `ceiling`, `host_ceiling`, `gated_above`, `sandboxed`, `profile`, `home`, `env`, `trace`, `sessions`";
        OpenApp(app::Open): "agent_open_app", "open", Acts, L2..=L2, ["command"], "`pid`, `window`";
        ListApps(app::List): "agent_list_apps", "apps", Reads, L0..=L0, [],
            "`apps`: `pid`, `command`, `running`, `exit_status`, `signal`, `output`, `has_tree`, `windows`; or, if `installed`: `id`, `name`, `command`";
        CloseApp(app::Close): "agent_close_app", "close", Acts, L2..=L2, ["app"], "`pid`, `closed`";
        ListWindows(screen::ListWindows): "agent_list_windows", "windows", Reads, L0..=L0, [], "`windows`, topmost first";
        Window(screen::Window): "agent_window", "window", Acts, L1..=L2, ["window", "action"], "`window`";
        Screenshot(screen::Screenshot): "agent_screenshot", "screenshot", Reads, L0..=L0, [],
            "the picture, and `image`, `width`, `height`, `origin`, `image_scale`, `path`, `marks`";
        Snapshot(element::Snapshot): "agent_snapshot", "snapshot", Reads, L0..=L0, ["window"], "`tree`, `complete`, `cursor`, `out_of_view`, `diff`";
        Find(element::Find): "agent_find", "find", Reads, L0..=L0, ["name"], "`elements`, `complete`";
        Read(element::Read): "agent_read", "read", Reads, L0..=L0, ["target"], "`text`, `element`, `complete`";
        Wait(flow::Wait): "agent_wait", "wait", Reads, L0..=L0, ["target"], "`waited_ms`, and the `element` or `window`";
        Click(input::Click): "agent_click", "click", Acts, L2..=L2, ["target"], "`point`, `element`";
        Hover(input::Hover): "agent_hover", "hover", Acts, L1..=L1, ["target"], "`point`, `element`";
        Scroll(input::Scroll): "agent_scroll", "scroll", Acts, L1..=L1, ["direction", "target"], "`point`, `element`";
        Drag(input::Drag): "agent_drag", "drag", Acts, L2..=L2, ["target", "to_target"], "`point`, `to`, `element`";
        Type(input::Type): "agent_type", "type", Acts, L2..=L2, ["text"], "`characters`, `element`";
        Key(input::Keys): "agent_key", "key", Acts, L2..=L2, ["keys"], "`presses`";
        Hold(input::Hold): "agent_hold", "hold", Acts, L2..=L4, ["state"], "`state`";
        SetValue(element::SetValue): "agent_set_value", "set", Acts, L2..=L2, ["target", "value"], "`element`";
        Perform(element::Perform): "agent_perform", "perform", Acts, L1..=L2, ["target", "action"], "`element`";
        Menu(element::Menu): "agent_menu", "menu", Acts, L0..=L2, ["path"], "`element`; with no path, `commands`";
        Clipboard(flow::Clipboard): "agent_clipboard", "clipboard", Acts, L0..=L2, ["action", "text"], "`text`, `mime`, `mimes`";
        Notifications(flow::Notifications): "agent_notifications", "notifications", Acts, L0..=L2, ["action", "id", "button"],
            "`notifications`: `id`, `app`, `summary`, `body`, `buttons`";
        Batch(flow::Batch): "agent_batch", "batch", Acts, L0..=L0, ["steps"], "`results`, an envelope for each step";
        AskUser(flow::AskUser): "agent_ask_user", "ask", Reads, L0..=L0, ["message"], "`answer`: `yes`, `no`, `done` or `refused`";
    }
    Computer {
        Computer(computer::Computer): "computer", "computer", Acts, L0..=L0, ["action"],
            "what the tool that does the action returns, and a `screenshot`; for `cursor_position`, `x` and `y`";
    }
    Browser {
        BrowserOpen(browser::Open): "browser_open", "browser-open", Acts, L2..=L2, ["url"],
            "`url`, `title`, `status`, `window`, `dialogs`";
        BrowserEval(browser::Eval): "browser_eval", "browser-eval", Acts, L2..=L2, ["code"],
            "`value`, `complete`, `window`, `dialogs`; an exception is `ACTION_FAILED`, with `details.exception`";
        BrowserScreenshot(browser::Screenshot): "browser_screenshot", "browser-screenshot", Reads, L0..=L0, [],
            "the picture, and `width`, `height`, `complete`";
    }
    Cred {
        CredList(cred::List): "cred_list", "cred-list", Reads, L0..=L0, [],
            "`creds`: `name`, `username`, `variable`, `origins`, `apps`, `commands`";
        CredAutofill(cred::Autofill): "cred_autofill", "cred-autofill", Acts, L2..=L2, ["cred", "target"],
            "`element`";
        CredExec(cred::Exec): "cred_exec", "cred-exec", ActsOutside, L3..=L3, ["cred", "command"],
            "`exit_status`, `stdout`, `stderr`, `complete`; if the status is not 0, as the `details` of `ACTION_FAILED`";
        CredInject(cred::Inject): "cred_inject", "cred-inject", ActsOutside, L3..=L3, ["cred", "seconds"],
            "`variable`, `apps`, `seconds`";
    }
    Files {
        FilesRead(files::Read): "files_read", "files-read", Reads, L0..=L0, ["path"],
            "`content`, `size`, `binary`, `complete`, `next_offset`";
        FilesList(files::List): "files_list", "files-list", Reads, L0..=L0, ["path"],
            "`entries`: `path`, `kind`, `size`, `modified`; `complete`";
        FilesFind(files::Find): "files_find", "files-find", Reads, L0..=L0, ["pattern"],
            "as `files_list`";
        FilesWrite(files::Write): "files_write", "files-write", ActsOutside, L2..=L2, ["path", "content"],
            "`path`, `whole_path`, `size`, `trashed`";
        FilesMkdir(files::Mkdir): "files_mkdir", "files-mkdir", ActsOutside, L2..=L2, ["path"],
            "`path`, `whole_path`";
        FilesMove(files::Move): "files_move", "files-move", ActsOutside, L2..=L2, ["source", "dest"],
            "`path`, `whole_path`, `trashed`";
        FilesDelete(files::Delete): "files_delete", "files-delete", ActsOutside, L2..=L2, ["path"],
            "`path`, `trashed`";
        FilesDownload(files::Download): "files_download", "files-download", ActsOutside, L2..=L2, ["url", "path"],
            "as `files_write`";
    }
    Desktop {
        DesktopNotify(desktop::Notify): "desktop_notify", "desktop-notify", ActsOutside, L0..=L0, ["summary", "body"],
            "`id`";
        DesktopConfirm(desktop::Confirm): "desktop_confirm", "desktop-confirm", ActsOutside, L0..=L0, ["summary"],
            "`answer`: `allow_once` or `allow_for_session`";
        DesktopOpen(desktop::Open): "desktop_open", "desktop-open", ActsOutside, L2..=L2, ["target"],
            "`target`, `app`";
        DesktopClipboardRead(desktop::ClipboardRead): "desktop_clipboard_read", "desktop-clipboard-read", Reads, L2..=L2, [],
            "`text`, `complete`";
        DesktopClipboardWrite(desktop::ClipboardWrite): "desktop_clipboard_write", "desktop-clipboard-write", ActsOutside, L2..=L2, ["text"],
            "`characters`";
    }
    Wm {
        WmListWindows(wm::ListWindows): "wm_list_windows", "wm-list-windows", Reads, L0..=L0, [],
            "`windows`: `id`, `title`, `app_id`, `pid`, `workspace`, `workspace_id`, `focused`, `floating`";
        WmListWorkspaces(wm::ListWorkspaces): "wm_list_workspaces", "wm-list-workspaces", Reads, L0..=L0, [],
            "`workspaces`: `id`, `name`, `number`, `output`, `focused`, `visible`";
        WmListOutputs(wm::ListOutputs): "wm_list_outputs", "wm-list-outputs", Reads, L0..=L0, [],
            "`outputs`: `name`, `make`, `model`, `bounds`, `scale`";
        WmFocusWindow(wm::FocusWindow): "wm_focus_window", "wm-focus-window", ActsOutside, L1..=L1, ["id"],
            "`delivery`";
        WmFocusWorkspace(wm::FocusWorkspace): "wm_focus_workspace", "wm-focus-workspace", ActsOutside, L1..=L1, ["workspace"],
            "`delivery`";
        WmMoveWindow(wm::MoveWindow): "wm_move_window", "wm-move-window", ActsOutside, L1..=L1, ["id", "workspace"],
            "`delivery`";
        WmCloseWindow(wm::CloseWindow): "wm_close_window", "wm-close-window", ActsOutside, L3..=L3, ["id"],
            "`delivery`";
        WmOpenApp(wm::OpenApp): "wm_open_app", "wm-open-app", ActsOutside, L3..=L3, ["command"],
            "`pid`";
    }
    System {
        SystemStatus(system::Status): "system_status", "system-status", Reads, L0..=L0, [],
            "`hostname`, `system`, `kernel`, `uptime_seconds`, `cores`, `load`, `memory_bytes`, `memory_available_bytes`, `home_disk_bytes`, `home_disk_available_bytes`";
        SystemServices(system::Services): "system_services", "system-services", Reads, L0..=L0, [],
            "`services`: `name`, `load`, `active`, `sub`, `description`";
        SystemServiceStatus(system::ServiceStatus): "system_service_status", "system-service-status", Reads, L0..=L0, ["name"],
            "as one of `system_services`, and `enabled`, `result`, `pid`, `since`";
        SystemJournal(system::Journal): "system_journal", "system-journal", Reads, L0..=L0, ["unit"],
            "`entries`: `time`, `unit`, `priority`, `message`";
        SystemNetwork(system::Network): "system_network", "system-network", Reads, L0..=L0, [],
            "`interfaces`, `routes`, `name_servers`";
        SystemPackages(system::Packages): "system_packages", "system-packages", Reads, L0..=L0, ["pattern"],
            "`packages`: `name`, `version`; `complete`";
        SystemPackageInfo(system::PackageInfo): "system_package_info", "system-package-info", Reads, L0..=L0, ["name"],
            "`name`, `version`, `summary`, `homepage`, `installed`, `installed_version`";
        SystemPackageInstall(system::PackageInstall): "system_package_install", "system-package-install", ActsOutside, L3..=L3, ["name"],
            "`name`, `version`";
    }
}
