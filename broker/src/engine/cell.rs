//! Setting a table's cell, or the tick box of a row.

use std::time::Duration;

use aquarium_compositor::Selection;
use aquarium_elements::{
    Found, target,
    verify::{Asked, Held, Verdict, loses_its_start, verify},
};
use aquarium_protocols::{Code, Error, Result, keys::parse_keys, role::Role, tools::element::ValueKind};
use tokio::time::Instant;

use super::{Delivered, Driver, Target, not_actionable, value::wrong_kind};
use crate::{policy::Purpose, source::Request};

/// How long after it has opened an editor an app may take to say so.
const EDITOR_LAG: Duration = Duration::from_millis(300);

impl Driver<'_> {
    /// `true` and `false` tick a row, unless they can be a cell's text.
    pub(super) async fn set_in_row(
        &self,
        node: Found,
        value: &str,
        kind: Option<ValueKind>,
    ) -> Result<(Found, Delivered)> {
        if value.contains(['\n', '\r', '\t']) {
            let hint = "Set one cell at a time, or use agent_type.";
            return Err(Error::invalid("a tab or a newline would leave the cell", hint));
        }
        let only_ticks = kind == Some(ValueKind::Checkbox);
        if node.is_spreadsheet_cell() && !only_ticks {
            return self.set_sheet_cell(node, value).await;
        }
        let lost = || not_actionable(&node, "changed while it was scrolled to", "Take a new snapshot.");
        let node = self.reveal(&node).await?.ok_or_else(lost)?;
        let tick = value.trim().to_lowercase().parse::<bool>().ok().filter(|_| only_ticks || kind.is_none());
        if let Some((on, tick_box)) = tick.zip(target::tick_box_in_row(&node)) {
            return self.set_checked(tick_box, on).await;
        }
        if let [field] =
            &node.descendants().filter(|it| it.is_editable() || it.role == Role::Combobox).collect::<Vec<_>>()[..]
        {
            return Box::pin(self.set_element(field.clone(), value, kind)).await;
        }
        let is_in_a_list = node.ancestors().next().is_some_and(|it| it.role != Role::Table);
        let is_for_a_tick_box = only_ticks || (tick.is_some() && is_in_a_list);
        if node.is_row() && !node.is_of_browser() && !is_for_a_tick_box && self.opens_editor(&node).await? {
            return self.edit_cell(node, value).await;
        }
        match tick {
            Some(on) if node.is_row() && node.profile.acting.toggle_selects => self.tick_by_key(node, on).await,
            _ if only_ticks => Err(wrong_kind(&node, ValueKind::Checkbox)),
            _ => {
                let hint = "Double-click it, and use agent_type with submit if that opens a field.";
                Err(Error::new(Code::ActionNotSupported, format!("{} cannot be edited", node.label()), hint))
            }
        }
    }

    /// The tick box is only drawn, and may not even be said to be there.
    pub(super) async fn tick_by_key(&self, row: Found, on: bool) -> Result<(Found, Delivered)> {
        if !on && !row.is_on() && !target::has_tick_box(&row) {
            let message = format!("{} is not ticked, and does not say that it has a tick box", row.label());
            return Err(Error::new(Code::ActionNotSupported, message, "If it has one, that is off already."));
        }
        if row.is_on() != on {
            self.check_has_input(&format!("the tick box of {}", row.label()))?;
            self.click_on(&row, Purpose::Preparation).await?;
        }
        if self.reread(&row).await?.is_some_and(|now| now.is_on() != on) {
            self.press_named("Space", format!("set {}", row.label()), Purpose::Main).await?;
        }
        self.read_back(&row, async |now| Ok(now.is_on() == on)).await
    }

    /// An editor is no object's child. It shows only by taking the focus, or by asking for an input method.
    async fn opens_editor(&self, cell: &Found) -> Result<bool> {
        self.check_has_input(&format!("to edit {}", cell.label()))?;
        self.focus_window(cell.window()).await?;
        // Where there is such an action, it only makes the cell the current one, and a click on that opens its editor.
        let has_action = self.do_first_of(cell, &["edit"]).await?.is_some();
        self.click_on(cell, Purpose::Preparation).await?;
        if !has_action {
            self.press_named("F2", format!("edit {}", cell.label()), Purpose::Preparation).await?;
        }
        let (mut watch, usually_by) = (self.watch(), Instant::now() + EDITOR_LAG);
        loop {
            let focused = self.ask(cell, self.source().focused_field(cell)).await?;
            let is_unlisted = match focused {
                Some(field) => cell.tree.find(&field).is_none(),
                None => self.look(|it| it.is_taking_text()).await? && self.is_focused(cell).await?,
            };
            if is_unlisted {
                return Ok(true);
            }
            if !watch.next_while_lagging(usually_by, cell.window()).await {
                return Ok(false);
            }
        }
    }

    async fn edit_cell(&self, cell: Found, text: &str) -> Result<(Found, Delivered)> {
        let mut typist = self.typist(format!("set {}", cell.label()), Purpose::Main);
        typist.press(&parse_keys(if text.is_empty() { "ctrl+a BackSpace" } else { "ctrl+a" })?).await?;
        typist.type_text(text).await?;
        typist.press(&parse_keys("Enter")?).await?;
        typist.finish().await;
        // A table may make its cells anew once one has changed.
        let same_place = |tree: &std::rc::Rc<aquarium_elements::Tree>| {
            tree.find(&cell.id).or_else(|| tree.all().find(|it| it.role == cell.role && it.bounds == cell.bounds))
        };
        let now = self.first_in(cell.window().id, &cell.id, same_place).await?.unwrap_or(cell);
        self.read_back(&now, async |now| self.holds_text(now, Asked::Text(text)).await).await
    }

    async fn set_sheet_cell(&self, node: Found, text: &str) -> Result<(Found, Delivered)> {
        let (node, _) = self.give_focus(&Target::known(&node)).await?;
        let mut typist = self.typist(format!("set {}", node.label()), Purpose::Main);
        typist.type_text(text).await?;
        // Delete also drops what autocompletion has added. An emptied cell tells its old text until the cursor leaves it.
        typist.press(&parse_keys(if text.is_empty() { "Delete Down" } else { "Delete Enter" })?).await?;
        typist.finish().await;
        let (now, delivered) =
            self.read_back(&node, async |now| self.holds_entry(now, text).await).await.map_err(|error| {
                let is_a_code = error.code == Code::ActionFailed && loses_its_start(text, "");
                let hint =
                    "A sheet takes it for a number. To store it as text, begin it with an apostrophe, as in '00123.";
                if is_a_code { Error { suggestion: hint.into(), ..error } } else { error }
            })?;
        let lacks_a_result = text.starts_with('=') && now.value.as_deref().is_none_or(str::is_empty);
        Ok((if lacks_a_result { self.with_error_of(now).await? } else { now }, delivered))
    }

    async fn holds_entry(&self, cell: &Found, typed: &str) -> Result<Verdict> {
        let formula = if typed.starts_with('=') { self.ask(cell, self.source().formula(cell)).await? } else { None };
        let held = match formula {
            Some(formula) => Held::Formula(formula),
            None => {
                let number = self.ask(cell, self.source().number(cell, &cell.id)).await?.map(|it| it.value);
                Held::Number { shown: Some(self.whole_text(cell).await?.text), number }
            }
        };
        Ok(verify(Asked::Entry(typed), &held))
    }

    /// A sheet does not describe a formula's error. It offers that as the primary selection, once the cell is marked.
    async fn with_error_of(&self, cell: Found) -> Result<Found> {
        self.click_on(&cell, Purpose::Preparation).await?;
        self.press_named("shift+Down shift+Up", format!("read {}", cell.label()), Purpose::Preparation).await?;
        let offered = self.engine.read_clipboard(Selection::Primary, None, self.deadline.cutoff()).await?.text;
        let is_error = |text: &&str| text.starts_with('#') || text.starts_with("Err:");
        Ok(match offered.as_deref().map(str::trim).filter(is_error) {
            Some(error) => cell.with_value(error.into()),
            None => cell,
        })
    }

    /// A paragraph of a document. Keys would be corrected as they came, and ctrl+a would select far more.
    pub(super) async fn set_paragraph(&self, paragraph: Found, text: &str) -> Result<(Found, Delivered)> {
        self.set_by_request(&paragraph, Request::SetText(text.into())).await?;
        self.read_back(&paragraph, async |now| self.holds_text(now, Asked::Text(text)).await).await
    }
}
