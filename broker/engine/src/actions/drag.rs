//! Dragging. Both ends are checked: the start as a click is, and the end just before the button comes up.

use std::rc::Rc;

use aquarium_elements::{
    Found, Reach, Tree,
    target::{self, Identity},
};
use aquarium_protocols::{
    Code, Error, Point, Rect, Result,
    error::json_name,
    keys::Key,
    role::Role,
    tools::input::{Button, Side},
};
use scopeguard::ScopeGuard;

use super::{
    Actor, Spot,
    aim::{Intent, aim, keeps_moving},
    pointer, scroll,
};
use crate::{
    Delivered,
    gate::Purpose,
    input::Act,
    not_actionable,
    observe::Aim,
    ports::{Keys, Stroke},
    time::{Attempt, Limit, durations::READ_BACK_LAG},
};

const STEPS: i32 = 10;
/// After this many steps the app has begun its drag, and may have moved things to make room.
const STEPS_TO_BEGIN: i32 = 2;
const STEPS_AMONG_ROWS: i32 = 5;
const FIRST_STEP: i32 = 8;
const MAX_CORRECTIONS: usize = 3;

pub struct Route<'a> {
    pub start: Spot<'a>,
    /// The points between the ends.
    pub path: Vec<Point>,
    pub end: Spot<'a>,
    /// On which side of a named end to let go.
    pub side: Option<Side>,
}

/// A drag whose button is down.
struct Drag<'a> {
    actor: &'a Actor<'a>,
    from: &'a Aim,
    to: Aim,
    route: &'a Route<'a>,
    /// The destination has to be scrolled to while the button is down.
    is_far: bool,
    at: Point,
}

/// They may be from two readings.
fn are_siblings(one: &Found, other: &Found) -> bool {
    let holder = |it: &Found| it.ancestors().find(|above| !above.is_unlisted).map(|above| above.id.clone());
    holder(one) == holder(other)
}

/// The two ends, if both are rows of one kind.
fn rows<'a>(from: &'a Aim, to: &'a Aim) -> Option<(&'a Found, &'a Found)> {
    from.named().zip(to.named()).filter(|(from, to)| from.role == to.role && (from.is_row() || are_siblings(from, to)))
}

/// The side of one row that faces away from another.
fn away_from(from: &Found, to: &Found) -> Option<Side> {
    let (from, to) = from.bounds.zip(to.bounds)?;
    let is_level = (from.y..from.bottom()).contains(&to.centre().y);
    Some(if (is_level && from.x < to.x) || (!is_level && from.y < to.y) { Side::After } else { Side::Before })
}

fn onward(from: &Aim, to: &Aim) -> Option<Side> {
    rows(from, to).and_then(|(from, to)| away_from(from, to))
}

/// A sortable list makes room only once the pointer is past the middle of a row. A tree takes a drop on the middle half
/// of a row as one into it.
fn drop_point(from: &Aim, to: &Aim, side: Option<Side>) -> Point {
    let onward = onward(from, to).map(|side| (side, 1));
    let point = to.named().zip(side.map(|side| (side, 3)).or(onward));
    point.and_then(|(node, (side, eighths))| target::point_towards(node, side, eighths)).unwrap_or(to.point)
}

/// Returns where it started and where it ended.
pub async fn drag(
    actor: &Actor<'_>,
    route: &Route<'_>,
    button: Button,
    modifiers: &[Key],
) -> Result<(Aim, Aim, Delivered)> {
    let down = Stroke::Down { button, modifiers: modifiers.into() };
    let up = Stroke::Up { button, modifiers: modifiers.into() };
    let (from, mut to, is_far) = aim_at_both(actor, &route.start, &route.end).await?;
    to.point = drop_point(&from, &to, route.side);
    if route.side.is_some_and(|side| modifiers.is_empty() && is_there_already(&from, &to, side)) {
        return Ok((from, to, Delivered::of(true)));
    }
    // The drop is judged before anything is pressed, so that a refusal leaves nothing half done.
    let authorized = actor.sender.authorize(&Act::Drop(&to, to.point, up.clone()).main("drag to")).await?;
    actor.sender.approach(to.window.as_ref()).await?;
    let start = from.named().map_or(Spot::Point(from.point), Spot::on);
    let from = pointer::stroke(actor, &start, "drag", down, Purpose::Main).await?;
    let in_any_case = scopeguard::guard((), |()| actor.sender.abandon(button, modifiers));

    let mut drag = Drag { actor, from: &from, to: to.clone(), route, is_far, at: from.point };
    let dropped = async {
        drag.travel().await?;
        // Something else may have come to lie there, and is judged in its turn.
        let there = if to.is_named { drag.to.clone() } else { actor.witness().what_is_at(drag.at).await? };
        actor.sender.send_step(&Act::Drop(&there, drag.at, up).main("drag to"), Some(&authorized)).await.map(|_| there)
    };
    let there = match dropped.await {
        Ok(there) => Aim { point: drag.at, ..there },
        Err(error) => {
            let _ = actor.aside(drag.cancel()).await;
            return Err(error);
        }
    };
    ScopeGuard::into_inner(in_any_case);
    actor.sender.receipt(from.window.as_ref()).await?;
    let delivered = actor.sender.finish(to.window.as_ref()).await?;
    // With a modifier, it may be copied.
    if let Some(side) = route.side.filter(|_| modifiers.is_empty()) {
        check_order(actor, &from, &to, side).await?;
    }
    Ok((from, there, delivered))
}

