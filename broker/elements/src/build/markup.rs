//! A page's objects as the elements of its markup, which is how Playwright's locators see them.

use std::rc::Rc;

use aquarium_protocols::{Rect, role::Role};

use super::{content::EMBEDDED, flatten::Branch, prose};
use crate::{
    Node,
    raw::{Display, Flags, RawNode, RawRole, Tag},
    text,
};

/// In a text, where the markup may or may not have white space. Each stands for more of a break than the one before.
const SEAM: char = '\u{1c}';
const CELL: char = '\u{1d}';
const BLOCK: char = '\u{1e}';
const PARAGRAPH: char = '\u{1f}';

/// The roles that HTML gives its tags, where a browser's tree has another or none.
const ROLES: &[(&str, &[&str])] = &[
    ("article", &["article"]),
    ("blockquote", &["blockquote"]),
    ("button", &["button"]),
    ("caption", &["caption"]),
    ("cell", &["td"]),
    ("code", &["code"]),
    ("definition", &["dd"]),
    ("deletion", &["del"]),
    ("dialog", &["dialog"]),
    ("emphasis", &["em"]),
    ("figure", &["figure"]),
    ("group", &["details", "fieldset", "optgroup"]),
    ("heading", &["h1", "h2", "h3", "h4", "h5", "h6"]),
    ("img", &["img", "svg"]),
    ("insertion", &["ins"]),
    ("list", &["menu", "ol", "ul"]),
    ("listitem", &["li"]),
    ("meter", &["meter"]),
    ("option", &["option"]),
    ("paragraph", &["p"]),
    ("row", &["tr"]),
    ("separator", &["hr"]),
    ("status", &["output"]),
    ("strong", &["strong"]),
    ("subscript", &["sub"]),
    ("superscript", &["sup"]),
    ("table", &["table"]),
    ("term", &["dfn", "dt"]),
    ("time", &["time"]),
];
const TAGS_WITH_TOLD_ROLES: &[&str] = &["a", "area", "input", "progress", "select", "textarea", "th"];
const NAMED_BY_TEXT: &[&str] = &["cell", "columnheader", "gridcell", "row", "rowheader", "tooltip"];

#[derive(Clone, Default)]
pub struct Markup {
    pub tag: Tag,
    /// Its ARIA role, if it has one.
    pub role: String,
    pub name: String,
    /// All the text in it, with marks for the breaks.
    text: String,
    /// Some of that is in no element within it.
    has_own_words: bool,
    /// It is a run of text, and no element.
    pub is_bare: bool,
    /// It has no width or no height, whatever bounds are told.
    pub has_no_size: bool,
}

fn is_mark(c: char) -> bool {
    (SEAM..=PARAGRAPH).contains(&c)
}

impl Markup {
    pub(super) fn can_be_located(&self) -> bool {
        !self.is_bare && (self.has_own_words || !self.role.is_empty() || self.is_labelled())
    }

    /// Whether a label, `aria-label` or `aria-labelledby` names it.
    pub fn is_labelled(&self) -> bool {
        let is_named_otherwise = ["body", "fieldset", "figure", "img", "option", "table"].contains(&&*self.tag.name);
        let is_by_label = match &*self.tag.name_from {
            "" => self.tag.has_own_name,
            from => ["attribute", "related-element"].contains(&from),
        };
        is_by_label && !is_named_otherwise
    }

    /// Its text with white space at every break, and with none.
    pub fn texts(&self) -> [String; 2] {
        [self.text.replace(is_mark, " "), self.text.replace(is_mark, "")]
    }

    /// As the DOM's `innerText` has it.
    pub fn inner_text(&self) -> String {
        let (mut text, mut pending) = (String::new(), None);
        for c in self.text.trim_matches(|c| is_mark(c) || c == ' ').chars() {
            if is_mark(c) {
                pending = pending.max(Some(c));
            } else if c != ' ' || pending.is_none_or(|it| it == SEAM) {
                match pending.take() {
                    Some(SEAM) if !c.is_whitespace() && !text.ends_with(char::is_whitespace) => text.push(' '),
                    None | Some(SEAM) => {}
                    Some(mark) => {
                        text.truncate(text.trim_end_matches(' ').len());
                        text.push_str(["\t", "\n", "\n\n"][mark as usize - CELL as usize]);
                    }
                }
                text.push(c);
            }
        }
        text
    }
}

fn role_of(tag: &Tag, node: &Node) -> String {
    let by_tag = ROLES.iter().find(|(_, tags)| tags.contains(&&*tag.name)).map(|(role, _)| *role);
    let role = match &*tag.role {
        "image" => "img",
        "" if node.raw_role == RawRole::DateEditor => "textbox",
        "" if node.is_for_search && node.role == Role::Textbox => "searchbox",
        "" if TAGS_WITH_TOLD_ROLES.contains(&&*tag.name) && !node.role.is_static_text() => node.role.name(),
        "" => by_tag.unwrap_or_default(),
        told => told,
    };
    role.into()
}

fn is_run(node: &Node) -> bool {
    node.raw_role == RawRole::Static && node.markup.as_ref().is_some_and(|it| it.tag.name.is_empty())
}

/// Chromium tells no `span` or `b`, only the run of text in it. A run is taken to be one, unless it is all of its
/// parent's text, or runs on into a space or a line break.
fn mark_bare_runs(children: &mut [Branch]) {
    let is_alone = children.iter().flat_map(|it| &it.node.markup).filter(|it| !it.text.is_empty()).count() == 1;
    let breaks: Vec<bool> = children.iter().map(|it| it.node.raw_name == "\n").collect();
    for (index, Branch { node, .. }) in children.iter_mut().enumerate().filter(|(_, it)| is_run(&it.node)) {
        let is_at_a_break = breaks.iter().take(index + 2).skip(index.saturating_sub(1)).any(|it| *it);
        let is_bare = is_alone || is_at_a_break || node.raw_name.trim() != node.raw_name;
        node.markup.iter_mut().for_each(|markup| Rc::make_mut(markup).is_bare = is_bare);
    }
}

