//! An element's name and value, and which elements are worth showing.

use aquarium_protocols::{element::State, role::Role, window::WindowInfo};
use atspi::{Role as Raw, State as Flag};

use super::{
    Node, Presence, Toolkit,
    object::Facts,
    tree::Scroller,
    vocabulary::{Setting, clean_name, number_text, without_shortcut},
};

/// More than this of a text is had by reading the element.
pub(super) const MAX_VALUE_CHARS: usize = 2000;
/// Stands in a text for a child that has text of its own.
const EMBEDDED: char = '\u{fffc}';
const PASSWORD_WORDS: &[&str] =
    &["password", "passphrase", "passwort", "mot de passe", "contraseña", "пароль", "密码", "密碼"];

pub(super) struct Branch {
    pub node: Node,
    pub children: Vec<Branch>,
    pub scrollers: Vec<Scroller>,
}

pub(super) fn may_have_children(raw: Raw, toolkit: Toolkit) -> bool {
    let is_always_leaf = matches!(raw, Raw::Separator | Raw::Slider | Raw::PasswordText | Raw::ProgressBar);
    let is_native_leaf = matches!(raw, Raw::Label | Raw::Icon | Raw::Image | Raw::CheckBox | Raw::RadioButton);
    let is_native_leaf = is_native_leaf || (raw == Raw::ScrollBar && toolkit != Toolkit::Gtk4);
    let is_gtk3_leaf = matches!(raw, Raw::Button | Raw::Text | Raw::MenuItem);
    !(is_always_leaf || (is_native_leaf && !toolkit.is_browser()) || (is_gtk3_leaf && toolkit == Toolkit::Gtk3))
}

fn is_field(role: Role) -> bool {
    matches!(role, Role::Textbox | Role::Combobox | Role::Slider | Role::SpinButton | Role::ProgressBar | Role::Listbox)
}

pub(super) async fn read_own(node: &mut Node, facts: &Facts, setting: Setting, has_secret_focus: bool) {
    let (object, role) = (node.object.clone(), node.role);
    let toolkit = object.toolkit();
    let label = async {
        let label = if is_field(role) && !setting.in_web { object.label().await } else { None }?;
        Some(label.name().await).filter(|name| !name.is_empty())
    };
    let (own_name, label) = tokio::join!(object.name(), label);
    let mut own_name = clean_name(&own_name, toolkit);
    if toolkit == Toolkit::Chromium && role.is_menu_item() && !setting.in_web {
        own_name = without_shortcut(&own_name).into();
    }
    if toolkit == Toolkit::Firefox && role == Role::Label && setting.in_web {
        // Its name would repeat the value of the field inside it, which may be a secret.
        own_name.clear();
    }
    // These toolkits name a combo box after its choice.
    let is_named_by_value = role == Role::Combobox && matches!(toolkit, Toolkit::Qt | Toolkit::Gtk3);
    node.name = match label.map(|label| clean_name(&label, toolkit)) {
        Some(label) if own_name.is_empty() || is_named_by_value => label,
        _ => own_name.clone(),
    };
    if node.name.is_empty() && (role.is_control() && !matches!(role, Role::Cell | Role::ListItem)) {
        let placeholder = if role == Role::Textbox { object.attribute("placeholder-text").await } else { None };
        let described = match placeholder.filter(|text| !text.is_empty()) {
            Some(placeholder) => placeholder,
            None => object.description().await,
        };
        node.name = clean_name(&described, toolkit);
    }
    if object.is_secret() || (role == Role::Textbox && is_password(node, has_secret_focus).await) {
        node.states.push(State::Password);
        node.has_text = false;
        return;
    }
    node.value = match role {
        Role::Textbox | Role::Terminal | Role::Cell if facts.has_text => object.text(MAX_VALUE_CHARS).await,
        Role::Slider | Role::SpinButton | Role::ProgressBar if facts.has_value => {
            object.number().await.map(number_text)
        }
        Role::Combobox if toolkit == Toolkit::Qt => Some(own_name),
        Role::Combobox => choice_of(node, facts).await.or(is_named_by_value.then_some(own_name)),
        _ => None,
    };
}

