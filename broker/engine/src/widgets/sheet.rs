//! The editor of a spreadsheet's cell: putting an entry in, and reading a formula out.

use aquarium_elements::{Found, sheet};
use aquarium_protocols::{Code, Error, Result, keys::parse_keys, seat::Selection};

use crate::{
    Actor,
    actions::{
        Typist,
        keyboard::press_named,
        pointer::click_on,
        sheet::{cursor_of, give_keys, move_cursor},
    },
    gate::Purpose,
    not_actionable,
    observe::{Rows, UNTOLD_RESULT, check_for_a_question},
    ports::{Cell, SheetKeys},
    time::{Attempt, Limit, Stage, durations::EDITOR_LAG},
};

const CUT_FORMULA: &str = "a formula that ends in … can be read only in its cell's editor, and that did not open";

pub(super) struct Editor<'a> {
    actor: &'a Actor<'a>,
    sheet: &'a Found,
    pub typist: Typist<'a>,
}

impl<'a> Editor<'a> {
    pub fn new(actor: &'a Actor<'a>, sheet: &'a Found, description: String, purpose: Purpose) -> Self {
        Self { actor, sheet, typist: Typist::new(actor, description, purpose) }
    }

    /// Waits until the editor is open, or is closed. Returns what it holds.
    async fn await_editor(&self, cell: &Found, is_open: bool) -> Result<String> {
        let actor = self.actor;
        let attempt = async || {
            let is_in_front = actor.desktop().window(cell.window().id).await?.is_some_and(|it| it.focused);
            Ok(match actor.elements().keys_of(self.sheet).await? {
                SheetKeys::Editor(text) if is_open && is_in_front => Attempt::Done(text),
                SheetKeys::Cells if !is_open && is_in_front => Attempt::Done(String::new()),
                _ => Attempt::NotYet(()),
            })
        };
        if let Attempt::Done(text) = actor.clock().retry(Limit::lag(EDITOR_LAG, cell.window()), attempt).await? {
            return Ok(text);
        }
        check_for_a_question(actor, cell).await?;
        Err(not_actionable(
            cell,
            if is_open { "does not open its editor" } else { "stays in its editor" },
            "Look at the window.",
        ))
    }

    /// The app may complete or correct the text.
    pub async fn enter(&mut self, cell: &Found, text: &str, last_key: &str) -> Result<()> {
        move_cursor(self.actor, cell).await?;
        if let Some(tree) = sheet::with_cursor_on(&self.sheet.tree, cell) {
            self.typist.go_by(tree);
        }
        if text.is_empty() {
            return self.clear(cell).await;
        }
        if !self.typist.insert(text).await? {
            self.typist.type_text(text).await?;
        }
        self.await_editor(cell, true).await?;
        self.close(cell, last_key).await
    }

    /// No editor opens and closes to show that the keys have been handled, so only the cell can.
    async fn clear(&mut self, cell: &Found) -> Result<()> {
        // An emptied cell tells its old text until the cursor leaves it.
        self.close(cell, "Delete Tab").await?;
        let Some(place) = sheet::place_of(cell) else { return Ok(()) };
        let attempt = async || {
            let now = self.actor.elements().cell(self.sheet, place).await?;
            Ok(Attempt::done_if(now.text.is_empty() && now.formula.is_none(), ()))
        };
        self.actor.clock().retry(Limit::lag(EDITOR_LAG, cell.window()), attempt).await.map(drop)
    }

    async fn close(&mut self, cell: &Found, keys: &str) -> Result<()> {
        self.typist.press(&parse_keys(keys)?).await?;
        self.await_editor(cell, false).await.map(drop)
    }

    /// `None` if it cannot be had whole.
    pub async fn formula(&mut self, node: &Found, cell: &Cell) -> Result<Option<String>> {
        let Some(start) = cell.formula.as_ref().filter(|it| !it.is_cut || cell.is_editable) else { return Ok(None) };
        if !start.is_cut {
            return Ok(Some(start.text.clone()));
        }
        move_cursor(self.actor, node).await?;
        self.typist.press(&parse_keys("F2")?).await?;
        let whole = self.await_editor(node, true).await?;
        // Unlike Escape, Tab needs no new reading of the window. It stores nothing, since nothing has changed.
        self.close(node, "Tab").await?;
        Ok(Some(whole).filter(|it| it.starts_with(&start.text)))
    }
}

/// Calc does not describe a formula's error. It offers the error as the primary selection, once the cell is marked.
pub(super) async fn error_of(actor: &Actor<'_>, cell: &Found) -> Result<Option<String>> {
    click_on(actor, cell, Purpose::Preparation).await?;
    press_named(actor, "shift+Down shift+Up", &format!("read {}", cell.label()), Purpose::Preparation).await?;
    let offered = actor.desktop().clipboard(Selection::Primary, None, Stage::Cutoff).await?.text;
    Ok(offered.map(|it| it.trim().to_owned()).filter(|it| it.starts_with('#') || it.starts_with("Err:")))
}

/// Puts formulas in place of their results. The cursor is left where it was.
pub async fn with_formulas(actor: &Actor<'_>, mut read: Rows) -> Result<Rows> {
    let Some(range) = read.of_sheet() else {
        let message = format!("{} is no spreadsheet, so it tells no formulas", read.table.label());
        return Err(Error::new(Code::ActionNotSupported, message, "Leave formulas out."));
    };
    let (table, cells) = (read.table.clone(), actor.elements().cells(&read.table, &range).await?);
    let needs_editor = cells.iter().any(|it| it.is_editable && it.formula.as_ref().is_some_and(|it| it.is_cut));
    let may_edit =
        needs_editor && actor.obstacles().of(&table, true).await?.is_none() && give_keys(actor, &table).await.is_ok();
    let cursor = if may_edit { cursor_of(actor, &table).await? } else { None };
    let mut editor = Editor::new(actor, &table, "read formulas".into(), Purpose::Preparation);
    read.doubt.take_if(|it| *it == UNTOLD_RESULT);
    let (texts, mut is_stuck) = (read.rows.iter_mut().flat_map(|(_, texts)| texts), !may_edit);
    for ((place, cell), text) in range.places().zip(&cells).zip(texts) {
        let Some(start) = &cell.formula else { continue };
        let mut whole = (!start.is_cut).then(|| start.text.clone());
        if start.is_cut && !is_stuck {
            let formula = editor.formula(&sheet::stand_in(&table, cell.id.clone(), place), cell).await;
            is_stuck = formula.is_err() || actor.budget().has_passed(Stage::Deadline);
            whole = formula.ok().flatten();
        }
        read.doubt = read.doubt.or(whole.is_none().then_some(CUT_FORMULA));
        *text = whole.unwrap_or_else(|| format!("{}…", start.text));
    }
    if let Some(cursor) = cursor {
        let _ = move_cursor(actor, &cursor).await;
    }
    Ok(read)
}
