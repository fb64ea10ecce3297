//! Setting one cell of a spreadsheet, or a block of them.

use aquarium_elements::{
    Found,
    entry::{self, Entry},
    sheet::{self, Block},
    verify::{Asked, Held, Verdict, loses_its_start, verify},
};
use aquarium_protocols::{
    Code, Error, Result,
    cells::{CellRange, address},
    text::quote_short,
};

use super::{
    range::{cell_of, check_size, go_to, shown_cell},
    sheet::{Editor, error_of},
    value::set_element,
};
use crate::{
    Actor, Delivered,
    actions::{
        clipboard, pointer, request,
        sheet::{give_keys, has_keys},
    },
    gate::Purpose,
    observe::check_for_a_question,
    ports::{Cell, Request},
    time::Stage,
};

/// A cell takes a fifth of a second to type, and only then does the sheet check it against its rules for validity.
const MAX_TYPED_CELLS: usize = 24;

/// What has become of a block.
pub struct Written {
    pub range: CellRange,
    pub formulas: usize,
    /// The cells that are not seen to hold just their entries, as in `C2 shows "01/02/27"`.
    pub respelled: Vec<String>,
    /// The formulas that show no result, or an error.
    pub without_result: Vec<String>,
}

/// `target` is a range, or the cell that a block starts at.
pub(super) async fn set_block(
    actor: &Actor<'_>,
    table: &Found,
    target: &CellRange,
    text: &str,
) -> Result<(Found, Delivered, Written)> {
    let Block { range, entries } = Block::parse(text, target)?;
    let slot = |(place, text)| Slot { place, text, entry: Entry::of(text), verdict: None };
    let slots = range.places().zip(entries.iter().map(String::as_str).cycle()).map(slot).collect();
    let mut writing = Writing { actor, table, range: &range, slots, cells: Vec::new() };
    let outcome = match table.is_sheet() {
        true => Box::pin(writing.in_sheet(entries.len() < range.count())).await,
        false => Box::pin(writing.in_document()).await,
    };
    outcome.map_err(|error| writing.with_progress(error))?;
    let (mut first, written) = (shown_cell(actor, table, range.first()).await?, writing.written());
    if range.count() == 1 && !written.without_result.is_empty() {
        first = error_of(actor, &first).await?.map_or(first.clone(), |error| first.with_value(error));
    }
    let verdict = writing.slots.iter().filter_map(|it| it.verdict).max().unwrap_or(Verdict::Unknown);
    Ok((first, Delivered::of(verdict), written))
}

/// One cell of the block.
#[derive(Clone, Copy)]
struct Slot<'a> {
    place: (i32, i32),
    text: &'a str,
    entry: Entry<'a>,
    /// Absent until it has been set and read back.
    verdict: Option<Verdict>,
}

impl Slot<'_> {
    /// By the start of a formula that was cut.
    fn verdict_on(&self, cell: &Cell) -> Verdict {
        match (self.entry, &cell.formula) {
            (Entry::Formula(_), Some(formula)) if formula.is_cut => Verdict::Unknown,
            (Entry::Formula(typed), Some(formula)) => verify(Asked::Entry(typed), &Held::Formula(formula.text.clone())),
            (Entry::Formula(_), None) | (_, Some(_)) => Verdict::Different,
            (Entry::Words(words), None) => (words == cell.text).into(),
            (_, None) => {
                verify(Asked::Entry(self.text), &Held::Number { shown: Some(cell.text.clone()), number: cell.number })
            }
        }
    }

    fn refusal(&self, cell: &Cell) -> Error {
        let hint = match self.entry {
            Entry::Formula(_) => "The cell may be formatted as text. Give it another format first.",
            _ if loses_its_start(self.text, "") => {
                "A sheet takes it for a number. To store it as text, begin it with an apostrophe, as in '00123."
            }
            Entry::Words(_) => "The app may limit it. Look at the window.",
            _ => "The cell's format may not suit it. To store it as text, begin it with an apostrophe.",
        };
        let (asked, shown) = (quote_short(self.text, 80), quote_short(&cell.text, 80));
        let message = format!("the app did not take {asked}: it is now cell \"{}\" = {shown}", address(self.place));
        Error::new(Code::ActionFailed, message, hint)
    }
}

struct Writing<'a> {
    actor: &'a Actor<'a>,
    table: &'a Found,
    range: &'a CellRange,
    slots: Vec<Slot<'a>>,
    /// In a sheet, each as it was last read.
    cells: Vec<Cell>,
}