/// X11 and Wayland each have their own drag and drop, and the seat does not carry one over to the other.
async fn check_can_be_dropped(actor: &Actor<'_>, from: &Aim, to: &Aim) -> Result<()> {
    let Some((from, to)) = from.window.as_ref().zip(to.window.as_ref()) else { return Ok(()) };
    if from.x11 == to.x11 || !actor.desktop().state().await?.is_dragging_data {
        return Ok(());
    }
    let (x11, wayland) = if from.x11 { (from, to) } else { (to, from) };
    let message =
        format!("the drag was cancelled, because {} is on X11 and {} is on Wayland", x11.label(), wayland.label());
    let hint = "Copy and paste instead, or use a file dialog.";
    Err(Error::new(Code::ActionNotSupported, message, hint))
}

/// Scrolling to one end may take the other out of view. Says whether it has.
async fn aim_at_both(actor: &Actor<'_>, start: &Spot<'_>, end: &Spot<'_>) -> Result<(Aim, Aim, bool)> {
    let to = aim(actor, end, Intent::default()).await?;
    let from = aim(actor, start, Intent { will_operate: true, ..Intent::default() }).await?;
    let Some(goal) = to.named() else { return Ok((from, actor.witness().what_is_at(to.point).await?, false)) };
    let Some(now) = in_view_now(actor, goal).await? else { return Ok((from, to, true)) };
    if now.bounds == goal.bounds {
        return Ok((from, to, false));
    }
    Ok((from, aim(actor, &Spot::on(&now), Intent::default()).await?, false))
}

/// Qt's tabs and rows are objects by their place, so one that has moved is known only by its name.
fn follow(node: &Found, tree: &Rc<Tree>) -> Option<Found> {
    let only = |tree: &Rc<Tree>| {
        let alike: Vec<Found> = tree.all().filter(|it| (it.role, &it.name) == (node.role, &node.name)).collect();
        <[Found; 1]>::try_from(alike).ok().map(|[only]| only)
    };
    Identity::of(node).find_in(tree).or_else(|| only(&node.tree).and(only(tree)))
}

/// To drag it all the same would take it past its neighbour.
fn is_there_already(from: &Aim, to: &Aim, side: Side) -> bool {
    let tabs = rows(from, to).filter(|(dragged, _)| dragged.role == Role::Tab);
    tabs.and_then(|(dragged, goal)| Some((dragged, follow(goal, &dragged.tree)?))).is_some_and(|(dragged, goal)| {
        let after = |it: &Found| it.tree.descendants(it.index).end;
        (after(dragged) == goal.index || after(&goal) == dragged.index) && away_from(dragged, &goal) != Some(side)
    })
}

/// Fails if what was dragged has come to lie on the other side of its like.
async fn check_order(actor: &Actor<'_>, from: &Aim, to: &Aim, side: Side) -> Result<()> {
    let Some((dragged, goal)) = rows(from, to).filter(|(dragged, goal)| are_siblings(dragged, goal)) else {
        return Ok(());
    };
    let attempt = async || {
        actor.pages().sync_if_redrawn(goal.window()).await?;
        let tree = actor.trees().read(goal.window().id, Reach::InView).await?;
        // The app may be asking a question first.
        let now = tree.filter(|it| it.window.focused).and_then(|it| follow(dragged, &it).zip(follow(goal, &it)));
        Ok(Attempt::done_if(now.is_none_or(|(dragged, goal)| away_from(&dragged, &goal) != Some(side)), ()))
    };
    if actor.clock().retry(Limit::lag(READ_BACK_LAG, goal.window()), attempt).await?.is_done() {
        return Ok(());
    }
    let message = format!("{} has not come {} {}", dragged.label(), json_name(side), goal.label());
    Err(Error::new(Code::ActionFailed, message, "Look at where it is, and drag it on by x and y."))
}

