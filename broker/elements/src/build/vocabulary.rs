//! One vocabulary of roles and states for all toolkits.

use aquarium_protocols::{element::State, role::Role};

use crate::{
    raw::{Flags, RawRole as Raw},
    toolkit::Profile,
};

/// What an object's ancestors say about it.
#[derive(Clone, Copy, Debug)]
pub struct Ancestry {
    pub parent: Raw,
    pub in_combo: bool,
    pub in_page: bool,
    pub in_cell: bool,
}

pub fn role(raw: Raw, flags: Flags, ancestry: Ancestry) -> Role {
    let in_menu = matches!(ancestry.parent, Raw::Menu | Raw::MenuBar | Raw::PopupMenu);
    match raw {
        Raw::MenuItem | Raw::CheckMenuItem | Raw::RadioMenuItem | Raw::ListItem if ancestry.in_combo => Role::Option,
        Raw::Menu | Raw::PopupMenu | Raw::List if ancestry.in_combo => Role::Listbox,
        // One object may stand for both an item and the menu that it opens.
        Raw::Menu if in_menu => Role::MenuItem,
        Raw::ListItem if ancestry.parent == Raw::ListBox && ancestry.in_page => Role::Option,
        Raw::Text if ancestry.in_page && !flags.contains(Flags::EDITABLE) => Role::Text,
        // A popover.
        Raw::Panel if flags.contains(Flags::MODAL) => Role::Dialog,
        Raw::Alert | Raw::Notification | Raw::InfoBar => Role::Alert,
        Raw::Article => Role::Article,
        Raw::Button | Raw::ToggleButton | Raw::PushButtonMenu => Role::Button,
        Raw::Canvas | Raw::DrawingArea => Role::Canvas,
        Raw::TableCell => Role::Cell,
        Raw::CheckBox => Role::Checkbox,
        Raw::ColumnHeader | Raw::TableColumnHeader => Role::ColumnHeader,
        Raw::ComboBox => Role::Combobox,
        Raw::Dialog | Raw::FileChooser | Raw::ColorChooser | Raw::FontChooser => Role::Dialog,
        Raw::DocumentFrame | Raw::DocumentWeb | Raw::DocumentText | Raw::DocumentEmail => Role::Document,
        Raw::DocumentSpreadsheet | Raw::DocumentPresentation => Role::Document,
        Raw::Form => Role::Form,
        Raw::Grouping | Raw::Panel | Raw::Calendar | Raw::DateEditor => Role::Group,
        Raw::Heading => Role::Heading,
        Raw::Image | Raw::Icon | Raw::Animation | Raw::ImageMap | Raw::Chart | Raw::Video => Role::Image,
        Raw::Label | Raw::Caption | Raw::AcceleratorLabel => Role::Label,
        Raw::Link => Role::Link,
        Raw::List | Raw::DescriptionList => Role::List,
        Raw::ListBox => Role::Listbox,
        Raw::ListItem => Role::ListItem,
        Raw::Menu | Raw::PopupMenu => Role::Menu,
        Raw::MenuBar => Role::MenuBar,
        Raw::MenuItem | Raw::TearoffMenuItem => Role::MenuItem,
        Raw::CheckMenuItem => Role::MenuItemCheckbox,
        Raw::RadioMenuItem => Role::MenuItemRadio,
        Raw::Paragraph | Raw::BlockQuote => Role::Paragraph,
        Raw::ProgressBar | Raw::LevelBar => Role::ProgressBar,
        Raw::RadioButton => Role::Radio,
        Raw::Landmark => Role::Region,
        Raw::TableRow => Role::Row,
        Raw::RowHeader | Raw::TableRowHeader => Role::RowHeader,
        Raw::ScrollBar => Role::ScrollBar,
        Raw::Separator => Role::Separator,
        Raw::Slider | Raw::Dial => Role::Slider,
        Raw::SpinButton => Role::SpinButton,
        Raw::StatusBar => Role::Status,
        Raw::Switch => Role::Switch,
        Raw::PageTab => Role::Tab,
        Raw::Table | Raw::TreeTable => Role::Table,
        Raw::PageTabList => Role::TabList,
        Raw::Terminal => Role::Terminal,
        Raw::Static => Role::Text,
        Raw::Entry | Raw::Text | Raw::PasswordText | Raw::Editbar => Role::Textbox,
        Raw::ToolBar => Role::Toolbar,
        Raw::ToolTip => Role::Tooltip,
        Raw::Tree => Role::Tree,
        Raw::TreeItem => Role::TreeItem,
        _ => Role::Generic,
    }
}

/// Whether a page's ARIA role may say more than this one.
pub fn is_broad(raw: Raw) -> bool {
    matches!(raw, Raw::Landmark | Raw::Panel | Raw::ScrollPane | Raw::ToggleButton)
}

/// Firefox keeps the first role that it is asked for. The content of one of its own frames, such as a page's question,
/// is a panel until it has loaded. Its ARIA role stays true.
pub fn may_be_outdated(raw: Raw, ancestry: Ancestry) -> bool {
    raw == Raw::Panel && ancestry.parent == Raw::InternalFrame
}

pub(super) fn narrowed(role: Role, aria_role: &str) -> Role {
    let is_narrower = |it: &Role| it.yields_to_names() || matches!(it, Role::Switch | Role::TabPanel | Role::Dialog);
    Role::parse(aria_role).filter(is_narrower).unwrap_or(role)
}

/// The role of an object whose surroundings are not known.
pub fn plain_role(raw: Raw) -> Role {
    role(raw, Flags::default(), Ancestry { parent: Raw::MenuBar, in_combo: false, in_page: false, in_cell: false })
}

/// Some toolkits leave out ENABLED, and some leave out SENSITIVE too for a read-only field.
pub(crate) fn is_enabled(flags: Flags) -> bool {
    flags.intersects(Flags::SENSITIVE | Flags::ENABLED) || flags.contains(Flags::READ_ONLY | Flags::FOCUSABLE)
}

pub(super) fn states(raw: Raw, role: Role, flags: Flags, profile: &Profile) -> Vec<State> {
    let has = |flag: Flags| flags.contains(flag);
    let is_enabled = is_enabled(flags);
    let is_on = has(Flags::CHECKED) || (has(Flags::PRESSED) && raw == Raw::ToggleButton);
    let is_readonly = match role {
        Role::Textbox => has(Flags::READ_ONLY) || (!has(Flags::EDITABLE) && profile.reading.describes_fields),
        role => role == Role::SpinButton && has(Flags::READ_ONLY),
    };
    let all = [
        (State::Focused, has(Flags::FOCUSED) && (role.is_control() || role == Role::Paragraph)),
        (State::Disabled, !is_enabled && role.is_control()),
        (State::Checked, is_on && role != Role::Button),
        (State::Mixed, has(Flags::INDETERMINATE) && (role.is_checkable() || raw == Raw::ToggleButton)),
        (State::Pressed, is_on && role == Role::Button),
        (State::Selected, has(Flags::SELECTED)),
        (State::Expanded, has(Flags::EXPANDED)),
        (State::Collapsed, has(Flags::EXPANDABLE) && !has(Flags::EXPANDED)),
        (State::Readonly, is_enabled && is_readonly),
        (State::Required, has(Flags::REQUIRED)),
        (State::Invalid, has(Flags::INVALID_ENTRY)),
        (State::Modal, has(Flags::MODAL)),
    ];
    all.into_iter().filter(|(_, holds)| *holds).map(|(state, _)| state).collect()
}
