//! What a piece of input would do, judged from a window's tree before the input is sent.

mod context;
mod keys;
pub mod mnemonics;
mod pointer;

use std::rc::Rc;

use aquarium_protocols::{Point, Rect, keys::Chord, role::Role, text::quote_short, tools::input::Button};
pub use context::{Context, Field, Question, drawn_question};
pub use keys::is_small_box;

use crate::{Found, Gap, Tree};

/// A name with more words than this is a sentence, and no command.
const MAX_WORDS_OF_A_COMMAND: usize = 6;

/// A place in a window, or in one of its popups.
#[derive(Clone, Copy)]
pub struct Spot {
    pub point: Point,
    pub popup: Option<Rect>,
}

#[derive(Clone, Copy)]
pub enum Input<'a> {
    /// A button goes down. `target` is the element that the caller named.
    Press {
        spot: Spot,
        button: Button,
        target: Option<&'a Found>,
        /// The page's own hit test has found the target there, so what else claims the point lies beneath.
        is_on_top: bool,
    },
    /// A button comes up after the pointer has moved here.
    Release(Spot),
    Wheel(Spot),
    Key(&'a Chord),
    /// Characters other than Enter, Tab and Space.
    Text(&'a str),
    /// One of an element's own actions.
    Action {
        node: &'a Found,
        name: &'a str,
    },
}

/// How sure it is that a name describes a command which the input runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evidence {
    /// A button, a link, a menu item, or words that look like one.
    Control,
    /// An option, or a cell that the page listens to. It may also be plain data.
    Choice,
    /// A row of a list, which is more often data than a command.
    Row,
    /// A button that follows a field, and that Enter in the field may stand for.
    Neighbour,
    /// The name of a box for several lines, which Enter may send.
    Draft,
}

/// Something that the input would set off.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Press {
    pub name: String,
    /// For the person: `button "Delete"`.
    pub label: String,
    pub evidence: Evidence,
    pub area: Option<Rect>,
    pub context: Context,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    /// It only moves the pointer, the focus, the caret or the view.
    Nothing,
    /// It only opens or closes a menu, a list or a section, by way of these.
    Opens(Vec<Press>),
    /// It operates the app. The list is empty if it sets off nothing that has a name.
    Presses(Vec<Press>),
    /// The tree does not tell, for this reason. A tree that reaches further may.
    Unknown(&'static str),
}

impl Effect {
    /// It operates the app, and sets off nothing that has a name.
    pub const EDITS: Self = Self::Presses(Vec::new());

    /// For a command that is in no tree, such as a tray menu's.
    pub fn of_command(name: &str) -> Self {
        Self::Presses(vec![Press::named(name, Question::None)])
    }

    /// Adds to what it presses, if it operates the app.
    pub fn with(self, more: impl IntoIterator<Item = Press>) -> Self {
        match self {
            Self::Presses(presses) => Self::Presses(presses.into_iter().chain(more).collect()),
            other => other,
        }
    }

    pub fn presses(&self) -> &[Press] {
        match self {
            Self::Opens(presses) | Self::Presses(presses) => presses,
            Self::Nothing | Self::Unknown(_) => &[],
        }
    }
}

impl Press {
    pub fn of(node: &Found, evidence: Evidence) -> Self {
        let context = Context::of(node);
        Self { name: node.name.clone(), label: node.label(), evidence, area: node.visible, context }
    }

    /// A control that is in no tree.
    pub fn named(name: &str, question: Question) -> Self {
        let (label, context) = (quote_short(name, 60), Context { question, ..Context::default() });
        Self { name: name.into(), label, evidence: Evidence::Control, area: None, context }
    }

    /// Words that are drawn. Outside a button or a menu they may as well be data.
    pub fn drawn(words: &str, area: Rect, is_a_control: bool, question: Question) -> Option<Self> {
        let evidence = if is_a_control { Evidence::Control } else { Evidence::Row };
        let context = Context { question, field: None, is_among_data: true };
        may_be_command(words).then(|| Self {
            evidence,
            area: Some(area),
            context,
            ..Self::named(words, Question::None)
        })
    }
}

fn may_be_command(words: &str) -> bool {
    words.split_whitespace().count() <= MAX_WORDS_OF_A_COMMAND && !is_file_name(words)
}

