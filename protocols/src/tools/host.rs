//! The person's own open apps. Each tool takes the arguments of its `agent_` namesake, and `app`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Arguments, element, flow, input, screen};
use crate::{Level, Result, answer::Coverage, window::WindowInfo};

/// List the apps on the person's own desktop that describe themselves, with their windows.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct ListApps {}

impl Arguments for ListApps {
    type Answer = HostApps;
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct HostApps {
    pub apps: Vec<HostApp>,
    #[serde(flatten)]
    pub coverage: Coverage,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct HostApp {
    pub pid: u32,
    pub name: String,
    /// False if it is frozen. Its windows are then unknown.
    pub responsive: bool,
    pub windows: Vec<WindowInfo>,
}

macro_rules! in_an_app {
    ($($(#[$doc:meta])* $name:ident($own:ty);)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, Deserialize, JsonSchema)]
        pub struct $name {
            /// A name or pid from host_list_apps
            pub app: Option<String>,
            #[serde(flatten)]
            pub args: $own,
        }

        impl Arguments for $name {
            type Answer = <$own as Arguments>::Answer;

            fn check(&self) -> Result<()> {
                self.args.check()
            }

            fn level(&self) -> Option<Level> {
                self.args.level()
            }
        }
    )*};
}

in_an_app! {
    /// Read one of the person's own apps as a tree of elements with refs.
    Snapshot(element::Snapshot);
    /// Search for elements in the person's own apps.
    Find(element::Find);
    /// Read the text of an element or a window of the person's own. Not by x and y.
    Read(element::Read);
    /// Wait for an element, a window or some text in the person's own apps.
    Wait(flow::Wait);
    /// Take a picture of the person's own screen, or of the part where an app or a window is.
    Screenshot(screen::Screenshot);
    /// Press a target in the person's own app by its accessibility action. Their pointer and focus stay as they are.
    Click(input::Click);
    /// Set a field, number, checkbox or choice in the person's own app, and read it back. No key is sent.
    SetValue(element::SetValue);
    /// Do an accessibility action in the person's own app. Never focus.
    Perform(element::Perform);
    /// Run a menu command of the person's own app without opening its menu, or list the commands.
    Menu(element::Menu);
}