/// Whether the app itself shows dots. That a field was once sent a secret does not count.
pub async fn hides_its_text(node: &Node) -> bool {
    let has_peek_icon = node.object.toolkit() == Toolkit::Gtk4 && node.actions.iter().any(|action| action == "peek");
    has_peek_icon || node.object.role().await == Some(Raw::PasswordText)
}

/// Asked afresh each time, since "show password" changes the role.
async fn is_password(node: &Node, has_secret_focus: bool) -> bool {
    let object = &node.object;
    if object.toolkit() != Toolkit::Gtk4 {
        return object.role().await.is_none_or(|role| role == Raw::PasswordText);
    }
    // GTK 4 gives the text away, and may not mark the field at all.
    if has_secret_focus && node.flags.has(Flag::Focused) {
        object.keep_secret();
    }
    let name = node.name.to_lowercase();
    object.is_secret()
        || PASSWORD_WORDS.iter().any(|word| name.contains(word))
        || node.actions.iter().any(|action| action == "peek")
        || object.role().await.is_none_or(|role| role == Raw::PasswordText)
}

async fn choice_of(node: &Node, facts: &Facts) -> Option<String> {
    let object = &node.object;
    let own = if facts.has_selection { object.selected_child().await } else { None };
    let chosen = match own {
        Some(chosen) => Some(chosen),
        None if object.toolkit().is_browser() => async { object.child(0).await?.selected_child().await }.await,
        None => None,
    };
    let text = match chosen {
        Some(chosen) => chosen.name().await,
        None if facts.has_text => object.text(MAX_VALUE_CHARS).await?,
        None => return None,
    };
    Some(clean_name(&text, object.toolkit())).filter(|text| !text.is_empty())
}

fn texts_in(branch: &Branch, into: &mut Vec<String>) {
    for child in &branch.children {
        if child.node.role.is_static_text() && !child.node.name.is_empty() {
            into.push(child.node.name.clone());
        } else if !child.node.role.is_control()
            || (branch.node.role == Role::Combobox && child.node.role == Role::Button)
            || (child.node.role == Role::Option && child.node.popup.is_none() && child.node.visible.is_some())
        {
            texts_in(child, into);
        }
    }
}

/// The text of an editor in a page, whose own text has a placeholder for each paragraph.
fn rich_text(editor: &Branch) -> String {
    let paragraph = |block: &Branch| {
        let mut texts = vec![block.node.name.clone()];
        texts_in(block, &mut texts);
        texts.retain(|text| !text.is_empty());
        texts.join(" ")
    };
    editor.children.iter().map(paragraph).collect::<Vec<_>>().join("\n")
}

pub(super) async fn read_after_children(branch: &mut Branch, setting: Setting) {
    let (role, toolkit) = (branch.node.role, branch.node.object.toolkit());
    let inner_text = |branch: &Branch| {
        let mut texts = Vec::new();
        texts_in(branch, &mut texts);
        texts.join(" ")
    };
    let holds_text =
        role.is_static_text() || matches!(role, Role::Generic | Role::ListItem | Role::Status | Role::Alert);
    // Chromium has an object for each run of text; Firefox and LibreOffice have the text alone.
    let has_runs = setting.in_web && toolkit == Toolkit::Chromium;
    if branch.node.name.is_empty() && branch.node.has_text && holds_text && !has_runs {
        branch.node.name = clean_name(&branch.node.object.text(MAX_VALUE_CHARS).await.unwrap_or_default(), toolkit);
        if role == Role::Generic && !branch.node.name.is_empty() {
            branch.node.role = Role::Text;
        }
    }
    if branch.node.name.is_empty() && role.is_control() && !is_field(role) {
        branch.node.name = inner_text(branch);
    }
    if role == Role::Textbox && branch.node.value.as_ref().is_some_and(|value| value.contains(EMBEDDED)) {
        (branch.node.value, branch.node.has_text) = (Some(rich_text(branch)), false);
    }
    if role == Role::Combobox && branch.node.value.is_none() {
        let entry = branch.children.iter().find(|child| child.node.role == Role::Textbox);
        branch.node.value = entry.map_or_else(
            || Some(inner_text(branch).trim_start_matches(&branch.node.name).trim().to_owned()),
            |entry| entry.node.value.clone(),
        );
    }
    if matches!(toolkit, Toolkit::Gtk3 | Toolkit::LibreOffice) && role == Role::Group {
        put_in_reading_order(&mut branch.children);
    }
    let node = &mut branch.node;
    if role == Role::Cell && toolkit == Toolkit::Gtk3 {
        // A cell has a child for each thing that is drawn in it: an icon, and its text.
        let is_plain = |child: &Branch| child.node.actions.iter().all(|action| action != "toggle");
        let parts: Vec<String> = branch
            .children
            .extract_if(.., |child| is_plain(child))
            .map(|child| child.node.name)
            .filter(|name| !name.is_empty())
            .collect();
        if node.name.is_empty() {
            node.name = parts.join(" ");
        }
    }
    if role == Role::Cell {
        let value = node.value.take().map(|value| clean_name(&value, toolkit)).filter(|value| *value != node.name);
        if node.name.is_empty() { node.name = value.unwrap_or_default() } else { node.value = value }
    }
    node.opens_menu |= role.is_menu_item() && branch.children.iter().any(|child| child.node.role == Role::Menu);
    if node.is(State::Password) || (role == Role::Textbox && toolkit.is_browser()) {
        branch.children.clear();
    }
}

