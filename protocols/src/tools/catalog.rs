//! The table of tools.

use super::{Arguments, Kind, Tool, Toolset, app, computer, element, flow, input, schema, screen, session};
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
            "`running`, `session`, `pid`, `width`, `height`, `scale`, `viewer`, `mode`, `ceiling`, `gated_above`, `sandboxed`, `profile`, `home`, `env`, `trace`, `sessions`";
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
}
