//! What a selector may ask that a tree does not tell.

use std::rc::Rc;

use aquarium_protocols::{
    Code, Error, Result,
    element::State,
    locator::{By, Words},
    pattern::Pattern,
    role::Role,
    selector::{Selector, Step, Test},
};

use crate::{
    Found, Gap, Tree,
    locate::{can_have_a_label, has_role, has_text, inner_text, matching, name_of, tag_of},
    select, text, words,
};

/// ARIA takes what is in some roles for decoration.
pub fn hides_its_words(node: &Found) -> bool {
    node.markup.as_ref().is_some_and(|it| {
        let has_such_a_role = ["img", "meter", "progressbar", "separator", "slider"].contains(&&*it.role);
        has_such_a_role && !["hr", "img"].contains(&&*it.tag.name) && it.inner_text().is_empty()
    })
}

pub const RESTYLED: &str =
    "those words are there in capitals, and the browser does not say whether a style made them so";

/// Whether a text of a page's element would fit, were it not all in capitals.
pub fn may_be_restyled(node: &Found, text: &str, words: &Words) -> bool {
    let test = || match &words.test {
        Test::Matches(it) => Pattern::new(&format!("(?i){}", it.as_str())).map_or(words.test.clone(), Test::Matches),
        plain => plain.clone(),
    };
    let is_in_capitals = text.contains(char::is_uppercase) && !text.contains(char::is_lowercase);
    node.markup.is_some()
        && is_in_capitals
        && !words.ignores_case
        && !words::fit(words, text)
        && words::fit(&Words { test: test(), ignores_case: true }, text)
}

/// A browser tells nothing of a page but its modal `dialog`, and a locator would match the rest too.
pub(crate) fn doubt_from_modal(tree: &Rc<Tree>, selector: &Selector) -> Option<&'static str> {
    let is_modal = |it: Found| it.is(State::Modal) && tag_of(&it) == Some("dialog");
    let first = selector.0.first().filter(|_| selector.is_locator() && tree.all().any(is_modal))?;
    let is_dialog = matches!(&first.by, Some(By::Role { role, .. }) if role.ends_with("dialog"));
    let is_within = selector.0.len() > 1 && !select::select(tree, &Selector(vec![first.clone()])).found.is_empty();
    (!is_dialog && !is_within).then_some(BEHIND_DIALOG)
}

pub const BEHIND_DIALOG: &str = "the page behind a dialog or a menu is not told, so look within that or close it first";
/// In logical pixels.
const LEAST_BUTTON_HEIGHT: f64 = 20.0;

/// A dialog that is all that its page tells. A browser leaves out what is behind a modal `dialog`, and pages that make
/// their own do so with `aria-hidden` or `inert`. They may spare their notices.
pub fn dialog_hiding_its_page(tree: &Rc<Tree>) -> Option<Found> {
    let is_dialog = |it: &Found| {
        it.role == Role::Dialog || (it.role == Role::Alert && it.descendants().any(|it| it.role.is_control()))
    };
    let Some(dialog) = tree.all().rfind(|it| is_dialog(it) && it.is_in_page()) else {
        return list_hiding_its_page(tree);
    };
    let is_content = |it: &Found| it.role.is_control() || it.role == Role::Heading;
    let is_outside = |it: &Found| !it.ancestors().any(|above| is_dialog(&above));
    (!dialog.page()?.descendants().any(|it| is_content(&it) && is_outside(&it))).then_some(dialog)
}

/// The same for an open menu or list. It hangs below its button, and so below the top of a page that tells nothing else.
fn list_hiding_its_page(tree: &Rc<Tree>) -> Option<Found> {
    let list = tree.all().find(|it| matches!(it.role, Role::Listbox | Role::Menu) && it.is_in_page())?;
    let (page, is_content) = (list.page()?, |it: &Found| it.role.is_control() || it.role.is_static_text());
    let is_in_a_list = |it: &Found| it.self_and_ancestors().any(|it| matches!(it.role, Role::Listbox | Role::Menu));
    let hangs = f64::from(list.bounds?.y.saturating_sub(page.bounds?.y)) > LEAST_BUTTON_HEIGHT * tree.scale;
    (hangs && page.descendants().filter(is_content).all(|it| is_in_a_list(&it))).then_some(list)
}

/// Why a match may be behind a dialog. No action could reach it there, so that matters only to absences and counts.
pub(crate) fn doubt_from_dialog(tree: &Rc<Tree>, selector: &Selector) -> Option<&'static str> {
    // Playwright's roles leave out what a page hides from the tree.
    let is_exempt = |first: &Step| {
        matches!(first.by, Some(By::Role { .. })) || (selector.0.len() == 1 && first.role == Some(Role::Window))
    };
    let dialog = dialog_hiding_its_page(tree).filter(|_| !selector.0.first().is_some_and(is_exempt))?;
    let is_told = |steps: usize| {
        let scopes = select::select(tree, &Selector(selector.0[..steps].into())).found;
        match steps == selector.0.len() {
            true => scopes.iter().any(|it| it.index == dialog.index),
            false => !scopes.is_empty() && !scopes.iter().any(|scope| scope.contains(&dialog)),
        }
    };
    (!(1..=selector.0.len()).any(is_told)).then_some(BEHIND_DIALOG)
}