/// `tree` is absent for a window that has none. Nothing there has a name to judge.
pub fn effect(tree: Option<&Rc<Tree>>, input: Input<'_>) -> Effect {
    let Some(tree) = tree else {
        return if matches!(input, Input::Wheel(_)) { Effect::Nothing } else { Effect::EDITS };
    };
    match input {
        Input::Press { spot, button, target, is_on_top } => pointer::press(tree, spot, button, target, is_on_top),
        Input::Release(spot) => pointer::release(tree, spot),
        Input::Wheel(spot) => pointer::wheel(tree, spot),
        Input::Key(chord) => keys::key(tree, chord),
        Input::Text(text) => keys::text(tree, text),
        Input::Action { node, name } => action(node, name),
    }
}

fn action(node: &Found, name: &str) -> Effect {
    // Activating a field is the same as Enter in it.
    let own = if node.role == Role::Textbox { keys::submitted_from(node) } else { activated(node) };
    let Effect::Presses(mut presses) = own else { return own };
    if !node.role.is_control() {
        presses.push(Press::of(node, Evidence::Control));
    }
    // An action may itself be called "delete".
    presses.push(Press { name: name.into(), context: Context::default(), ..Press::of(node, Evidence::Control) });
    if only_opens(node) { Effect::Opens(presses) } else { Effect::Presses(presses) }
}

/// The buttons of a window, if it is a dialog.
pub fn answers_in(tree: &Rc<Tree>) -> Vec<Press> {
    let buttons = tree.all().filter(|node| tree.root().role == Role::Dialog && node.role == Role::Button);
    buttons.map(|button| Press::of(&button, Evidence::Control)).collect()
}

/// What pressing an element sets off: the element itself, and the controls that it is a part of.
pub fn activated(node: &Found) -> Effect {
    Effect::Presses(node.self_and_ancestors().filter_map(|it| as_press(&it)).collect())
}

fn as_press(node: &Found) -> Option<Press> {
    let evidence = match node.role {
        _ if node.is_pressable() => Evidence::Control,
        Role::Option => Evidence::Choice,
        _ if node.is_clickable => Evidence::Choice,
        _ if node.is_row() && has_handler(node) && !node.is_editable() => Evidence::Choice,
        Role::ListItem if !node.is_in_page() => Evidence::Row,
        _ => return None,
    };
    (evidence == Evidence::Control || may_be_command(&node.name)).then(|| Press::of(node, evidence))
}

/// Whether a page listens for clicks on the element, or on something around it.
pub fn has_handler(node: &Found) -> bool {
    node.is_in_page() && node.actions.iter().any(|action| action.starts_with("click"))
}

pub fn is_file_name(name: &str) -> bool {
    let is_extension = |end: &str| (1..=5).contains(&end.len()) && end.chars().all(|c| c.is_ascii_alphanumeric());
    let has_extension =
        |word: &str| word.rsplit_once('.').is_some_and(|(_, end)| is_extension(end) && end.parse::<u32>().is_err());
    name.split_whitespace().any(has_extension)
}

fn only_opens(node: &Found) -> bool {
    use aquarium_protocols::element::State::{Collapsed, Expanded};
    node.opens_menu || node.role == Role::Combobox || node.is(Expanded) || node.is(Collapsed)
}

/// A gap that could hide what the input reaches. Rows that are far out of view cannot.
fn hiding(gap: Option<Gap>) -> Option<Effect> {
    gap.filter(|gap| !gap.is_about_rows()).map(|gap| Effect::Unknown(gap.reason()))
}

/// The options of a closed combo box, which are only in a tree that reaches everything.
fn options_of(combo: &Found) -> Result<Vec<Found>, Effect> {
    if combo.tree.reach != crate::Reach::Everything {
        return Err(Effect::Unknown("the options of the combo box are out of view"));
    }
    match hiding(combo.gap_inside()) {
        Some(unknown) => Err(unknown),
        None => Ok(combo.descendants().filter(|it| it.role == Role::Option).collect()),
    }
}

/// What changing a closed combo box may choose. `pick` is given its options and the index of the current one.
fn choosing(combo: &Found, pick: impl FnOnce(&[Found], Option<usize>) -> Vec<Found>) -> Effect {
    let options = match options_of(combo) {
        Ok(options) => options,
        Err(unknown) => return unknown,
    };
    let current = options.iter().position(|option| Some(&option.name) == combo.value.as_ref());
    Effect::Presses(pick(&options, current).iter().filter_map(as_press).collect())
}
