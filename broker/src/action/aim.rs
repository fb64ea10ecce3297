//! Where the pointer has to go, once it is known that it would reach its target there.

use aquarium_compositor::{Desktop, Hit};
use aquarium_protocols::{
    Code, Error, Point, Rect, Result,
    element::State,
    role::Role,
    tools::input::Place,
    window::{WindowInfo, WindowState},
};

use super::{Attempt, Input, reveal, settle::QUIET, target::Wanted, until};
use crate::{
    a11y::{self, Edge, Found, Presence, Reach},
    dispatch::Context,
    policy::gate::{self, Deed},
};

/// Static text that is this short may be a button that a page has made of it.
const MAX_WORDS_OF_A_CAPTION: usize = 4;

pub enum Spot<'a> {
    Element(Wanted<'a>),
    /// As the caller gave it.
    Pixel {
        x: f64,
        y: f64,
        image: Option<&'a str>,
    },
    Point(Point),
}

impl<'a> Spot<'a> {
    pub fn of(place: &'a Place) -> Result<Self> {
        match (&place.target, place.x.zip(place.y)) {
            (Some(target), _) => Wanted::new(target, place.window.as_deref()).map(Self::Element),
            (None, Some((x, y))) => Ok(Self::Pixel { x, y, image: place.image.as_deref() }),
            (None, None) => Err(Error::invalid("no place was given", "Give a target, or x and y.")),
        }
    }
}

#[derive(Clone)]
pub struct Aim {
    pub point: Point,
    pub window: Option<WindowInfo>,
    pub element: Option<Found>,
    /// The part of the element that the point may be moved within. Absent for a point that the caller chose.
    pub room: Option<Rect>,
    hit: Option<Hit>,
}

impl Aim {
    pub fn describe(&self) -> String {
        self.element
            .as_ref()
            .filter(|it| it.parent.is_some())
            .map_or_else(|| format!("at {}", self.point), |it| it.label())
    }

    /// The names of all that a press here would set off.
    pub fn pressed_names(&self) -> Vec<String> {
        let Some(element) = &self.element else { return Vec::new() };
        let stack = element.tree.stack_at(self.point, element.popup);
        let is_caption = |node: &Found| {
            let is_plain = node.role.is_static_text() || matches!(node.role, Role::Image | Role::Generic | Role::Group);
            is_plain && !node.is_editable() && node.name.split_whitespace().count() <= MAX_WORDS_OF_A_CAPTION
        };
        let caption =
            stack.first().filter(|it| is_caption(it) && !stack.iter().any(|it| it.role.is_checkable())).cloned();
        let around = stack.into_iter().chain([element.clone()]).chain(element.ancestors());
        around.filter(is_pressable).chain(caption).map(|node| node.name.clone()).collect()
    }

    /// Reading a tree takes time, in which late content may push the target aside. Gives the refusal if so.
    pub async fn outdated(&self, context: &Context<'_>) -> Result<Option<Error>> {
        let Some(node) = self.element.as_ref().filter(|_| self.room.is_some()) else { return Ok(None) };
        if a11y::ask(context, node.window(), node.is_in_place()).await? {
            return Ok(None);
        }
        context.session.a11y.forget_trees();
        context.session.news.announce();
        Ok(Some(keeps_moving(node)))
    }

    /// For the compositor's thread: whether the point still leads where it did.
    pub fn check(&self) -> impl Fn(&Desktop) -> bool + Send + use<> {
        let (point, hit, placed) = (self.point, self.hit, self.window.as_ref().map(|it| (it.id, it.bounds)));
        move |desktop| {
            desktop.hit(point) == hit
                && placed.is_none_or(|(id, bounds)| desktop.window(id).is_some_and(|it| it.bounds == bounds))
        }
    }
}

pub fn is_pressable(node: &Found) -> bool {
    matches!(node.role, Role::Button | Role::Link) || (node.role.is_menu_item() && !node.opens_menu)
}