/// Chromium gives an element of no size the bounds of its children, which then do not show. If they have no size
/// either, it gives those of an ancestor, and the element does not show itself.
fn mark_borrowed_bounds(branch: &mut Branch) -> bool {
    let told = |it: &Branch| it.node.reported.map(|(_, rect)| rect);
    let shows = |it: &Branch| it.node.flags.contains(Flags::SHOWING);
    let Some(all) = branch.children.iter().filter_map(told).reduce(Rect::union) else { return false };
    let any_shows = branch.children.iter().any(shows);
    for child in branch.children.iter_mut().filter(|it| any_shows && !shows(it) && told(it) == Some(all)) {
        child.node.markup.iter_mut().for_each(|markup| Rc::make_mut(markup).has_no_size = true);
    }
    shows(branch) && !any_shows && told(branch) == Some(all)
}

/// A browser makes the parts of a date field or a player, and no locator sees them.
fn mark_as_built_in(parts: &mut [Branch]) {
    for part in parts {
        part.node.markup = Some(Rc::new(Markup { is_bare: true, ..Markup::default() }));
        mark_as_built_in(&mut part.children);
    }
}

/// The text that an object has apart from its children, with a placeholder for each of those if it is told where.
fn own_text(raw: &RawNode, tag: &Tag, branch: &Branch) -> String {
    let (node, told) = (&branch.node, raw.text.as_ref().map_or("", |it| &it.text));
    let has_runs = node.profile.reading.has_text_runs;
    match &*tag.name {
        name if name.starts_with("::") => String::new(),
        // Chromium leaves out the label of a tick box.
        "input" if node.role.is_checkable() && tag.name_from == "related-element" => {
            format!("{SEAM}{}{SEAM}", raw.name)
        }
        "input" | "textarea" | "select" if node.role != Role::Button => String::new(),
        _ if node.role == Role::Textbox => text::value_of(node).text,
        "li" if !has_runs => {
            let is_marker = |word: &str| {
                matches!(word, "•" | "◦" | "▪") || word.strip_suffix('.').is_some_and(|it| it.parse::<u32>().is_ok())
            };
            told.split_once(' ').filter(|(first, _)| is_marker(first)).map_or(told, |(_, rest)| rest).into()
        }
        _ if has_runs && !branch.children.is_empty() => String::new(),
        name if told.is_empty() && branch.children.is_empty() && (name == "option" || !tag.has_own_name) => {
            raw.name.clone()
        }
        // Its text was not read, since its name has it.
        _ if raw.text.is_none() && branch.children.is_empty() && node.role.is_static_text() => raw.name.clone(),
        _ => told.into(),
    }
}

fn add_child(text: &mut String, child: &Branch, before: Option<&Branch>) {
    let Some(markup) = &child.node.markup else { return };
    if before.is_some_and(|before| prose::lie_apart(&before.node, &child.node)) {
        text.push(SEAM);
    }
    let edge = match child.node.display {
        _ if markup.tag.name == "p" => Some(PARAGRAPH),
        Display::Block => Some(BLOCK),
        Display::Cell => Some(CELL),
        _ => None,
    };
    text.extend(edge.into_iter().chain(markup.text.chars()).chain(edge));
}

/// Gives an object in a page its markup, if that was read. Its children have theirs already.
pub(super) fn read(raw: &RawNode, branch: &mut Branch) {
    let of_page = || {
        branch.children.iter().any(|it| it.node.markup.is_some()).then(|| Tag { name: "body".into(), ..Tag::default() })
    };
    let Some(tag) = raw.attributes.tag.clone().or_else(of_page) else { return };
    match &*tag.name {
        "audio" | "input" | "video" if branch.node.role != Role::Button => mark_as_built_in(&mut branch.children),
        _ => mark_bare_runs(&mut branch.children),
    }
    let own = own_text(raw, &tag, branch);
    let (mut text, mut before, mut children) = (String::new(), None, branch.children.iter().peekable());
    let mut pieces = own.split(EMBEDDED).enumerate().peekable();
    while let Some((index, piece)) = pieces.next() {
        text.push_str(piece);
        let is_last = pieces.peek().is_none();
        while let Some(child) = children.next_if(|child| is_last || child.place <= index) {
            add_child(&mut text, child, before.replace(child));
        }
    }
    let has_own_words = own.contains(char::is_alphanumeric) || branch.children.iter().any(|it| is_run(&it.node));
    let role = role_of(&tag, &branch.node);
    let is_flat = branch.node.display == Display::Block && branch.node.reported.is_some_and(|(_, it)| it.is_empty());
    let has_no_size = if branch.node.profile.reading.has_text_runs { mark_borrowed_bounds(branch) } else { is_flat };
    let mut markup = Markup { role, name: raw.name.clone(), tag, text, has_own_words, is_bare: false, has_no_size };
    if markup.role == "listitem" && !markup.tag.has_own_name {
        markup.name.clear();
    } else if markup.name.is_empty() && NAMED_BY_TEXT.contains(&&*markup.role) {
        let name_of = |it: &Branch| it.node.markup.as_ref().filter(|_| it.node.is_cell()).map(|it| it.name.clone());
        let of_cells: Option<Vec<String>> = branch.children.iter().map(name_of).collect();
        markup.name = of_cells.filter(|it| !it.is_empty()).map_or_else(|| markup.inner_text(), |it| it.join(" "));
    }
    branch.node.markup = Some(Rc::new(markup));
}
