//! Telling a [`Diff`] in little room, with what matters most first.

use std::{
    collections::{HashMap, HashSet},
    rc::Rc,
};

use aquarium_protocols::{
    element::{ElementChanges, State, describe},
    role::Role,
    text::prefix,
    window::WindowId,
};

use crate::{
    Found, Tree,
    diff::{Change, Diff},
    refs::Refs,
    select::is_corner_button,
};

/// What a line has besides its element's description: a sign, a ref and a line break.
const LINE_BYTES: usize = 14;
const FOLD_BYTES: usize = 32;
/// This many like things side by side are a run, of which the first few stand for the rest.
const LEAST_RUN: usize = 8;
const HEAD_OF_RUN: usize = 3;
const MAX_PARTS_OF_A_QUESTION: usize = 40;
const MAX_TOGGLED: usize = 3;
const SEPARATORS: [char; 10] = ['.', ',', ':', ';', '/', '|', '(', ')', '·', '›'];
const COLOURS: &[&str] = &["black", "white", "red", "green", "blue", "yellow", "orange", "purple"];

/// How much may be listed.
#[derive(Clone, Copy)]
pub struct Room {
    pub elements: usize,
    pub bytes: usize,
}

/// What is kept when not all fits. The most wanted comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    /// A new window, or a new dialog with its question and its buttons.
    Question,
    /// A new sheet, document or tab, and the focus.
    Place,
    Field,
    Changed,
    Appeared,
    /// It has appeared in a page's header, footer or navigation, which most of a site's pages share.
    Aside,
    Gone,
    /// It is in a run, past the head. A run is listed whole or not at all.
    InRun,
    /// More has gone than is listed.
    Counted,
    /// It repeats what another line says, or says nothing.
    Idle,
}

/// The changes of one kind to the children of one element.
type RunKey = (Change, WindowId, usize);

struct Entry {
    change: Change,
    node: Found,
    rank: Rank,
    /// It is in the new dialog or window.
    leads: bool,
    run: Option<RunKey>,
    is_listed: bool,
}

fn is_bar(node: &Found) -> bool {
    matches!(node.role, Role::MenuBar | Role::Toolbar | Role::Status)
}

fn is_one_of_many(node: &Found) -> bool {
    node.is_row() || matches!(node.role, Role::Option | Role::Radio | Role::Image | Role::Link | Role::Paragraph)
}

/// What ranking needs to know of a whole tree.
struct Survey {
    /// Those of its window, and of all in it that is more than words.
    names: HashSet<String>,
    has_document: bool,
    has_bars: bool,
}

impl Survey {
    fn of(tree: &Rc<Tree>) -> Self {
        let named = tree.all().filter(|it| it.index == 0 || !it.role.is_static_text());
        let (has_document, has_bars) = (tree.all().any(|it| it.is_shown_document()), tree.all().any(|it| is_bar(&it)));
        Self { names: named.map(|it| it.name.clone()).collect(), has_document, has_bars }
    }
}

fn is_idle(node: &Found, survey: &Survey) -> bool {
    let is_in_combo = node.role == Role::Textbox && node.ancestors().next().is_some_and(|it| it.role == Role::Combobox);
    let only_holds =
        !node.is_interactive() && !matches!(node.role, Role::Table | Role::List | Role::Tree | Role::Status);
    (node.role == Role::Label && survey.names.contains(&node.name))
        || (node.name.is_empty() && only_holds)
        || is_in_combo
        || is_corner_button(node)
}

/// Punctuation between links, or a holder that has no more to say than what is in it.
fn is_filler(node: &Found) -> bool {
    let inner = node.descendants().next();
    match node.role {
        _ if !node.is_in_page() || node.is_clickable || !node.states.is_empty() => false,
        Role::Text => node.name.chars().count() == 1 && node.name.contains(SEPARATORS),
        Role::List | Role::ListItem | Role::Cell | Role::RowHeader | Role::ColumnHeader => {
            inner.is_some_and(|inner| node.name.is_empty() || (inner.name == node.name && inner.is_interactive()))
        }
        _ => false,
    }
}

fn is_aside(node: &Found) -> bool {
    let is_shared = |it: Found| matches!(it.role, Role::Banner | Role::Navigation | Role::ContentInfo);
    let is_news = |it: Found| matches!(it.role, Role::Alert | Role::Status);
    node.self_and_ancestors().any(is_shared) && !node.self_and_ancestors().any(is_news)
}