pub fn not_actionable(node: &Found, why: &str, hint: &str) -> Error {
    Error::new(Code::NotActionable, format!("{} {why}", node.label()), hint).with("window", node.window())
}

fn keeps_moving(node: &Found) -> Error {
    not_actionable(node, "keeps moving", "Wait until it is still.")
}

/// Waits until the spot can be reached. `must_be_enabled` is false for hovering and scrolling.
pub async fn aim(context: &Context<'_>, spot: &Spot<'_>, must_be_enabled: bool) -> Result<Aim> {
    match spot {
        Spot::Pixel { x, y, image } => at_point(context, point_of(context, *x, *y, *image, true).await?).await,
        Spot::Point(point) => at_point(context, *point).await,
        Spot::Element(wanted) => {
            let mut tries = Tries::default();
            until(context, async || at_element(context, wanted, must_be_enabled, &mut tries).await).await
        }
    }
}

/// A picture of a window shows it uncovered, so `may_raise` makes the screen match.
pub async fn point_of(context: &Context<'_>, x: f64, y: f64, image: Option<&str>, may_raise: bool) -> Result<Point> {
    let session = context.session;
    let shot = session.album.borrow().shot(image, session.spec.screen())?;
    let point = shot.to_screen(x, y)?;
    let Some((id, corner)) = shot.window else { return Ok(point) };
    let window = super::windows::pick(&session.windows().await?, &id.to_string())?;
    let point = point.plus(window.bounds.origin().minus(corner));
    let is_covered =
        async || session.desktop(move |desktop| desktop.hit(point).and_then(|hit| hit.window) != Some(id)).await;
    if may_raise && is_covered().await? {
        raise(context, &window).await?;
        if is_covered().await? {
            return Err(Error::new(
                Code::NotActionable,
                format!("{} is covered at {point}", window.label()),
                "Take a new screenshot.",
            ));
        }
    }
    Ok(point)
}

pub async fn at_point(context: &Context<'_>, point: Point) -> Result<Aim> {
    let (hit, window) = context
        .session
        .desktop(move |it| (it.hit(point), it.hit(point).and_then(|hit| it.window(hit.window?))))
        .await?;
    if hit.is_some_and(|hit| hit.excluded) {
        return Err(gate::excluded(&format!("the app at {point}")));
    }
    let tree = match &window {
        Some(window) => a11y::ready_tree(context, window, Reach::InView).await?,
        None => None,
    };
    let stack = tree.map(|tree| tree.stack_at(point, hit.and_then(|hit| hit.popup))).unwrap_or_default();
    let element = stack.iter().find(|node| node.role.is_control()).or(stack.first()).cloned();
    Ok(Aim { point, window, element, room: None, hit })
}

pub async fn raise(context: &Context<'_>, window: &WindowInfo) -> Result<()> {
    let deed = Deed { description: "raise the window".into(), presses: Vec::new(), window: Some(window) };
    let input = Input::begin(context, gate::permit(context, deed).await?, Some(window)).await?;
    let id = window.id;
    input.prepare(async || input.send(move |desktop| desktop.focus(id)).await).await
}

/// Waits until the element is there, enabled, and not behind a modal dialog.
pub async fn unobstructed(context: &Context<'_>, wanted: &Wanted<'_>) -> Result<Found> {
    until(context, async || match wanted.look(context).await? {
        Attempt::Done(node) => Ok(obstacle(context, &node, true).await?.map_or(Attempt::Done(node), Attempt::NotYet)),
        not_yet => Ok(not_yet),
    })
    .await
}

