//! The table of tools.

use super::{
    Arguments, Kind, Tool, Toolset, app, browser, computer, cred, desktop, element, files, flow, gesture, health, host,
    input, locate, schema, screen, session, system, tray, wm,
};
use crate::{Level, Result};

macro_rules! catalog {
    ($($set:ident { $($variant:ident($args:ty): $name:literal, $command:literal, $kind:ident, $low:ident..=$high:ident, $positional:expr;)* })*) => {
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
            raw_schema: schema::raw::<$args>,
            answer_schema: schema::of_answer::<<$args as Arguments>::Answer>,
            read: |args| serde::Deserialize::deserialize(args).map(Call::$variant),
        },)*)*];
    };
}

catalog! {
    Default {
        Start(session::Start): "agent_session_start", "start", Plain, L0..=L0, ["session"];
        Stop(session::Stop): "agent_session_stop", "stop", Plain, L0..=L2, ["session"];
        Status(session::Status): "agent_session_status", "status", Plain, L0..=L0, ["session"];
        OpenApp(app::Open): "agent_open_app", "open", Acts, L2..=L2, ["command"];
        ListApps(app::List): "agent_list_apps", "apps", Reads, L0..=L0, [];
        CloseApp(app::Close): "agent_close_app", "close", Acts, L2..=L2, ["app"];
        Logs(health::Logs): "agent_logs", "logs", Reads, L0..=L0, ["app"];
        Lint(health::Lint): "agent_lint", "lint", Reads, L0..=L1, ["window"];
        ListWindows(screen::ListWindows): "agent_list_windows", "windows", Reads, L0..=L0, [];
        Window(screen::Window): "agent_window", "window", Acts, L1..=L2, ["window", "action"];
        Screenshot(screen::Screenshot): "agent_screenshot", "screenshot", Reads, L0..=L0, [];
        Snapshot(element::Snapshot): "agent_snapshot", "snapshot", Reads, L0..=L0, ["window"];
        Find(element::Find): "agent_find", "find", Reads, L0..=L0, ["name"];
        Read(element::Read): "agent_read", "read", Reads, L0..=L0, ["target"];
        Wait(flow::Wait): "agent_wait", "wait", Reads, L0..=L0, ["target"];
        Click(input::Click): "agent_click", "click", Acts, L2..=L2, ["target"];
        Hover(input::Hover): "agent_hover", "hover", Acts, L1..=L1, ["target"];
        Scroll(input::Scroll): "agent_scroll", "scroll", Acts, L1..=L1, ["direction", "target"];
        Drag(input::Drag): "agent_drag", "drag", Acts, L2..=L2, ["target", "to_target"];
        Type(input::Type): "agent_type", "type", Acts, L2..=L2, ["text"];
        Key(input::Keys): "agent_key", "key", Acts, L2..=L2, ["keys"];
        Hold(input::Hold): "agent_hold", "hold", Acts, L2..=L4, ["state"];
        SetValue(element::SetValue): "agent_set_value", "set", Acts, L2..=L2, ["target", "value"];
        Perform(element::Perform): "agent_perform", "perform", Acts, L1..=L2, ["target", "action"];
        Menu(element::Menu): "agent_menu", "menu", Acts, L0..=L2, ["path"];
        SelectText(gesture::SelectText): "agent_select_text", "select-text", Acts, L1..=L1, ["text", "target"];
        ChooseFile(gesture::ChooseFile): "agent_choose_file", "choose-file", Acts, L2..=L2, ["paths"];
        Clipboard(flow::Clipboard): "agent_clipboard", "clipboard", Acts, L0..=L2, ["action", "text"];
        Notifications(flow::Notifications): "agent_notifications", "notifications", Acts, L0..=L2, ["action", "id", "button"];
        Tray(tray::Tray): "agent_tray", "tray", Acts, L0..=L2, ["action", "item", "path"];
        Batch(flow::Batch): "agent_batch", "batch", Acts, L0..=L0, ["steps"];
        AskUser(flow::AskUser): "agent_ask_user", "ask", Reads, L0..=L0, ["message"];
    }
    Clients {
        Locate(locate::Locate): "client_locate", "locate", Reads, L0..=L0, ["call", "target"];
    }
    Computer {
        Computer(computer::Computer): "computer", "computer", Acts, L0..=L0, ["action"];
    }
    Browser {
        BrowserOpen(browser::Open): "browser_open", "browser-open", Acts, L2..=L2, ["url"];
        BrowserEval(browser::Eval): "browser_eval", "browser-eval", Acts, L2..=L2, ["code"];
        BrowserScreenshot(browser::Screenshot): "browser_screenshot", "browser-screenshot", Reads, L0..=L0, [];
    }
    Cred {
        CredList(cred::List): "cred_list", "cred-list", Reads, L0..=L0, [];
        CredAutofill(cred::Autofill): "cred_autofill", "cred-autofill", Acts, L2..=L2, ["cred", "target"];
        CredExec(cred::Exec): "cred_exec", "cred-exec", ActsOutside, L3..=L3, ["cred", "command"];
        CredInject(cred::Inject): "cred_inject", "cred-inject", ActsOutside, L3..=L3, ["cred", "seconds"];
    }
    Files {
        FilesRead(files::Read): "files_read", "files-read", Reads, L0..=L0, ["path"];
        FilesList(files::List): "files_list", "files-list", Reads, L0..=L0, ["path"];
        FilesFind(files::Find): "files_find", "files-find", Reads, L0..=L0, ["pattern"];
        FilesWrite(files::Write): "files_write", "files-write", ActsOutside, L2..=L2, ["path", "content"];
        FilesMkdir(files::Mkdir): "files_mkdir", "files-mkdir", ActsOutside, L2..=L2, ["path"];
        FilesMove(files::Move): "files_move", "files-move", ActsOutside, L2..=L2, ["source", "dest"];
        FilesDelete(files::Delete): "files_delete", "files-delete", ActsOutside, L2..=L2, ["path"];
        FilesDownload(files::Download): "files_download", "files-download", ActsOutside, L2..=L2, ["url", "path"];
    }
    Desktop {
        DesktopNotify(desktop::Notify): "desktop_notify", "desktop-notify", ActsOutside, L0..=L0, ["summary", "body"];
        DesktopConfirm(desktop::Confirm): "desktop_confirm", "desktop-confirm", ActsOutside, L0..=L0, ["summary"];
        DesktopOpen(desktop::Open): "desktop_open", "desktop-open", ActsOutside, L2..=L2, ["target"];
        DesktopClipboardRead(desktop::ClipboardRead): "desktop_clipboard_read", "desktop-clipboard-read", Reads, L2..=L2, [];
        DesktopClipboardWrite(desktop::ClipboardWrite): "desktop_clipboard_write", "desktop-clipboard-write", ActsOutside, L2..=L2, ["text"];
    }
    Wm {
        WmListWindows(wm::ListWindows): "wm_list_windows", "wm-list-windows", Reads, L0..=L0, [];
        WmListWorkspaces(wm::ListWorkspaces): "wm_list_workspaces", "wm-list-workspaces", Reads, L0..=L0, [];
        WmListOutputs(wm::ListOutputs): "wm_list_outputs", "wm-list-outputs", Reads, L0..=L0, [];
        WmFocusWindow(wm::FocusWindow): "wm_focus_window", "wm-focus-window", ActsOutside, L1..=L1, ["id"];
        WmFocusWorkspace(wm::FocusWorkspace): "wm_focus_workspace", "wm-focus-workspace", ActsOutside, L1..=L1, ["workspace"];
        WmMoveWindow(wm::MoveWindow): "wm_move_window", "wm-move-window", ActsOutside, L1..=L1, ["id", "workspace"];
        WmCloseWindow(wm::CloseWindow): "wm_close_window", "wm-close-window", ActsOutside, L3..=L3, ["id"];
        WmOpenApp(wm::OpenApp): "wm_open_app", "wm-open-app", ActsOutside, L3..=L3, ["command"];
    }
    Host {
        HostListApps(host::ListApps): "host_list_apps", "host-list-apps", Reads, L0..=L0, [];
        HostSnapshot(host::Snapshot): "host_snapshot", "host-snapshot", Reads, L0..=L0, ["window"];
        HostFind(host::Find): "host_find", "host-find", Reads, L0..=L0, ["name"];
        HostRead(host::Read): "host_read", "host-read", Reads, L0..=L0, ["target"];
        HostWait(host::Wait): "host_wait", "host-wait", Reads, L0..=L0, ["target"];
        HostScreenshot(host::Screenshot): "host_screenshot", "host-screenshot", Reads, L0..=L0, [];
        HostClick(host::Click): "host_click", "host-click", Acts, L2..=L2, ["target"];
        HostSetValue(host::SetValue): "host_set_value", "host-set-value", Acts, L2..=L2, ["target", "value"];
        HostPerform(host::Perform): "host_perform", "host-perform", Acts, L1..=L2, ["target", "action"];
        HostMenu(host::Menu): "host_menu", "host-menu", Acts, L0..=L2, ["path"];
    }
    System {
        SystemStatus(system::Status): "system_status", "system-status", Reads, L0..=L0, [];
        SystemServices(system::Services): "system_services", "system-services", Reads, L0..=L0, [];
        SystemServiceStatus(system::ServiceStatus): "system_service_status", "system-service-status", Reads, L0..=L0, ["name"];
        SystemJournal(system::Journal): "system_journal", "system-journal", Reads, L0..=L0, ["unit"];
        SystemNetwork(system::Network): "system_network", "system-network", Reads, L0..=L0, [];
        SystemPackages(system::Packages): "system_packages", "system-packages", Reads, L0..=L0, ["pattern"];
        SystemPackageInfo(system::PackageInfo): "system_package_info", "system-package-info", Reads, L0..=L0, ["name"];
        SystemPackageInstall(system::PackageInstall): "system_package_install", "system-package-install", ActsOutside, L3..=L3, ["name"];
    }
}