/// Why a locator may match what the tree does not tell.
pub(crate) fn doubt(tree: &Rc<Tree>, selector: &Selector) -> Option<&'static str> {
    let may_be_tagged = |node: &Found, words: &Words| match (&node.markup, &words.test) {
        (Some(markup), _) if markup.is_bare => {
            has_text(node, words) && node.ancestors().next().is_some_and(|parent| !has_text(&parent, words))
        }
        (Some(_), Test::Equals(whole)) if !node.profile.reading.has_text_runs && !node.is_interactive() => {
            node.own_text.as_ref().is_some_and(|it| words::contains(&it.text, whole)) && !has_text(node, words)
        }
        // An editor is told as one text.
        (Some(_), Test::Equals(whole)) if node.role == Role::Textbox => {
            has_text(node, &Words { test: Test::Contains(whole.clone()), ..*words }) && !has_text(node, words)
        }
        _ => false,
    };
    let is_restyled = |it: Found, by: &By| match by {
        By::Text(words) => inner_text(&it).is_some_and(|text| may_be_restyled(&it, &text, words)),
        By::Role { role, name: Some(words), .. } => may_be_restyled(&it, name_of(&it), words) && has_role(&it, role),
        By::Label(words) => may_be_restyled(&it, name_of(&it), words) && can_have_a_label(&it),
        _ => false,
    };
    let is_in_text_area =
        |it: &Found, words: &Words| tag_of(it) == Some("textarea") && words::fit(words, &text::of(it).text);
    let hides_placeholders =
        || tree.all().any(|it| it.is_text_field()) && tree.all().all(|it| it.placeholder.is_empty());
    let of_step = |step: &Step| match step.by.as_ref()? {
        by if by.words().is_some_and(|it| !it.ignores_case) && tree.all().any(|it| is_restyled(it, by)) => {
            Some(RESTYLED)
        }
        By::Text(words) if tree.all().any(|it| may_be_tagged(&it, words)) => Some(
            "those words are part of a longer text, and the browser does not say whether they have a tag of their own",
        ),
        By::Text(words) if tree.all().any(|it| is_in_text_area(&it, words)) => {
            Some("a text area has those words, and the browser does not say whether they were typed")
        }
        By::Text(_) if tree.all().any(|it| it.is(State::Password) && it.is_multi_line()) => {
            Some("a text area holds a secret, so it is never read")
        }
        By::Placeholder(_) if !tree.is_browser() && hides_placeholders() => {
            Some("a toolkit may not tell a field's placeholder")
        }
        _ => None,
    };
    doubt_from_modal(tree, selector).or_else(|| selector.all_steps().into_iter().find_map(of_step))
}

/// Whether some drawn words are those of the element that is there, though it is no match: a field's value, say.
pub fn is_told(tree: &Rc<Tree>, drawn: &Found, wanted: &Words) -> bool {
    let part = wanted.plain().map(|part| Words { test: Test::Contains(part.into()), ignores_case: true });
    let has_them = |node: &Found| {
        let texts = [&*node.name, &node.placeholder, &text::of(node).text];
        texts.iter().flat_map(|it| it.lines()).any(|line| words::fit(part.as_ref().unwrap_or(wanted), line))
    };
    let is_there = |node: &Found| node.visible.zip(drawn.bounds).is_some_and(|(a, b)| a.intersection(b).is_some());
    let is_innermost = |node: &Found| !tree.children(node.index).any(|child| has_them(&tree.at(child)));
    tree.all().skip(1).any(|it| it.role != Role::Document && is_there(&it) && has_them(&it) && is_innermost(&it))
}

/// Whether some drawn words are the name of what they are drawn on, such as a group or the window.
pub fn is_a_title(tree: &Rc<Tree>, drawn: &Found) -> bool {
    let is_there = |it: &Found| drawn.bounds.is_some_and(|words| it.shows_at(words.centre()));
    let is_current = |it: &Found| it.ancestors().all(|it| it.gap != Some(Gap::StaleRows));
    !select::named(tree.all().filter(|it| is_there(it) && is_current(it)), &drawn.name).is_empty()
}

/// Refuses a locator that asks what a window never tells.
pub fn check_is_told(tree: &Rc<Tree>, selector: &Selector) -> Result<()> {
    let has_page = || tree.nodes.iter().any(|it| it.markup.is_some());
    let untold = selector.all_steps().into_iter().find_map(|step| match step.by.as_ref()? {
        by @ By::TestId { in_pages: false, .. } if has_page() && matching(tree.all().collect(), by).is_empty() => {
            Some((
                "a page does not tell its data-testid attributes",
                "Use `get_by_role`, or give the element an id and set `test_id_attribute` to \"id\".",
            ))
        }
        By::Role { level: Some(_), .. } if !has_page() => Some(("only a page tells levels", "Leave `level` out.")),
        _ => None,
    });
    untold.map_or(Ok(()), |(message, hint)| Err(Error::new(Code::ActionNotSupported, message, hint)))
}