impl Writing<'_> {
    fn with_progress(&self, error: Error) -> Error {
        if self.slots.len() == 1 {
            return error;
        }
        let ranges = |is_right: bool| {
            let slots =
                self.slots.iter().filter(|it| it.verdict.is_some_and(|it| (it != Verdict::Different) == is_right));
            sheet::as_ranges(&slots.map(|it| it.place).collect::<Vec<_>>())
        };
        let (set, wrong) = (ranges(true), ranges(false));
        let which = if set.is_empty() { "none".into() } else { set.join(", ") };
        let others =
            if wrong.is_empty() { String::new() } else { format!("; these hold something else: {}", wrong.join(", ")) };
        let message = format!("{}\nOf {}, these are set: {which}{others}", error.message, self.range);
        Error { message, ..error }.with("set", set).with("wrong", wrong)
    }

    fn written(&self) -> Written {
        let all = || self.slots.iter().zip(&self.cells);
        let respelled = all().filter(|(slot, _)| slot.verdict != Some(Verdict::Equal));
        Written {
            range: self.range.clone(),
            formulas: all().filter(|(_, cell)| cell.formula.is_some()).count(),
            respelled: respelled
                .map(|(slot, cell)| format!("{} shows {}", address(slot.place), quote_short(&cell.text, 80)))
                .collect(),
            without_result: all()
                .filter(|(_, cell)| lacks_a_result(cell))
                .map(|(slot, _)| address(slot.place))
                .collect(),
        }
    }

    /// A table in a text or on a slide has a paragraph in each cell.
    async fn in_document(&mut self) -> Result<()> {
        cell_of(self.actor, self.table, self.range.last()).await?;
        for slot in &mut self.slots {
            let (_, delivered) =
                set_element(self.actor, cell_of(self.actor, self.table, slot.place).await?, slot.text, None).await?;
            slot.verdict = Some(if delivered.is_verified() { Verdict::Equal } else { Verdict::Unknown });
        }
        Ok(())
    }

    fn node(&self, at: usize) -> Found {
        sheet::stand_in(self.table, self.cells[at].id.clone(), self.slots[at].place)
    }

    fn which(&self, is_meant: impl Fn(&Slot<'_>, &Cell) -> bool) -> Vec<usize> {
        (0..self.slots.len()).filter(|at| is_meant(&self.slots[*at], &self.cells[*at])).collect()
    }

    /// What is typed may be corrected, and what is pasted may be misread. So what one way gets wrong goes the other.
    async fn in_sheet(&mut self, is_fill: bool) -> Result<()> {
        let (actor, table, range) = (self.actor, self.table, self.range);
        check_size(actor, table, range).await?;
        self.cells = actor.elements().cells(table, range).await?;
        if let Some(at) = self.cells.iter().position(|cell| !cell.is_editable) {
            let hint = "Unprotect the sheet, or open the document for editing.";
            return Err(Error::new(Code::NotActionable, format!("{} is protected", self.node(at).label()), hint));
        }
        let description = format!("set cell \"{range}\"");
        request::authorize(actor, &self.node(0), Request::SetText(String::new()), description.clone()).await?;
        let mut editor = Editor::new(actor, table, description, Purpose::Main);
        let is_large = self.slots.len() > MAX_TYPED_CELLS;
        let goes_by_paste =
            |slot: &Slot<'_>| slot.entry.must_be_pasted(slot.text) || (is_large && slot.entry.can_be_pasted());
        if is_fill && !matches!(self.slots[0].entry, Entry::Words(_)) {
            return self.fill(&mut editor).await;
        }
        let typed = self.which(|slot, _| !goes_by_paste(slot));
        self.start_at_first_cell().await?;
        self.type_in(&mut editor, &typed).await?;
        for (slot, cell) in
            self.slots.iter_mut().zip(&self.cells).filter(|(slot, _)| slot.verdict == Some(Verdict::Different))
        {
            // The sheet has made no number of it.
            if matches!(slot.entry, Entry::Other(_))
                && (cell.formula.is_some() || cell.number.is_none_or(|it| it == 0.0))
            {
                slot.entry = Entry::Words(slot.text);
            }
        }
        let pasted = self.which(|slot, _| {
            slot.verdict.is_none_or(|it| it == Verdict::Different && matches!(slot.entry, Entry::Words(_)))
        });
        if !pasted.is_empty() {
            self.paste(&pasted).await?;
            let mut again = self.which(|slot, cell| {
                goes_by_paste(slot) && (slot.verdict == Some(Verdict::Different) || lacks_a_result(cell))
            });
            again.retain(|at| !self.slots[*at].entry.must_be_pasted(self.slots[*at].text));
            // A formula that has no result when it is typed has not been misread.
            for at in again {
                self.type_in(&mut editor, &[at]).await?;
                if lacks_a_result(&self.cells[at]) {
                    break;
                }
            }
        }
        self.conclude(&mut editor, MAX_TYPED_CELLS).await
    }

    /// Ends any selection, and any editing if the cell shows.
    async fn start_at_first_cell(&self) -> Result<()> {
        let first = sheet::shown_cell(&self.table.tree, self.range.first());
        if let Some(cell) = &first {
            pointer::click_on(self.actor, cell, Purpose::Preparation).await?;
        }
        if first.is_none() || self.actor.elements().is_focused(&self.node(0)).await? != Some(true) {
            let place = self.range.first();
            self.actor.aside(go_to(self.actor, self.table, &CellRange::of_cell(place), Purpose::Preparation)).await?;
        } else if has_keys(self.actor, self.table).await? {
            return Ok(());
        }
        give_keys(self.actor, self.table).await
    }

    async fn type_in(&mut self, editor: &mut Editor<'_>, which: &[usize]) -> Result<()> {
        for &at in which {
            // At the deadline there is still the time to close an editor.
            if at != which[0] && self.actor.budget().has_passed(Stage::Deadline) {
                return Err(Error::new(Code::Timeout, "the time ran out", "Set the other cells with another call."));
            }
            let slot = self.slots[at];
            if slot.entry != Entry::Empty || slot.verdict_on(&self.cells[at]) != Verdict::Equal {
                editor.enter(&self.node(at), slot.text, if self.slots.len() == 1 { "Enter" } else { "Tab" }).await?;
                self.cells[at] = self.actor.elements().cell(self.table, slot.place).await?;
            }
            self.slots[at].verdict = Some(slot.verdict_on(&self.cells[at]));
        }
        Ok(())
    }

    /// A plain click first shows that the middle button would meet the cell.
    async fn paste(&mut self, which: &[usize]) -> Result<()> {
        let (actor, (top, left)) = (self.actor, self.range.first());
        let corner = CellRange::of_cell((top, left));
        actor.aside(go_to(actor, self.table, &corner, Purpose::Preparation)).await?;
        let first = shown_cell(actor, self.table, (top, left)).await?;
        let shows = first.is_spreadsheet_cell() && first.visible.is_some();
        if shows {
            actor.aside(pointer::click_on(actor, &first, Purpose::Preparation)).await?;
        }
        if shows && actor.elements().is_focused(&first).await? == Some(true) {
            let slots = which.iter().map(|at| self.slots[*at]);
            let sylk = entry::sylk(slots.map(|it| ((it.place.0 - top, it.place.1 - left), it.entry)));
            clipboard::paste_at(actor, &first, Some(entry::SYLK), &sylk).await?;
            check_for_a_question(actor, &first).await?;
        }
        give_keys(actor, self.table).await?;
        let has_landed = self.read_again().await? != self.cells;
        for &at in which {
            let verdict = self.slots[at].verdict_on(&self.cells[at]);
            self.slots[at].verdict =
                Some(if has_landed || verdict < Verdict::Unknown { verdict } else { Verdict::Different });
        }
        Ok(())
    }

    /// Returns the cells as they were.
    async fn read_again(&mut self) -> Result<Vec<Cell>> {
        Ok(std::mem::replace(&mut self.cells, self.actor.elements().cells(self.table, self.range).await?))
    }

    /// The app fills a selection by itself, and moves a formula's references along. It skips rows that a filter hides.
    async fn fill(&mut self, editor: &mut Editor<'_>) -> Result<()> {
        self.actor.aside(go_to(self.actor, self.table, self.range, Purpose::Preparation)).await?;
        editor.enter(&self.node(0), self.slots[0].text, "alt+Enter").await?;
        let before = self.read_again().await?;
        let is_new = |at: usize| before[at].formula != self.cells[at].formula;
        let signs = |at: usize| Some(self.cells[at].formula.as_ref()?.text.replace(char::is_alphanumeric, ""));
        for (at, slot) in self.slots.iter_mut().enumerate() {
            slot.verdict = Some(match slot.entry {
                Entry::Formula(_) if at > 0 && (signs(at).is_none() || signs(at) != signs(0)) => Verdict::Different,
                Entry::Formula(_) if at > 0 && is_new(0) && !is_new(at) => Verdict::Unknown,
                Entry::Formula(_) if at > 0 => Verdict::Equal,
                _ => slot.verdict_on(&self.cells[at]),
            });
        }
        self.conclude(editor, 1).await
    }

    /// Reads up to `most` formulas that were cut whole, and fails on a cell that is wrong.
    async fn conclude(&mut self, editor: &mut Editor<'_>, most: usize) -> Result<()> {
        let cut = self.which(|slot, cell| {
            slot.verdict == Some(Verdict::Unknown) && cell.formula.as_ref().is_some_and(|it| it.is_cut)
        });
        for at in cut.into_iter().take(most) {
            let whole = editor.formula(&self.node(at), &self.cells[at]).await?.map_or(Held::Unknown, Held::Formula);
            self.slots[at].verdict = Some(verify(Asked::Entry(self.slots[at].text), &whole));
        }
        editor.typist.finish().await;
        match self.which(|slot, _| slot.verdict == Some(Verdict::Different)).first() {
            Some(&at) => Err(self.slots[at].refusal(&self.cells[at])),
            None => Ok(()),
        }
    }
}

fn lacks_a_result(cell: &Cell) -> bool {
    cell.formula.is_some() && cell.text.is_empty()
}