async fn in_view_now(actor: &Actor<'_>, node: &Found) -> Result<Option<Found>> {
    let tree = actor.trees().read(node.window().id, Reach::InView).await?;
    // A drop zone may change its words under the pointer. A row that does so has become another.
    let is_reworded = |it: &Found| {
        let may_be_a_row =
            it.profile.reading.reuses_parts_of_rows || it.self_and_ancestors().any(|it| it.is_row() || it.is_cell());
        it.bounds == node.bounds && !may_be_a_row
    };
    let now = tree.and_then(|tree| follow(node, &tree).or_else(|| tree.find(&node.id).filter(is_reworded)));
    Ok(now.filter(target::is_in_view))
}

impl Drag<'_> {
    fn description(&self) -> String {
        format!("drag {} to {}", self.from.describe(), self.to.describe())
    }

    async fn move_to(&mut self, point: Point) -> Result<()> {
        let sender = &self.actor.sender;
        for end in [self.from, &self.to] {
            sender.receipt(end.window.as_ref()).await?;
        }
        _ = sender.send_step(&Act::DragTo(point, self.from.window.as_ref()).main(self.description()), None).await?;
        self.at = point;
        Ok(())
    }

    /// Waits until the app at one end has handled the motions so far, and has drawn what they do.
    async fn let_app_follow(&self, end: &Aim) -> Result<()> {
        self.actor.sender.finish(end.window.as_ref()).await.map(drop)
    }

    /// A sorted list moves its rows aside as the pointer passes, so a side of a row is where that row was at first.
    fn keeps_its_goal(&self) -> bool {
        self.route.side.is_some() || rows(self.from, &self.to).is_some_and(|(from, _)| from.is_row())
    }

    async fn scroll_to_end(&mut self) -> Result<()> {
        let (actor, Some(goal)) = (self.actor, self.to.named().cloned()) else { return Ok(()) };
        // The app has to take it for a drag before anything moves under the pointer.
        for _ in 0..STEPS_TO_BEGIN {
            self.move_to(self.at.plus(Point::new(FIRST_STEP, 0))).await?;
        }
        self.let_app_follow(self.from).await?;
        // Near an edge, an app may scroll by itself.
        let siblings =
            self.from.named().and_then(|from| Some(from.tree.children(from.parent?).map(|at| from.tree.at(at))));
        let around = siblings.into_iter().flatten().filter(|it| it.role == goal.role).filter_map(|it| it.visible);
        if let Some(list) = around.reduce(Rect::union) {
            self.move_to(Point::new(self.at.x, list.centre().y)).await?;
        }
        let lost = || {
            not_actionable(
                &goal,
                "could not be scrolled to during the drag, which was cancelled",
                "Drag in several steps.",
            )
        };
        let revealing = actor.waits().until(async || {
            let Some(hidden) = actor.finder().refind(&Identity::of(&goal)).await? else {
                return Ok(Attempt::NotYet(lost()));
            };
            let shown = scroll::reveal(actor, &hidden).await?.filter(target::is_in_view);
            Ok(shown.map_or_else(|| Attempt::NotYet(lost()), Attempt::Done))
        });
        let now = revealing.await?;
        self.to = Aim {
            point: now.visible.ok_or_else(lost)?.centre(),
            tree: Some(now.tree.clone()),
            element: Some(now),
            ..self.to.clone()
        };
        self.to.point = drop_point(self.from, &self.to, self.route.side);
        Ok(())
    }

    /// Apps begin a drag only after some travel, and a drop target accepts only after it has seen a motion.
    async fn travel(&mut self) -> Result<()> {
        for point in &self.route.path {
            self.actor.clock().check_time("a part of the path")?;
            self.move_to(*point).await?;
            // GTK 3 keeps only the last motion of each frame, so the app gets its frame before the next motion.
            self.let_app_follow(self.from).await?;
        }
        if self.is_far {
            self.scroll_to_end().await?;
        }
        let mut goal = self.to.point;
        let row = self.to.named().and_then(|node| node.visible).filter(|_| self.keeps_its_goal());
        for step in 0..STEPS {
            if step == STEPS_TO_BEGIN && !self.keeps_its_goal() {
                self.let_app_follow(self.from).await?;
                goal = self.goal_now().await?.map_or(goal, |(_, point)| point);
            }
            let (left, steps_left) = (goal.minus(self.at), STEPS - step);
            let mut way = Point::new(left.x / steps_left, left.y / steps_left);
            if let Some(row) = row.filter(|_| steps_left <= STEPS_AMONG_ROWS) {
                // The last steps are short, and the app sees each, so that the row before the goal makes room too.
                let short = |left: i32, way: i32, size: i32| {
                    left - (left - way).clamp(-size * (steps_left - 1) / 3, size * (steps_left - 1) / 3)
                };
                way = Point::new(short(left.x, way.x, row.width), short(left.y, way.y, row.height));
                self.let_app_follow(self.from).await?;
            }
            self.move_to(self.at.plus(way)).await?;
        }
        // In a grid, the way in which the pointer last moved says which side is meant. To take a tile's own place, it
        // crosses the whole tile, since it may have pushed others aside on its way.
        let eighths = if self.route.side.is_some() && self.route.side == onward(self.from, &self.to) { -3 } else { 1 };
        let inward =
            self.to.named().zip(self.route.side).and_then(|(node, side)| target::point_towards(node, side, eighths));
        if let Some(inward) = inward.filter(|inward| inward.y == goal.y) {
            self.let_app_follow(self.from).await?;
            self.move_to(inward).await?;
        }
        for _ in 0..=MAX_CORRECTIONS {
            self.let_app_follow(self.from).await?;
            self.move_to(goal).await?;
            self.let_app_follow(&self.to).await?;
            check_can_be_dropped(self.actor, self.from, &self.to).await?;
            match self.goal_now().await? {
                Some((node, point)) if !self.has_arrived(&node).await? => goal = point,
                _ => return Ok(()),
            }
        }
        Err(self.to.named().map_or_else(|| Error::internal("a point moved"), keeps_moving))
    }

    /// The named destination as it is now, and the point to go to. `None` if the destination is a point.
    async fn goal_now(&self) -> Result<Option<(Found, Point)>> {
        let Some(goal) = self.to.named() else { return Ok(None) };
        if goal.is_in_page() {
            self.actor.pages().sync_if_redrawn(goal.window()).await?;
        }
        let gone =
            || not_actionable(goal, "went out of view during the drag, which was cancelled", "Look at the window.");
        let now = in_view_now(self.actor, goal).await?.ok_or_else(gone)?;
        let shift = now.bounds.zip(goal.bounds).map(|(now, before)| now.origin().minus(before.origin()));
        let point = Some(self.to.point.plus(shift.unwrap_or_default())).filter(|point| now.shows_at(*point));
        let point = point.or(now.visible.map(|area| area.centre())).ok_or_else(gone)?;
        Ok(Some((now, point)))
    }

    /// A list that is being sorted moves the destination aside, and leaves a gap or the dragged row in its place.
    async fn has_arrived(&self, goal: &Found) -> Result<bool> {
        let at = self.at;
        let hit = self.actor.desktop().hit(at).await?;
        if hit.and_then(|hit| hit.window) != Some(goal.window().id) {
            return Err(not_actionable(
                goal,
                "is covered by another window, so the drag was cancelled",
                "Move that window aside.",
            ));
        }
        // Only the page knows whether a box that scrolls clips the goal. Any other cover may be what is being dragged.
        if let Some(page) = goal.page().filter(|_| goal.role.is_control() && goal.shows_at(at))
            && self.actor.pages().landing(&page, at).await?.top.as_ref() == Some(&page.id)
        {
            return Ok(false);
        }
        let is_dragged = |node: &Found| self.from.element.as_ref().is_some_and(|dragged| dragged.name == node.name);
        let is_rival =
            |node: &Found| node.role == goal.role && !node.name.is_empty() && !node.contains(goal) && !is_dragged(node);
        let is_beside =
            goal.bounds.is_some_and(|bounds| bounds.grown_by(bounds.width.min(bounds.height) * 3 / 2).contains(at));
        let there = goal.tree.stack_at(at, goal.popup);
        let has_its_place = self.route.side.is_some()
            && there.iter().any(|it| it.role == goal.role && !it.name.is_empty() && is_dragged(it));
        Ok(goal.shows_at(at) || has_its_place || (is_beside && !there.iter().any(is_rival)))
    }

    /// Goes back to the start, where letting go does nothing.
    async fn cancel(&mut self) -> Result<()> {
        let (actor, Some(window)) = (self.actor, &self.from.window) else { return Ok(()) };
        self.move_to(self.from.point).await?;
        // In a dialog, Escape would close the dialog.
        if window.parent.is_none() {
            let escape = Act::Keys(window, None, Keys::Chord(Key::ESCAPE.into()));
            actor.sender.deliver(&escape.main(self.description()), Some(window)).await?;
        }
        Ok(())
    }
}
