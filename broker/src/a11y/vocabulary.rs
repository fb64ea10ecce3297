//! One vocabulary of roles, states and names for all toolkits.

use aquarium_protocols::{element::State, role::Role};
use atspi::{Role as Raw, State as Flag};

use super::{Toolkit, object::Flags};

/// What an object's ancestors say about it.
#[derive(Clone, Copy)]
pub(super) struct Setting {
    pub parent: Raw,
    pub in_combo: bool,
    pub in_web: bool,
}

pub(super) fn role(raw: Raw, flags: Flags, setting: Setting) -> Role {
    let in_menu = matches!(setting.parent, Raw::Menu | Raw::MenuBar | Raw::PopupMenu);
    match raw {
        Raw::MenuItem | Raw::CheckMenuItem | Raw::RadioMenuItem | Raw::ListItem if setting.in_combo => Role::Option,
        Raw::Menu | Raw::PopupMenu | Raw::List if setting.in_combo => Role::Listbox,
        // GTK 3 has one object for an item and the menu that it opens.
        Raw::Menu if in_menu => Role::MenuItem,
        Raw::ListItem if setting.parent == Raw::ListBox && setting.in_web => Role::Option,
        Raw::Text if setting.in_web && !flags.has(Flag::Editable) => Role::Text,
        // A GTK 3 popover.
        Raw::Panel if flags.has(Flag::Modal) => Role::Dialog,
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
        Raw::Image | Raw::Icon | Raw::Animation | Raw::ImageMap | Raw::CHART | Raw::Video => Role::Image,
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

/// The role of an object whose surroundings are not known.
pub(super) fn plain_role(raw: Raw) -> Role {
    role(raw, Flags::default(), Setting { parent: Raw::MenuBar, in_combo: false, in_web: false })
}

pub(super) fn states(raw: Raw, role: Role, flags: Flags, toolkit: Toolkit) -> Vec<State> {
    // GTK 4 may leave out ENABLED, and Chromium leaves out both for a read-only field.
    let is_enabled = flags.has(Flag::Sensitive)
        || flags.has(Flag::Enabled)
        || (flags.has(Flag::ReadOnly) && flags.has(Flag::Focusable));
    let is_on = flags.has(Flag::Checked) || (flags.has(Flag::Pressed) && raw == Raw::ToggleButton);
    let is_readonly = flags.has(Flag::ReadOnly) || (!flags.has(Flag::Editable) && toolkit != Toolkit::Gtk4);
    let all = [
        (State::Focused, flags.has(Flag::Focused) && (role.is_control() || role == Role::Paragraph)),
        (State::Disabled, !is_enabled && role.is_control()),
        (State::Checked, is_on && role != Role::Button),
        (State::Mixed, flags.has(Flag::Indeterminate) && role.is_checkable()),
        (State::Pressed, is_on && role == Role::Button),
        (State::Selected, flags.has(Flag::Selected)),
        (State::Expanded, flags.has(Flag::Expanded)),
        (State::Collapsed, flags.has(Flag::Expandable) && !flags.has(Flag::Expanded)),
        (State::Readonly, role == Role::Textbox && is_enabled && is_readonly),
        (State::Required, flags.has(Flag::Required)),
        (State::Invalid, flags.has(Flag::InvalidEntry)),
        (State::Modal, flags.has(Flag::Modal)),
    ];
    all.into_iter().filter(|(_, holds)| *holds).map(|(state, _)| state).collect()
}

/// Trims a name, and mends GTK 4's way of saying it twice: `_OK OK`.
pub(super) fn clean_name(name: &str, toolkit: Toolkit) -> String {
    let name = name.replace(['\u{feff}', '\u{fffc}'], "");
    let name = name.trim();
    if toolkit == Toolkit::Gtk4 && is_class_name(name) {
        return String::new();
    }
    let second_half =
        |(at, _): (usize, &str)| Some(&name[at + 1..]).filter(|rest| name[..at].replace('_', "") == **rest);
    let is_doubled = toolkit == Toolkit::Gtk4 && name.len() < 400;
    name.match_indices(' ').filter(|_| is_doubled).find_map(second_half).unwrap_or(name).into()
}

/// GTK 4 names a widget that has no name after its class.
fn is_class_name(name: &str) -> bool {
    let rest = ["Gtk", "Adw"].into_iter().find_map(|prefix| name.strip_prefix(prefix));
    rest.is_some_and(|rest| rest.starts_with(char::is_uppercase) && rest.chars().all(char::is_alphanumeric))
}

/// `New tab`, from Chromium's `New tab Ctrl+T`.
pub(super) fn without_shortcut(name: &str) -> &str {
    let is_function_key = |word: &str| word.strip_prefix('F').is_some_and(|number| number.parse::<u8>().is_ok());
    let is_shortcut =
        |word: &str| is_function_key(word) || ["Ctrl+", "Alt+", "Shift+"].iter().any(|it| word.starts_with(it));
    name.rsplit_once(' ').filter(|(_, last)| is_shortcut(last)).map_or(name, |(rest, _)| rest)
}

/// `50`, not `50.0`; and `0.3`, not `0.30000001192092896`.
pub fn number_text(number: f64) -> String {
    if number.fract() == 0.0 { format!("{number}") } else { format!("{}", number as f32) }
}
