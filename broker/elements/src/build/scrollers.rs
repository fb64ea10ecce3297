//! The ways in which an element can be scrolled.

use aquarium_protocols::role::Role;

use super::{Place, flatten::Branch, views};
use crate::{
    Presence, Scroller,
    raw::{Flags, RawRole},
};

/// The scroll bars that belong to an object. A bar may be wrapped in a container, and may itself wrap its value.
pub(super) fn scrollers_in(branch: &Branch, place: &Place) -> Vec<Scroller> {
    let wrapped = branch.children.iter().filter(|child| child.children.len() == 1).flat_map(|child| &child.children);
    let bars = branch.children.iter().chain(wrapped).filter(|child| child.node.role == Role::ScrollBar);
    let all = place.bounds.or((place.presence == Presence::InView).then_some(place.inner.holder));
    let frame = all.map(|all| bars.clone().filter_map(|bar| bar.node.bounds).fold(all, views::beside));
    let scroller = |bar: &Branch| Scroller {
        bar: bar.children.first().unwrap_or(bar).node.id.clone(),
        is_barless: false,
        is_unplaced: bar.node.bounds.is_none(),
        is_vertical: bar.node.bounds.map_or(bar.node.flags.contains(Flags::VERTICAL), |it| it.height > it.width),
        viewport: place.visible.unwrap_or(place.inner.clip),
        frame,
        holder: branch.node.id.clone(),
        popup: place.popup,
    };
    let mut scrollers: Vec<Scroller> = bars.map(scroller).collect();
    let is_a_pane = branch.node.raw_role == RawRole::ScrollPane && place.profile.placement.recycles_rows;
    if is_a_pane && scrollers.iter().all(|it| !it.is_vertical) && is_overflowing(branch) {
        scrollers.push(Scroller {
            bar: branch.node.id.clone(),
            is_barless: true,
            is_vertical: true,
            ..scroller(branch)
        });
    }
    scrollers
}

/// Whether what a pane's list or viewport holds goes past its top or its bottom, by more than a border.
fn is_overflowing(pane: &Branch) -> bool {
    let Some(room) = pane.node.bounds.map(|it| it.grown_by(3)) else { return false };
    let content = pane.children.iter().flat_map(|it| &it.children).filter(|it| it.node.popup == pane.node.popup);
    content.filter_map(|it| it.node.bounds).any(|it| it.y < room.y || it.bottom() > room.bottom())
}