fn rank_of(change: Change, node: &Found, lead: Option<&Found>, survey: &Survey) -> Rank {
    let is_place = (matches!(node.role, Role::Document | Role::Tab) && !node.name.is_empty()) || node.is_sheet();
    let is_in_no_bar =
        || node.ancestors().any(|it| it.role == Role::Dialog) || (node.parent == Some(0) && !survey.has_bars);
    match (change, lead) {
        (Change::Gone, _) => Rank::Gone,
        (Change::Toggled, _) => Rank::Changed,
        (_, Some(lead)) if lead.index == node.index => Rank::Question,
        _ if node.is(State::Focused) => Rank::Place,
        (_, Some(lead)) if lead.role == Role::Window && is_bar(node) => match node.role {
            Role::MenuBar => Rank::Place,
            _ if node.descendants().count() < LEAST_RUN => Rank::Idle,
            _ => Rank::Appeared,
        },
        _ if is_idle(node, survey) => Rank::Idle,
        (Change::Appeared, _) if is_filler(node) => Rank::Idle,
        (_, Some(lead)) if lead.role != Role::Window && node.parent == Some(lead.index) && is_of_question(node) => {
            Rank::Question
        }
        (Change::Appeared, _) if is_place => Rank::Place,
        (Change::Changed, _) if node.role == Role::Tab && node.is(State::Selected) => Rank::Place,
        (_, Some(lead)) if lead.role == Role::Window && survey.has_document => {
            match node.ancestors().any(|it| it.role == Role::Document) {
                true => Rank::Field,
                false if node.is(State::Disabled) => Rank::Idle,
                false => Rank::Appeared,
            }
        }
        (_, Some(_)) if node.is(State::Disabled) => Rank::Appeared,
        (_, Some(_)) if node.is_interactive() && (node.role != Role::Button || is_in_no_bar()) => Rank::Field,
        (Change::Changed, _) => Rank::Changed,
        (Change::Appeared, None) if is_aside(node) => Rank::Aside,
        (Change::Appeared, _) => Rank::Appeared,
    }
}

/// Whether a dialog's child is among the words that it begins with, or the buttons that it ends in.
fn is_of_question(node: &Found) -> bool {
    let siblings = || node.parent.iter().flat_map(|parent| node.tree.children(*parent)).map(|it| node.tree.at(it));
    let may_follow = |it: Found| it.role == Role::Button || (!it.is_interactive() && it.descendants().next().is_none());
    match node.role {
        _ if siblings().nth(MAX_PARTS_OF_A_QUESTION).is_some() && node.role != Role::Button => false,
        Role::Button => siblings().filter(|it| it.index > node.index).take(MAX_PARTS_OF_A_QUESTION).all(may_follow),
        role => {
            role.is_static_text()
                && siblings()
                    .take_while(|it| it.index < node.index)
                    .all(|it| !it.is_interactive() || is_corner_button(&it))
        }
    }
}

/// `colours`, or `cells`.
fn plural_of(members: &[&Found]) -> String {
    let colours = COLOURS.iter().filter(|colour| members.iter().any(|it| it.name.eq_ignore_ascii_case(colour)));
    match members.first().filter(|first| members.iter().filter(|it| it.role == first.role).count() * 2 > members.len())
    {
        _ if colours.count() > 3 => "colours".into(),
        Some(first) if first.role.name().ends_with('x') => format!("{}es", first.role),
        Some(first) => format!("{}s", first.role),
        None => "elements".into(),
    }
}

/// A sheet's cells are better read as a range.
fn is_always_folded(entry: &Entry) -> bool {
    entry.run.is_some() && entry.node.is_spreadsheet_cell()
}

struct Digest {
    entries: Vec<Entry>,
    /// The members of each run, without what is in them.
    runs: HashMap<RunKey, Vec<usize>>,
    /// How many tools are only counted.
    toggled: usize,
}

