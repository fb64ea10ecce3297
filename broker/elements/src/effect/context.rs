//! What a person would read before pressing a control: the question that it answers, and the field that it sends.

use aquarium_protocols::{Rect, role::Role};

use super::hiding;
use crate::{Found, Presence, Tree};

/// Outside a dialog, a question is among this many elements before its answers.
const MAX_ELEMENTS_BEFORE: usize = 8;
/// A dialog with more fields or more text than this is a form or a document, and only what it asks counts.
const MAX_FIELDS_OF_A_QUESTION: usize = 3;
const MAX_QUESTION_BYTES: usize = 3000;
/// In pixels, a question ends within this many lines above its answers.
const MAX_LINES_ABOVE: i32 = 12;
/// A question is unread if any of its phrases is less sure than this.
const LEAST_CONFIDENCE: f64 = 0.6;
const MAX_LETTERS_OF_AN_ICON: usize = 3;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Question {
    /// It answers none, as a menu item or an option does not.
    #[default]
    None,
    /// The words of its dialog, a line for each text.
    OfDialog(String),
    /// The words just before it, or those of a dialog that has a form or a list. They may be about something else.
    Before(String),
    /// It may answer one that only the pixels tell.
    Unread { is_in_dialog: bool },
}

/// The one field that comes directly before a button.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    pub name: String,
    pub is_multi_line: bool,
    /// The page says so.
    pub is_for_search: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Context {
    pub question: Question,
    pub field: Option<Field>,
    /// It is in a web page, or is only drawn. There a row or a comment may be stored data, which no Undo brings back.
    pub is_among_data: bool,
}

impl Context {
    pub(super) fn of(node: &Found) -> Self {
        let is_among_data = node.is_in_page();
        if node.role.is_menu_item() || node.role == Role::Option || node.is_row() {
            return Self { is_among_data, ..Self::default() };
        }
        Self { question: question_of(node), field: field_before(node), is_among_data }
    }
}

pub(super) fn dialog_of(node: &Found) -> Option<Found> {
    node.ancestors().find(|above| matches!(above.role, Role::Dialog | Role::Alert))
}

pub(super) fn is_field(node: &Found) -> bool {
    node.role.is_checkable() || matches!(node.role, Role::Textbox | Role::Combobox | Role::Slider | Role::SpinButton)
}

/// What an element says to the reader. A message may be in a field that cannot be edited.
fn words_of(node: &Found) -> Option<String> {
    let is_part = node.ancestors().any(|above| above.role.is_control() || above.role == Role::Table);
    let words = match node.role {
        _ if is_part || node.is_editable() || node.presence == Presence::InClosedMenu => None,
        Role::Textbox => node.value.as_ref(),
        role if role.is_static_text() || role == Role::Alert => Some(&node.name),
        _ => None,
    };
    words.filter(|words| !words.trim().is_empty()).cloned()
}

fn question_of(control: &Found) -> Question {
    let Some(dialog) = dialog_of(control) else { return words_before(control) };
    let mut texts: Vec<String> = dialog.descendants().filter_map(|node| words_of(&node)).collect();
    texts.retain(|text| *text != dialog.name);
    let fields = dialog.descendants().filter(|node| is_field(node) || node.role == Role::Tab).count();
    let has_a_list = dialog.descendants().any(|node| node.is_row());
    let is_cut = hiding(dialog.gap_inside()).is_some();
    let is_in_dialog = control.role == Role::Button;
    let is_a_form =
        fields > MAX_FIELDS_OF_A_QUESTION || texts.iter().map(String::len).sum::<usize>() > MAX_QUESTION_BYTES;
    if is_cut || (texts.is_empty() && fields == 0 && !has_a_list && !dialog.name.contains(['?', '？'])) {
        return Question::Unread { is_in_dialog };
    }
    if is_a_form {
        texts.retain(|text| text.contains(['?', '？']));
    }
    let text = [vec![dialog.name.clone()], texts].concat().join("\n").trim().into();
    if is_in_dialog && !is_a_form && !has_a_list { Question::OfDialog(text) } else { Question::Before(text) }
}

/// The elements before a control and the others of its row, nearest first.
fn before(control: &Found) -> impl Iterator<Item = Found> {
    let is_answer = |node: &Found| node.self_and_ancestors().any(|it| it.is_pressable() || it.is_clickable);
    let earlier = (1..control.index).rev().map(|index| control.tree.at(index));
    earlier.filter(|node| !node.contains(control)).take(10 * MAX_ELEMENTS_BEFORE).skip_while(is_answer)
}

fn words_before(control: &Found) -> Question {
    let mut lines = Vec::new();
    for node in before(control).take(MAX_ELEMENTS_BEFORE) {
        if node.role == Role::Button || node.is_row() || node.role.is_menu_item() {
            break;
        }
        lines.extend(words_of(&node).or_else(|| Some(node.name.clone()).filter(|_| node.role == Role::Textbox)));
        if node.role == Role::Heading {
            break;
        }
    }
    lines.retain(|line| !line.is_empty());
    lines.reverse();
    Question::Before(lines.join("\n"))
}

fn field_before(button: &Found) -> Option<Field> {
    let form = button.ancestors().find(|above| matches!(above.role, Role::Form | Role::Search));
    let mut fields: Vec<Found> = match &form {
        Some(form) => form.descendants().filter(|it| it.is_text_field()).collect(),
        None => before(button).take_while(|it| !it.is_pressable()).take(3).filter(|it| it.is_text_field()).collect(),
    };
    let field = fields.pop().filter(|last| fields.is_empty() || last.is_multi_line())?;
    Some(Field {
        name: format!("{} {}", form.map(|form| form.name.clone()).unwrap_or_default(), field.name).trim().into(),
        is_multi_line: field.is_multi_line(),
        is_for_search: field.is_for_search || field.ancestors().any(|above| above.role == Role::Search),
    })
}

/// The words that a window draws above a button. `drawn` is what was read from its pixels.
pub fn drawn_question(drawn: &Tree, button: Rect, is_in_dialog: bool) -> Question {
    let (mut text, mut last_bottom) = (if is_in_dialog { drawn.window.title.clone() } else { String::new() }, 0);
    let start = text.len();
    for (node, area) in drawn.nodes[1..].iter().filter_map(|node| Some((node, node.bounds?))) {
        let is_icon = node.name.chars().count() <= MAX_LETTERS_OF_AN_ICON && area.width <= area.height * 5 / 4;
        let is_near = is_in_dialog || button.y - area.bottom() <= MAX_LINES_ABOVE * area.height;
        if area.centre().y < button.y && is_near && !is_icon {
            if is_in_dialog && node.details.confidence.is_some_and(|it| it < LEAST_CONFIDENCE) {
                return Question::Unread { is_in_dialog };
            }
            text.push(if area.centre().y < last_bottom { ' ' } else { '\n' });
            text += &node.name;
            last_bottom = area.bottom();
        }
    }
    match is_in_dialog {
        true if text.len() == start => Question::Unread { is_in_dialog },
        true => Question::OfDialog(text.trim().into()),
        false => Question::Before(text.trim().into()),
    }
}
