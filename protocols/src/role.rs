//! The one vocabulary of roles: ARIA's, plus a few that desktops need and ARIA lacks.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

macro_rules! roles {
    ($($variant:ident = $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Role { $($variant,)* }

        impl Role {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }
        }
    };
}

roles! {
    Alert = "alert",
    Article = "article",
    Banner = "banner",
    Button = "button",
    Canvas = "canvas",
    Cell = "cell",
    Checkbox = "checkbox",
    ColumnHeader = "columnheader",
    Combobox = "combobox",
    Complementary = "complementary",
    ContentInfo = "contentinfo",
    Dialog = "dialog",
    Document = "document",
    Form = "form",
    Generic = "generic",
    Group = "group",
    Heading = "heading",
    Image = "img",
    Label = "label",
    Link = "link",
    List = "list",
    Listbox = "listbox",
    ListItem = "listitem",
    Main = "main",
    Menu = "menu",
    MenuBar = "menubar",
    MenuItem = "menuitem",
    MenuItemCheckbox = "menuitemcheckbox",
    MenuItemRadio = "menuitemradio",
    Navigation = "navigation",
    Option = "option",
    Paragraph = "paragraph",
    ProgressBar = "progressbar",
    Radio = "radio",
    RadioGroup = "radiogroup",
    Region = "region",
    Row = "row",
    RowHeader = "rowheader",
    ScrollBar = "scrollbar",
    Search = "search",
    Separator = "separator",
    Slider = "slider",
    SpinButton = "spinbutton",
    Status = "status",
    Switch = "switch",
    Tab = "tab",
    Table = "table",
    TabList = "tablist",
    TabPanel = "tabpanel",
    Terminal = "terminal",
    Text = "text",
    Textbox = "textbox",
    Toolbar = "toolbar",
    Tooltip = "tooltip",
    Tree = "tree",
    TreeItem = "treeitem",
    Window = "window",
}

impl Role {
    /// Also takes the ARIA roles that are folded into a broader one.
    pub fn parse(name: &str) -> Option<Self> {
        match name {
            "alertdialog" => Some(Self::Dialog),
            "grid" | "treegrid" => Some(Self::Table),
            "gridcell" => Some(Self::Cell),
            "image" => Some(Self::Image),
            "searchbox" => Some(Self::Textbox),
            _ => Self::ALL.iter().copied().find(|role| role.name() == name),
        }
    }

    pub fn is_landmark(self) -> bool {
        matches!(
            self,
            Self::Banner | Self::Complementary | Self::ContentInfo | Self::Main | Self::Navigation | Self::Search
        )
    }

    /// Alone in a selector, its word is a name first, as in `search` for a button, and only then this role.
    pub fn yields_to_names(self) -> bool {
        self.is_landmark() || self == Self::RadioGroup
    }

    pub fn is_menu_item(self) -> bool {
        matches!(self, Self::MenuItem | Self::MenuItemCheckbox | Self::MenuItemRadio)
    }

    pub fn is_checkable(self) -> bool {
        matches!(self, Self::Checkbox | Self::Radio | Self::Switch | Self::MenuItemCheckbox | Self::MenuItemRadio)
    }

    /// Something that a person operates, as opposed to reads.
    pub fn is_control(self) -> bool {
        self.is_menu_item()
            || self.is_checkable()
            || matches!(
                self,
                Self::Button
                    | Self::Cell
                    | Self::Combobox
                    | Self::Link
                    | Self::ListItem
                    | Self::Option
                    | Self::Slider
                    | Self::SpinButton
                    | Self::Tab
                    | Self::Terminal
                    | Self::Textbox
                    | Self::TreeItem
            )
    }

    /// Plain words on the screen.
    pub fn is_static_text(self) -> bool {
        matches!(self, Self::Label | Self::Text | Self::Paragraph | Self::Heading)
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl<'de> Deserialize<'de> for Role {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::parse(&String::deserialize(deserializer)?).ok_or_else(|| de::Error::custom("not a role"))
    }
}

impl Serialize for Role {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
