//! Which elements a locator's step matches. In a page that is Playwright's rule, and elsewhere the nearest to it.

use aquarium_protocols::{
    element::State,
    locator::{By, Words},
    role::Role,
    selector::{Selector, Test},
};

use crate::{
    Found, Presence,
    build::content,
    dates::{self, Part},
    drawn, select, target, text, words,
};

pub(crate) fn matching(mut found: Vec<Found>, by: &By) -> Vec<Found> {
    match by {
        By::Role { role, name, level } => found.retain(|node| {
            let has_level = || node.markup.as_ref().is_some_and(|it| it.tag.level == *level);
            has_role(node, role)
                && name.as_ref().is_none_or(|it| has_name(node, it))
                && (level.is_none() || has_level())
        }),
        By::Text(words) => {
            found.retain(|node| shows(node, words));
            let next: Vec<usize> = found.iter().skip(1).map(|node| node.index).collect();
            let mut next = next.into_iter();
            found.retain(|node| next.next().is_none_or(|next| next >= node.end));
        }
        By::Label(words) => {
            found.retain(|node| can_have_a_label(node) && has_name(node, words));
            // A toolkit does not say whether a name is a label's, so a field wins over a button or a header.
            let is_sure = |it: &Found| it.markup.is_some() || content::is_field(it.role) || it.role.is_checkable();
            if found.iter().any(|it| it.markup.is_none() && is_sure(it)) {
                found.retain(is_sure);
            }
        }
        By::Placeholder(words) => found.retain(|it| !it.placeholder.is_empty() && words::fit(words, &it.placeholder)),
        By::AltText(words) => found.retain(|node| has_role(node, "img") && has_name(node, words)),
        By::TestId { id, in_pages } => found.retain(|node| {
            let own = &node.details.id;
            !own.is_empty() && (*in_pages || !node.is_in_page()) && words::pass_exactly(&id.test, own)
        }),
        By::Either(..) | By::Both(..) => {}
    }
    // What a closed menu holds would be the twin of much that shows. A page's options count, as they do in Playwright.
    if found.iter().any(is_counted) {
        found.retain(is_counted);
    }
    found
}

pub fn is_counted(node: &Found) -> bool {
    node.presence != Presence::InClosedMenu || node.markup.as_ref().is_some_and(|it| it.role == "option")
}

/// In view or not.
pub fn is_visible(node: &Found) -> bool {
    let is_blank = |it: &Found| !it.is_interactive() && inner_text(it).is_some_and(|it| it.is_empty());
    let has_no_size =
        |it: Found| it.bounds.map_or_else(|| it.role != Role::Image && is_blank(&it), |it| it.area() == 0);
    let is_folded = node.markup.as_ref().is_some_and(|it| it.has_no_size);
    node.presence != Presence::InClosedMenu
        && !is_folded
        && !(node.is_in_page() && node.self_and_descendants().all(has_no_size))
}

pub fn role_of(node: &Found) -> String {
    let is_in_grid =
        || node.ancestors().find(|it| it.role == Role::Table).is_some_and(|it| role_of(&it).ends_with("grid"));
    match &node.markup {
        Some(markup) if markup.role == "cell" && is_in_grid() => "gridcell".into(),
        Some(markup) if node.role != Role::Document => markup.role.clone(),
        _ => node.role.name().into(),
    }
}

pub fn has_role(node: &Found, role: &str) -> bool {
    let ours = Role::parse(role);
    let is_aria = !matches!(ours, Some(Role::Canvas | Role::Label | Role::Text | Role::Terminal | Role::Window));
    match node.markup.is_some() && is_aria {
        true => role_of(node) == role,
        false => !node.is_unlisted && ours.is_some_and(|role| select::has_role(node, role)),
    }
}

pub fn name_of(node: &Found) -> &str {
    node.markup.as_ref().filter(|it| !it.role.is_empty() || it.is_labelled()).map_or(&node.name, |it| &it.name)
}

fn has_name(node: &Found, words: &Words) -> bool {
    let is_drawn = |name: &str| drawn::reads_as(&node.name, name) || drawn::wraps_as(node, name);
    match &node.markup {
        Some(_) => words::fit(words, name_of(node)),
        None if node.is_from_pixels() && words.plain().is_some_and(is_drawn) => true,
        None => text::names_of(node).any(|name| words::fit(words, name)),
    }
}