impl Digest {
    fn of(diff: &Diff) -> Self {
        let is_new_top = |(change, node): &&(Change, Found)| {
            *change == Change::Appeared && matches!(node.role, Role::Dialog | Role::Window)
        };
        let top = diff.changes.iter().find(is_new_top).map(|(_, node)| node);
        let mut surveys = HashMap::new();
        let entry = |(change, node): &(Change, Found)| {
            let survey = surveys.entry(Rc::as_ptr(&node.tree)).or_insert_with(|| Survey::of(&node.tree));
            let lead = top.filter(|top| Rc::ptr_eq(&top.tree, &node.tree) && top.is_or_contains(node));
            let (rank, leads) = (rank_of(*change, node, lead, survey), lead.is_some());
            Entry { change: *change, node: node.clone(), rank, leads, run: None, is_listed: false }
        };
        let toggled = diff.changes.iter().filter(|(change, _)| *change == Change::Toggled).count();
        let toggled = if toggled > MAX_TOGGLED { toggled } else { 0 };
        let told = diff.changes.iter().filter(|(change, _)| toggled == 0 || *change != Change::Toggled);
        let mut digest = Self { entries: told.map(entry).collect(), runs: HashMap::new(), toggled };
        digest.find_runs();
        digest
    }

    fn find_runs(&mut self) {
        let key_of = |entry: &Entry, index: usize| (entry.change, entry.node.window().id, index);
        let is_in_bar = |entry: &Entry| {
            entry.leads
                && entry.node.tree.root().role == Role::Window
                && entry.node.ancestors().next().is_some_and(|it| is_bar(&it))
        };
        for (at, entry) in self.entries.iter().enumerate().filter(|(_, it)| is_one_of_many(&it.node) || is_in_bar(it)) {
            self.runs.entry(key_of(entry, entry.node.parent.unwrap_or(0))).or_default().push(at);
        }
        self.runs.retain(|_, members| members.len() >= LEAST_RUN || is_in_bar(&self.entries[members[0]]));
        let mut tails = HashMap::new();
        for (run, members) in &self.runs {
            let head = if is_in_bar(&self.entries[members[0]]) { 0 } else { HEAD_OF_RUN };
            tails.extend(
                members.iter().skip(head).map(|at| &self.entries[*at]).map(|it| (key_of(it, it.node.index), *run)),
            );
        }
        for at in 0..self.entries.len() {
            let entry = &self.entries[at];
            let run = entry.node.self_and_ancestors().filter_map(|it| tails.get(&key_of(entry, it.index))).last();
            let is_the_choice =
                entry.node.is(State::Selected) && entry.change == Change::Appeared && !entry.node.is_spreadsheet_cell();
            if run.is_some() && entry.rank != Rank::Place && !is_the_choice {
                (self.entries[at].run, self.entries[at].rank) = (run.copied(), Rank::InRun);
            }
        }
    }

    /// What has gone takes a fifth of the room at most. If that is too little, what it held goes without saying.
    fn drop_inner_gone(&mut self, most: usize) {
        let place = |node: &Found, index: usize| (node.window().id, index);
        let gone = self.entries.iter().filter(|it| it.change == Change::Gone);
        let gone: HashSet<_> = gone.map(|it| place(&it.node, it.node.index)).collect();
        let is_inner = |it: &Entry| it.node.parent.is_some_and(|parent| gone.contains(&place(&it.node, parent)));
        let mut kept = 0;
        for entry in self.entries.iter_mut().filter(|it| it.change == Change::Gone && gone.len() > most) {
            let is_outer = !is_inner(entry);
            kept += usize::from(is_outer);
            entry.run = None;
            entry.rank = match is_outer {
                true if kept <= most => Rank::Gone,
                true => Rank::Counted,
                false => Rank::Idle,
            };
        }
    }

    fn choose(&mut self, room: Room) {
        let cost = |it: &Entry| {
            describe(it.node.role, &it.node.name, it.node.value.as_deref(), &it.node.states).len() + LINE_BYTES
        };
        if self.entries.len() <= room.elements && self.entries.iter().map(cost).sum::<usize>() <= room.bytes {
            let gone = self.entries.iter().filter(|it| it.change == Change::Gone).count();
            if gone <= room.elements / 5 && !self.entries.iter().any(is_always_folded) {
                return self.entries.iter_mut().for_each(|entry| entry.is_listed = true);
            }
        }
        self.drop_inner_gone(room.elements / 5);
        let mut order: Vec<usize> =
            (0..self.entries.len()).filter(|at| self.entries[*at].rank < Rank::Counted).collect();
        order.sort_by_key(|at| (self.entries[*at].rank, self.entries[*at].run));
        let mut left = Room { bytes: room.bytes.saturating_sub(FOLD_BYTES * self.runs.len().min(4)), ..room };
        let run_of: Vec<Option<RunKey>> = self.entries.iter().map(|it| it.run).collect();
        for group in order.chunk_by(|a, b| run_of[*a].is_some() && run_of[*a] == run_of[*b]) {
            let bytes: usize = group.iter().map(|at| cost(&self.entries[*at])).sum();
            if group.len() <= left.elements && bytes <= left.bytes && !is_always_folded(&self.entries[group[0]]) {
                left = Room { elements: left.elements - group.len(), bytes: left.bytes - bytes };
                group.iter().for_each(|at| self.entries[*at].is_listed = true);
            }
        }
    }