/// Why no input would reach this element, wherever it is.
async fn obstacle(context: &Context<'_>, node: &Found, must_be_enabled: bool) -> Result<Option<Error>> {
    if let Some(blocker) = modal_over(context, node).await? {
        return Ok(Some(not_actionable(
            node,
            &format!("is blocked by {blocker}"),
            "Answer or close that dialog first. If it is not modal after all, act by x and y.",
        )));
    }
    if node.presence == Presence::InClosedMenu {
        let hint = if node.role == Role::Option {
            "Use agent_set_value on its combobox."
        } else {
            "Use agent_menu, or open the menu first."
        };
        return Ok(Some(not_actionable(node, "is in a menu that is closed", hint)));
    }
    if must_be_enabled && is_behind_a_menu(context, node).await? {
        return Ok(Some(not_actionable(
            node,
            "is blocked by an open menu or popup",
            "Choose from it, or close it with Escape.",
        )));
    }
    let is_disabled =
        node.is(State::Disabled) || node.ancestors().any(|it| it.is(State::Disabled) && it.role == Role::Button);
    Ok((must_be_enabled && is_disabled).then(|| not_actionable(node, "is disabled", "Do what enables it first.")))
}

/// A click beside an open menu only closes it, and keys go to the menu.
async fn is_behind_a_menu(context: &Context<'_>, node: &Found) -> Result<bool> {
    let is_in_menus = node.popup.is_some() || node.role.is_menu_item() || node.role == Role::Option;
    if is_in_menus
        || (node.role == Role::Combobox && node.is_open())
        || (node.is(State::Focused) && node.is_editable() && !node.tree.has_open_menu())
    {
        return Ok(false);
    }
    let grabbing = context.session.desktop(|desktop| desktop.window(desktop.grabbing_window()?)).await?;
    Ok(grabbing.is_some_and(|window| window.pid == node.window().pid) || node.tree.has_open_menu())
}

async fn modal_over(context: &Context<'_>, node: &Found) -> Result<Option<String>> {
    let is_outside = |it: &Found| {
        it.is_modal() && it.role == Role::Dialog && it.visible.is_some() && it.index != node.index && !it.contains(node)
    };
    if let Some(dialog) = node.tree.all().rfind(|it| it.is_modal() && it.role == Role::Dialog).filter(is_outside) {
        return Ok(Some(format!("the modal {}", dialog.label())));
    }
    Ok(modal_window_over(context, node.window()).await?.map(|dialog| format!("the modal dialog {}", dialog.label())))
}

pub async fn modal_window_over(context: &Context<'_>, window: &WindowInfo) -> Result<Option<WindowInfo>> {
    let id = window.id;
    let (declared, all) =
        context.session.desktop(move |desktop| (desktop.modal_dialog_of(id), desktop.windows())).await?;
    if declared.is_some() {
        return Ok(declared);
    }
    let parent_of = |child: &&WindowInfo| all.iter().find(|other| Some(other.id) == child.parent);
    let lineage: Vec<_> = std::iter::successors(Some(window), parent_of).take(all.len()).map(|it| it.id).collect();
    let mut others = all.iter().filter(|other| other.pid == window.pid && !lineage.contains(&other.id)).peekable();
    // Of two modal dialogs, the upper one has the input.
    let is_itself_modal = others.peek().is_some() && a11y::is_modal(context, window).await?;
    for other in others.filter(|other| !is_itself_modal || other.id > id) {
        if a11y::is_modal(context, other).await? {
            return Ok(Some(other.clone()));
        }
    }
    Ok(None)
}

/// What the earlier tries at one element found.
#[derive(Default)]
struct Tries {
    last_seen: Option<Rect>,
    times_covered: usize,
    /// The last refusal that could name what is in the way.
    named_cover: Option<Error>,
}