pub(crate) fn can_have_a_label(node: &Found) -> bool {
    // In pixels, a field is found from its label's words.
    let is_named_part = !node.name.is_empty() && (!node.role.is_static_text() || node.is_from_pixels());
    node.markup.as_ref().map_or(node.parent.is_some() && is_named_part, |it| it.is_labelled())
}

/// Whether it is an element, and the words are drawn in it.
fn shows(node: &Found, words: &Words) -> bool {
    use Role::{Alert, Combobox, Generic, Group, Row, Status, Terminal, Textbox, Tooltip};
    if let Some(markup) = &node.markup {
        return !markup.is_bare && has_text(node, words);
    }
    let is_document = node.role == Terminal || node.is_multi_line() || node.is(State::Readonly);
    match node.role {
        _ if node.parent.is_none() => false,
        _ if node.is_spreadsheet_cell() => node.value.is_some() && has_text(node, words),
        // What is typed into a field is its value.
        Terminal | Textbox => is_document && has_text(node, words),
        Combobox => !node.is_editable() && has_text(node, words),
        _ if text::holds_a_value(node) => false,
        role => {
            let draws_its_name = role.is_static_text() || role.is_control() || node.is_cell();
            let line = text::line_of(node);
            (draws_its_name || matches!(role, Alert | Generic | Group | Row | Status | Tooltip))
                && (has_name(node, words) || (!line.is_empty() && words::fit(words, &line)))
        }
    }
}

/// Whether all the text in an element fits.
pub fn has_text(node: &Found, words: &Words) -> bool {
    match &node.markup {
        Some(markup) => markup.texts().iter().any(|text| words::fit(words, text)),
        None => words::fit(words, &inner_text(node).unwrap_or_else(|| text::of(node).text)),
    }
}

/// The value of a page's field for a number or a day, as HTML has it.
pub fn html_value(field: &Found) -> Option<String> {
    match field.role {
        _ if tag_of(field) != Some("input") => None,
        Role::SpinButton => field.own_text.as_ref().map(|it| it.text.clone()),
        _ => date_of(field),
    }
}

fn date_of(field: &Found) -> Option<String> {
    let boxes = target::boxes_of(field);
    let number = |part: Part| {
        let own = boxes.iter().find(|it| dates::part_of(&it.name, None, &[]) == Some(part))?;
        Some(own.value.as_deref().and_then(dates::number_in).unwrap_or(0))
    };
    let (year, month, day) = (number(Part::Year)?, number(Part::Month)?, number(Part::Day)?);
    let is_filled = ![year, month, day].contains(&0);
    (boxes.len() == 3).then(|| if is_filled { format!("{year:04}-{month:02}-{day:02}") } else { String::new() })
}

/// `None` where it is all the text in the element. GTK 3 puts a tab's page in the tab.
pub fn inner_text(node: &Found) -> Option<String> {
    node.markup.as_ref().map(|it| it.inner_text()).or_else(|| (node.role == Role::Tab).then(|| node.name.clone()))
}

/// The name of its tag, in a page.
pub fn tag_of(node: &Found) -> Option<&str> {
    node.markup.as_ref().map(|it| &*it.tag.name)
}

fn text_wanted_by(selector: &Selector) -> Option<&Words> {
    if let Some(By::Text(words)) = &selector.0.last()?.by { Some(words) } else { None }
}

/// Where to press a match. Its words may be in a `span` that is not told, and that fills only a part of it.
pub fn aim(node: &Found, selector: &Selector) -> Found {
    let Some(words) = text_wanted_by(selector).filter(|_| !node.is_interactive()) else { return node.clone() };
    let runs = || node.descendants().filter(|it| tag_of(it) == Some("") && it.parent == Some(node.index));
    runs().find(|run| has_text(run, words)).or_else(|| runs().next()).unwrap_or_else(|| node.clone())
}

/// Whether the words are only a part of a match's text, and its browser does not say which.
pub(crate) fn is_matched_in_part(node: &Found, selector: &Selector) -> bool {
    let is_all = |part: &str| has_text(node, &Words { test: Test::Equals(part.into()), ignores_case: true });
    let has_no_runs = node.markup.is_some() && !node.profile.reading.has_text_runs && !node.is_interactive();
    has_no_runs && text_wanted_by(selector).and_then(Words::plain).is_some_and(|part| !is_all(part))
}
