//! Finding the controls that Tab never reaches, by pressing it.

use std::{collections::HashSet, rc::Rc};

use aquarium_elements::{
    Found, NodeId, Reach, Tree,
    lint::tab_stops::{is_due, is_reached, may_keep_tab},
    raw::Flags,
    toolkit::Focusing,
};
use aquarium_protocols::{Result, role::Role, tools::health::Check, window::WindowInfo};

use super::{Actor, keyboard::press_named, request, window};
use crate::{gate::Purpose, observe::lint::Review, ports::Request};

const DESCRIPTION: &str = "check the order of Tab";
const MAX_STOPS: usize = 150;
/// One element may have several stops, as a date has.
const MAX_STOPS_IN_ONE: usize = 8;

struct Tour<'a> {
    actor: &'a Actor<'a>,
    window: &'a WindowInfo,
    stops: HashSet<NodeId>,
    /// At some stop, no element said that it had the focus.
    has_unknown_stop: bool,
}

pub async fn review(actor: &Actor<'_>, tree: &Rc<Tree>, review: &mut Review) -> Result<()> {
    let scale = actor.desktop().screen().scale;
    let due: Vec<Found> = tree.all().filter(|it| is_due(it, scale)).collect();
    if due.is_empty() || !tree.window.popups.is_empty() || tree.has_open_menu() {
        return Ok(());
    }
    if let Some(dialog) = actor.obstacles().modal_window_over(&tree.window).await? {
        review.doubts.push(format!("{} has the keyboard, so Tab was not tried", dialog.label()));
        return Ok(());
    }
    window::focus(actor, &tree.window).await?;
    let mut tour = Tour { actor, window: &tree.window, stops: HashSet::new(), has_unknown_stop: false };
    let first = tour.focused().await?;
    let selection = match first.as_ref().filter(|it| it.is_editable()) {
        Some(field) => actor.elements().selection(field).await?,
        None => None,
    };
    let is_round = tour.go_round(&due, review).await?;
    for control in &due {
        if is_reached(control, &tour.stops) || !review.has_time(actor) {
            continue;
        }
        match tour.verdict_on(control, is_round).await? {
            Some(true) => _ = tour.stops.insert(control.id.clone()),
            Some(false) => review.findings.push((Check::TabOrder, control.clone(), "is never reached by Tab".into())),
            None => review.doubts.push(format!("it is not known whether Tab reaches {}", control.label())),
        }
    }
    review.findings.retain(|(check, control, _)| *check != Check::TabOrder || !is_reached(control, &tour.stops));
    // Tab selects a field's text, which the next key would replace.
    if let Some(first) = first.filter(|it| it.role != Role::Document) {
        tour.ask(&first, Request::Focus).await?;
        if let Some(selection) = selection {
            tour.ask(&first, Request::Select(selection)).await?;
        }
    }
    Ok(())
}

impl Tour<'_> {
    async fn focused(&self) -> Result<Option<Found>> {
        self.actor.pages().sync_if_redrawn(self.window).await?;
        Ok(self.actor.trees().read(self.window.id, Reach::InView).await?.and_then(|tree| tree.focused()))
    }

    async fn ask(&self, node: &Found, request: Request) -> Result<()> {
        request::send(self.actor, node, request, DESCRIPTION.into(), Purpose::Preparation).await.map(drop)
    }

    async fn press(&self, keys: &str) -> Result<Option<Found>> {
        press_named(self.actor, keys, DESCRIPTION, Purpose::Preparation).await?;
        self.focused().await
    }

    /// Says whether Tab has come round to an earlier stop. It is not pressed where it could be typed.
    async fn go_round(&mut self, due: &[Found], review: &mut Review) -> Result<bool> {
        let (mut now, mut repeats) = (self.focused().await?, 0);
        let (first, mut order) = (now.as_ref().map(|it| it.id.clone()), Vec::new());
        for _ in 0..MAX_STOPS {
            let keys = match now.as_ref().filter(|it| may_keep_tab(it)) {
                None => "Tab",
                Some(it) if it.profile.acting.focusing == Focusing::Tab && it.role != Role::Terminal => "ctrl+Tab",
                Some(_) => break,
            };
            let before = now.map(|it| it.id.clone());
            now = self.press(keys).await?;
            let id = now.as_ref().map(|it| it.id.clone());
            repeats = if id == before { repeats + 1 } else { 0 };
            self.has_unknown_stop |= id.is_none() || id == before;
            self.stops.extend(id.clone());
            let has_all = id == first && due.iter().all(|it| is_reached(it, &self.stops));
            // The same step twice, since a page itself may have the focus both before its first stop and after its last.
            if has_all || (repeats == 0 && id.is_some() && order.contains(&(before.clone(), id.clone()))) {
                return Ok(true);
            }
            if repeats == MAX_STOPS_IN_ONE || !review.has_time(self.actor) {
                return Ok(repeats == MAX_STOPS_IN_ONE && id.is_some());
            }
            order.push((before, id));
        }
        Ok(false)
    }

    /// Whether Tab reaches a control that the tour has not. If it is a stop, a step away from it and back leads to it.
    async fn verdict_on(&self, control: &Found, is_round: bool) -> Result<Option<bool>> {
        let takes_focus = control.self_and_descendants().any(|it| it.flags.contains(Flags::FOCUSABLE));
        // A toolkit may not say when a combo box has the focus, nor that it can have it.
        if control.role == Role::Combobox && !takes_focus && !control.is_in_page() {
            return Ok(Some(true));
        }
        if !takes_focus && control.profile.acting.focusing == Focusing::Request || (is_round && !self.has_unknown_stop)
        {
            return Ok(Some(false));
        }
        let is_it = |now: &Option<Found>| now.as_ref().is_some_and(|it| is_reached(control, &[it.id.clone()].into()));
        if may_keep_tab(control) {
            return Ok(Some(true));
        }
        for (away, back) in [("Tab", "shift+Tab"), ("shift+Tab", "Tab")] {
            self.ask(control, Request::Focus).await?;
            if !is_it(&self.focused().await?) {
                break;
            }
            if self.press(away).await?.is_none_or(|it| !may_keep_tab(&it)) {
                return Ok(self.press(back).await?.map(|it| is_it(&Some(it))));
            }
        }
        Ok(None)
    }
}