async fn at_element(
    context: &Context<'_>,
    wanted: &Wanted<'_>,
    must_be_enabled: bool,
    tries: &mut Tries,
) -> Result<Attempt<Aim>> {
    let mut node = match wanted.look(context).await? {
        Attempt::Done(node) if node.is_in_page() => super::reveal::at_rest(context, node).await?,
        Attempt::Done(node) => node,
        Attempt::NotYet(error) => return Ok(Attempt::NotYet(error)),
    };
    if let Some(error) = obstacle(context, &node, must_be_enabled).await? {
        return Ok(Attempt::NotYet(error));
    }
    if node.window().state == WindowState::Minimized
        || (!node.window().focused && uncovered(context, &node, false).await?.is_err())
    {
        raise(context, node.window()).await?;
        node = Wanted::Again(node).find(context).await?;
    }
    node = reveal(context, node).await?;
    let aim = match uncovered(context, &node, tries.times_covered > 0).await? {
        Ok(aim) => aim,
        Err(error) => {
            // It may only have been scrolled under a page's fixed header or footer.
            if let Some(edge) = [Edge::Bottom, Edge::Top].get(tries.times_covered).filter(|_| node.is_in_page()) {
                super::reveal::scroll_page(context, &node, *edge).await?;
            }
            tries.times_covered += 1;
            if !error.message.ends_with(a11y::UNKNOWN_OVERLAY) {
                tries.named_cover = Some(error.clone());
            }
            return Ok(Attempt::NotYet(tries.named_cover.clone().unwrap_or(error)));
        }
    };
    // Something that is being redrawn may be on the move. If so, it is not where it was last time.
    let area = node.visible.unwrap_or_default();
    let is_fresh = context
        .session
        .desktop(move |desktop| desktop.last_redrawn(area).is_some_and(|at| at.elapsed() < QUIET))
        .await?;
    if is_fresh && std::mem::replace(&mut tries.last_seen, node.bounds) != node.bounds {
        context.session.news.announce();
        return Ok(Attempt::NotYet(keeps_moving(&node)));
    }
    Ok(Attempt::Done(aim))
}

/// The middle of the element, or failing that another part of it that takes the pointer.
async fn uncovered(context: &Context<'_>, node: &Found, was_covered: bool) -> Result<Result<Aim>> {
    let Some(mut area) = node.visible else {
        return Ok(Err(not_actionable(
            node,
            "is not on screen",
            "Open the tab or panel that it is in, or scroll to it.",
        )));
    };
    if matches!(node.role, Role::Checkbox | Role::Radio) {
        // The box is at the start; the rest of a stretched one may be dead space.
        area.width = area.width.min(area.height * 2);
    }
    let at = |across: i32, down: i32| area.origin().plus(Point::new(area.width * across / 8, area.height * down / 8));
    let points = [at(4, 4), at(2, 4), at(6, 4), at(4, 2), at(4, 6), at(1, 1), at(7, 1), at(1, 7), at(7, 7)];
    let (hits, windows) = context.session.desktop(move |it| (points.map(|point| it.hit(point)), it.windows())).await?;
    let own = Some(Hit { window: Some(node.window().id), popup: node.popup, excluded: false });
    let mut reachable = points.into_iter().zip(hits).filter(|(_, hit)| *hit == own).map(|(point, _)| point).peekable();
    let Some(&first) = reachable.peek() else {
        let over = hits[0].and_then(|hit| Some((hit, windows.iter().find(|window| Some(window.id) == hit.window)?)));
        let why = match over {
            Some((hit, window)) if hit.popup.is_some() => format!("is covered by a popup of {}", window.label()),
            Some((_, window)) => format!("is covered by {}", window.label()),
            None => "is outside its window".into(),
        };
        return Ok(Err(not_actionable(node, &why, "Close or move what is in the way; Escape closes a popup.")));
    };
    // A click on a control within it would go to that control.
    let is_taken = |point: &Point| {
        node.descendants().any(|inner| is_pressable(&inner) && inner.visible.is_some_and(|it| it.contains(*point)))
    };
    let (taken, free): (Vec<Point>, Vec<Point>) = reachable.partition(is_taken);
    for point in if free.is_empty() { taken } else { free } {
        if a11y::overlay_at(context, node, point, was_covered).await?.is_none() {
            return Ok(Ok(Aim {
                point,
                window: Some(node.window().clone()),
                element: Some(node.clone()),
                room: Some(area),
                hit: own,
            }));
        }
    }
    let overlay =
        a11y::overlay_at(context, node, first, true).await?.unwrap_or_else(|| "something that has just gone".into());
    Ok(Err(not_actionable(node, &format!("is covered by {overlay}"), "Close what is in the way.")))
}