    /// The line that stands for the rest of a run, if its head or its holder is listed.
    fn fold(&self, run: RunKey) -> Option<String> {
        let members: Vec<&Entry> = self.runs.get(&run)?.iter().map(|at| &self.entries[*at]).collect();
        let is_holder = |it: &Entry| (it.change, it.node.window().id, it.node.index) == run && it.is_listed;
        let plural = plural_of(&members.iter().map(|it| &it.node).collect::<Vec<_>>());
        match members.iter().any(|it| it.is_listed) {
            true => Some(format!("  … {} {plural} in all", members.len())),
            false if members[0].node.role == Role::MenuItem && self.entries.iter().any(is_holder) => Some(format!(
                "  {}",
                members.iter().map(|it| prefix(&it.node.name, 12)).take(14).collect::<Vec<_>>().join(", ")
            )),
            false => self.entries.iter().any(is_holder).then(|| format!("  … {} {plural}", members.len())),
        }
    }
}

impl Diff {
    /// A new dialog comes first, then `selection`, then a new place and the focus, and then the rest.
    pub fn list(&self, refs: &Refs, room: Room, selection: Option<&str>) -> ElementChanges {
        let mut digest = Digest::of(self);
        digest.choose(room);
        let section = |it: &Entry| (!it.leads, !it.leads && it.rank != Rank::Place, it.change);
        let mut in_order: Vec<&Entry> = digest.entries.iter().collect();
        in_order.sort_by_key(|it| section(it));
        let mut listed = ElementChanges { scrolled: self.came.len() + self.went, ..ElementChanges::default() };
        let mut selection = selection.map(|it| format!("selected: {it}"));
        let (mut folds, mut untold, mut untold_gone) = (HashMap::new(), 0, 0);
        for entry in in_order {
            listed.lines.extend(selection.take_if(|_| !entry.leads));
            if !entry.is_listed {
                let mut fold = |run: &RunKey| digest.fold(*run).map(|line| listed.lines.push(line)).is_some();
                let is_folded = entry.run.is_some_and(|run| *folds.entry(run).or_insert_with_key(&mut fold));
                let count = if entry.change == Change::Gone { &mut untold_gone } else { &mut untold };
                *count += usize::from(!is_folded && entry.rank != Rank::Idle);
                listed.omitted += 1;
                continue;
            }
            let (sign, group) = match entry.change {
                Change::Changed | Change::Toggled => ("~", &mut listed.changed),
                Change::Appeared => ("+", &mut listed.appeared),
                Change::Gone => ("-", &mut listed.gone),
            };
            let element =
                if entry.change == Change::Gone { refs.show_gone(&entry.node) } else { refs.show(&entry.node) };
            listed.lines.push(format!("{sign} {element}"));
            group.push(element);
        }
        listed.lines.extend(selection);
        listed
            .lines
            .extend((digest.toggled > 0).then(|| format!("~ {} tools were enabled or disabled", digest.toggled)));
        listed.omitted += digest.toggled;
        listed.lines.extend((untold_gone > 0).then(|| format!("- {untold_gone} more have gone")));
        listed.lines.extend((untold > 0).then(|| format!("… and {untold} more; a snapshot has them")));
        listed.lines.extend(self.scroll_line());
        listed
    }

    fn scroll_line(&self) -> Option<String> {
        let mut named = self.came.iter().filter(|it| !it.name.is_empty());
        let ends = named.next().zip(named.next_back());
        let ends =
            ends.map(|(first, last)| format!(", from {} to {}", first.label(), last.label())).unwrap_or_default();
        let (came, went) = (self.came.len(), self.went);
        (came + went > 0).then(|| format!("scrolled: {went} out of view, {came} into view{ends}"))
    }
}