/// A GTK 3 grid lists its children last first.
fn put_in_reading_order(children: &mut [Branch]) {
    let mut placed = children.iter().filter_map(|child| child.node.bounds);
    if let (Some(first), Some(last)) = (placed.next(), placed.next_back())
        && (first.y >= last.bottom() || (first.bottom() > last.y && first.x >= last.right()))
    {
        children.reverse();
    }
}

/// Lays the tree out in document order, without the objects that say nothing.
pub(super) fn flatten(mut root: Branch, window: &WindowInfo) -> Vec<Node> {
    let node = &mut root.node;
    let is_dialog = matches!(node.role, Role::Dialog | Role::Alert) || window.parent.is_some();
    (node.role, node.bounds, node.visible) =
        (if is_dialog { Role::Dialog } else { Role::Window }, Some(window.bounds), Some(window.bounds));
    if !window.title.is_empty() {
        node.name.clone_from(&window.title);
    }
    let mut nodes = Vec::new();
    add(root, None, &[], &mut nodes);
    nodes
}

fn add(branch: Branch, parent: Option<usize>, outer_scrollers: &[Scroller], nodes: &mut Vec<Node>) {
    let Branch { mut node, children, scrollers } = branch;
    let repeats = |above: &Node| {
        let says_it = above.name.contains(&node.name) || above.value.as_ref() == Some(&node.name);
        says_it
            && (above.role.is_control()
                || above.role.is_static_text()
                || above.name == node.name && above.role == Role::Group)
    };
    let is_noise = match node.role {
        Role::Generic | Role::Group => {
            node.name.is_empty() || parent.is_some_and(|above| nodes[above].name == node.name)
        }
        Role::Separator | Role::ScrollBar => true,
        Role::Image | Role::Label | Role::Text => {
            node.name.is_empty() || parent.is_some_and(|above| repeats(&nodes[above]))
        }
        Role::Paragraph => node.name.is_empty() && !node.is_editable(),
        Role::Button => parent.is_some_and(|above| {
            nodes[above].role == Role::Combobox || (nodes[above].role == Role::Button && repeats(&nodes[above]))
        }),
        _ => false,
    };
    let index = nodes.len();
    let needs_children =
        !node.role.is_control() && !node.role.is_static_text() && (node.name.is_empty() || node.visible.is_none());
    let needs_children = needs_children
        && !matches!(node.role, Role::Canvas | Role::Document | Role::Table | Role::List)
        || node.role == Role::Menu;
    let is_only_holder = node.visible.is_none() && node.presence == Presence::InView;
    if !is_noise {
        (node.parent, node.scrollers) = (parent, outer_scrollers.to_vec());
        nodes.push(node);
    }
    let scrollers = [outer_scrollers, &scrollers].concat();
    for child in children {
        add(child, if is_noise { parent } else { Some(index) }, &scrollers, nodes);
    }
    if !is_noise {
        nodes[index].end = nodes.len();
        if (needs_children || is_only_holder) && parent.is_some() && nodes.len() == index + 1 {
            nodes.pop();
        }
    }
}
