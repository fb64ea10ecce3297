//! Finding the controls that Tab never reaches, by pressing it. It is never pressed where it could be typed.

use std::{collections::HashSet, rc::Rc};

use aquarium_elements::{
    Found, NodeId, Reach, Tree,
    lint::tab_stops::{is_due, is_reached, may_keep_tab, only_moves, stop_in},
    raw::Flags,
    toolkit::Focusing,
};
use aquarium_protocols::{Code, Result, role::Role, tools::health::Check, window::WindowInfo};

use super::{Actor, focus, keyboard::press_named, request, window};
use crate::{gate::Purpose, observe::lint::Review, ports::Request};

const DESCRIPTION: &str = "check the order of Tab";
const MAX_STOPS: usize = 150;
/// One element may have several stops, as a date has.
const MAX_STOPS_IN_ONE: usize = 8;

struct Tour<'a> {
    actor: &'a Actor<'a>,
    window: &'a WindowInfo,
    stops: HashSet<NodeId>,
    /// Some stop was not told, or was left with Ctrl, which also skips the rest of a pane that scrolls.
    may_have_skipped: bool,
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
    let mut tour = Tour { actor, window: &tree.window, stops: HashSet::new(), may_have_skipped: false };
    let first = stop_in(&tour.look().await?).filter(|it| it.role != Role::Document);
    let selection = match first.as_ref().filter(|it| it.is_editable()) {
        Some(field) => actor.elements().selection(field).await?,
        None => None,
    };
    let toured = tour.review(&due, review).await;
    // Tab selects a field's text, which the next key would replace.
    if let Some(first) = first.filter(|_| !toured.as_ref().is_err_and(|it| it.code == Code::PolicyDenied)) {
        let is_back = stop_in(&tour.look().await?).is_some_and(|now| now.id == first.id)
            || focus::move_without_pointer(actor, &first).await?;
        match selection {
            _ if !is_back => review.doubts.insert(0, format!("the focus is no longer on {}", first.label())),
            Some(selection) => tour.ask(&first, Request::Select(selection)).await?,
            None => {}
        }
    }
    for now in tour.look().await?.all().filter(|it| it.role.is_control() && !it.is_row()) {
        if let Some(old) = tree.find(&now.id).filter(|old| old.value != now.value || old.is_on() != now.is_on()) {
            review.doubts.insert(0, format!("{} has changed while Tab was pressed", old.label()));
        }
    }
    toured
}

impl Tour<'_> {
    async fn review(&mut self, due: &[Found], review: &mut Review) -> Result<()> {
        let is_round = self.go_round(due, review).await?;
        let mut missed = Vec::new();
        for control in due {
            if is_reached(control, &self.stops) || !review.has_time() {
                continue;
            }
            let is_left_out = is_round
                && !(self.may_have_skipped
                    && (control.flags.contains(Flags::FOCUSABLE) || control.role == Role::Combobox));
            match if is_left_out { Some(false) } else { self.is_a_stop(control).await? } {
                Some(true) => _ = self.stops.insert(control.id.clone()),
                verdict => missed.push((control, verdict.is_some())),
            }
        }
        for (control, is_sure) in missed.into_iter().filter(|(it, _)| !is_reached(it, &self.stops)) {
            match is_sure {
                true => review.findings.push((Check::TabOrder, control.clone(), "is never reached by Tab".into())),
                false => review.doubts.push(format!("it is not known whether Tab reaches {}", control.label())),
            }
        }
        Ok(())
    }

    async fn look(&self) -> Result<Rc<Tree>> {
        self.actor.pages().sync_if_redrawn(self.window).await?;
        self.actor.required_tree(self.window, Reach::InView).await
    }

    async fn ask(&self, node: &Found, request: Request) -> Result<()> {
        request::send(self.actor, node, request, DESCRIPTION.into(), Purpose::Preparation).await.map(drop)
    }

    async fn press(&self, keys: &str) -> Result<Rc<Tree>> {
        press_named(self.actor, keys, DESCRIPTION, Purpose::Preparation).await?;
        self.look().await
    }

    /// Says whether Tab has come round to an earlier stop. Then no other control is a stop.
    async fn go_round(&mut self, due: &[Found], review: &mut Review) -> Result<bool> {
        let stop = |tree: &Rc<Tree>| stop_in(tree).map(|it| it.id.clone());
        let (mut now, mut repeats, mut steps) = (self.look().await?, 0, HashSet::new());
        let first = stop(&now);
        for _ in 0..MAX_STOPS {
            // A toolkit that will not move the focus on request leaves any widget with Ctrl, unless that turns a page.
            let can_leave = now.profile.acting.focusing == Focusing::Tab
                && !now.all().any(|it| matches!(it.role, Role::Tab | Role::Terminal));
            if !(only_moves(&now) || can_leave) || !review.has_time() {
                break;
            }
            let before = stop(&now);
            self.may_have_skipped |= !only_moves(&now) || before.is_none();
            now = self.press(if only_moves(&now) { "Tab" } else { "ctrl+Tab" }).await?;
            let after = stop(&now);
            repeats = if after == before { repeats + 1 } else { 0 };
            self.stops.extend(after.clone());
            if repeats == MAX_STOPS_IN_ONE {
                break;
            }
            // It takes a whole step to tell, since a page has the focus both before its first stop and after its last.
            let is_again = repeats == 0 && after.is_some() && !steps.insert((before, after.clone()));
            if is_again || (after == first && due.iter().all(|it| is_reached(it, &self.stops))) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// For a control that the tour has not got to. If it is a stop, a step away from it and back leads to it.
    async fn is_a_stop(&self, control: &Found) -> Result<Option<bool>> {
        let takes_focus = control.self_and_descendants().any(|it| it.flags.contains(Flags::FOCUSABLE));
        // A toolkit may not say when a combo box has the focus, nor that it can have it.
        if (control.role == Role::Combobox && !control.is_in_page()) || (takes_focus && may_keep_tab(control)) {
            return Ok(Some(true));
        }
        if control.profile.acting.focusing == Focusing::Tab {
            return Ok(None);
        } else if !takes_focus {
            return Ok(Some(false));
        }
        let is_it = |tree: &Rc<Tree>| stop_in(tree).map(|it| is_reached(control, &[it.id.clone()].into()));
        for (away, back) in [("Tab", "shift+Tab"), ("shift+Tab", "Tab")] {
            self.ask(control, Request::Focus).await?;
            let now = self.look().await?;
            if is_it(&now) != Some(true) || !only_moves(&now) {
                break;
            }
            if only_moves(&self.press(away).await?) {
                return Ok(is_it(&self.press(back).await?));
            }
        }
        Ok(None)
    }
}
