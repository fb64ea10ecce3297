//! The areas that an element can be scrolled through, and how far each has to move to show it.

use std::rc::Rc;

use aquarium_protocols::{Point, Rect, role::Role};

use crate::{Found, NodeId, Tree, target::Identity};

/// More controls of one size below one another are taken for the rows of a list.
const LONGEST_COLUMN: usize = 10;

/// An area that scrolls, along one axis.
#[derive(Clone, Debug, PartialEq)]
pub struct View {
    /// The same for both axes of one area.
    pub holder: NodeId,
    /// Absent if the app does not say where it is.
    pub frame: Option<Rect>,
    /// Absent if only the wheel moves it.
    pub bar: Option<NodeId>,
    pub is_vertical: bool,
}

impl View {
    /// One that only the wheel moves, up and down.
    pub fn of_rows(frame: Option<Rect>) -> Self {
        Self { holder: NodeId::default(), frame, bar: None, is_vertical: true }
    }

    /// The same view in a later reading of an element that is in it.
    pub fn around(&self, node: &Found) -> Self {
        let is_same = |it: &Self| (&it.holder, it.is_vertical) == (&self.holder, self.is_vertical);
        views_of(node).into_iter().find(is_same).unwrap_or_else(|| self.clone())
    }

    /// The element's views that lie within this one.
    fn inner(&self, node: &Found) -> Vec<Self> {
        let from_this = views_of(node).into_iter().skip_while(|it| it.holder != self.holder);
        from_this.filter(|it| it.holder != self.holder).collect()
    }

    pub fn is_innermost(&self, node: &Found) -> bool {
        self.inner(node).is_empty()
    }

    /// What has to show in it: the element, or else the next view within. Absent if the app does not say where that is.
    pub fn subject(&self, node: &Found) -> Option<Rect> {
        let inner = self.inner(node);
        let is_in_all = |bounds: &Rect| inner.iter().all(|it| it.frame.is_some_and(|it| it.contains(bounds.centre())));
        node.bounds.filter(is_in_all).or(inner.first().and_then(|next| next.frame))
    }
}

/// Outermost first, and of one area the vertical axis first. A page scrolls to an element by itself.
pub fn views_of(node: &Found) -> Vec<View> {
    let drawn_list = node.tree.bubbles.iter().map(|at| node.tree.at(*at)).rfind(|it| it.contains(node));
    // What scrolls the window does not move its menus.
    let scrollers = node.scrollers.iter().filter(|it| it.popup == node.popup && !node.is_of_browser());
    let mut views: Vec<View> = scrollers
        .map(|it| View {
            holder: it.holder.clone(),
            frame: it.frame,
            bar: Some(it.bar.clone()).filter(|_| !it.is_barless),
            is_vertical: it.is_vertical,
        })
        .collect();
    views.chunk_by_mut(|a, b| a.holder == b.holder).for_each(|axes| axes.sort_by_key(|axis| !axis.is_vertical));
    // Qt does not describe a list's own scroll bars.
    let has_no_bar = |list: &Found| {
        let may_lack_one = views.is_empty() || list.profile.placement.scrolled_rows_look_hidden;
        may_lack_one
            && list.scrollers.len() == node.scrollers.len()
            && list.popup == node.popup
            && !list.is_of_browser()
    };
    let list = node.ancestors().find(|it| it.is_list()).filter(has_no_bar).and_then(|it| it.bounds);
    let menu = node.popup.or(drawn_list.and_then(|it| it.bounds)).filter(|_| views.is_empty());
    views.extend(list.or(menu).map(|frame| View::of_rows(Some(frame))));
    let tabs =
        node.ancestors().next().filter(|it| it.role == Role::TabList && it.profile.placement.row_cache.is_some());
    views.extend(tabs.map(|tabs| View { is_vertical: false, ..View::of_rows(tabs.bounds) }));
    views
}

/// Whether an element is a row of a list that has no scroll bar, in a toolkit where only a bar tells what is cut off.
pub fn has_untold_view(row: &Found) -> bool {
    let is_its_own =
        |frame: Rect| row.bounds.is_some_and(|it| it.x.abs_diff(frame.x) + it.width.abs_diff(frame.width) < 48);
    let is_told =
        row.scrollers.iter().any(|it| it.is_vertical && (it.holder == it.bar || it.frame.is_some_and(is_its_own)));
    let is_alike = |it: &Found| {
        it.role == row.role && it.bounds.zip(row.bounds).is_some_and(|(a, b)| (a.x, a.height) == (b.x, b.height))
    };
    let is_a_row = || {
        row.role == Role::ListItem
            || ((row.role.is_control() || row.role == Role::Label)
                && row.ancestors().take(1).any(|it| it.descendants().filter(is_alike).count() > LONGEST_COLUMN))
    };
    row.profile.placement.only_bars_tell_views && !is_told && !row.is_in_drawn_list() && is_a_row()
}

/// How far the middle of `bounds` is beyond the middle of `frame`. `None` if it is inside along that axis.
pub fn distance(bounds: Rect, frame: Rect, is_vertical: bool) -> Option<f64> {
    let along = |rect: Rect| if is_vertical { (rect.y, rect.bottom()) } else { (rect.x, rect.right()) };
    let ((start, end), (low, high)) = (along(bounds), along(frame));
    let is_inside = (start >= low && end <= high) || (start <= low && end >= high);
    (!is_inside).then(|| (f64::from(start) + f64::from(end) - f64::from(low) - f64::from(high)) / 2.0)
}

fn is_moved_by(node: &Found, view: &View) -> bool {
    view.bar.as_ref().is_none_or(|bar| node.scrollers.iter().any(|it| it.bar == *bar))
}

/// Estimates [`distance`] for an element that has no bounds, from how many elements lie between it and those that
/// show. `now` is a later reading of what is in view. `None` if the two trees have nothing in the view in common.
pub fn distance_by_order(node: &Found, now: &Rc<Tree>, view: &View) -> Option<f64> {
    let frame = view.frame?;
    let is_content = |it: &Found| {
        let is_inside = it.visible.is_some_and(|area| frame.contains(area.centre()));
        is_inside && it.role != Role::ColumnHeader && it.popup == node.popup && it.descendants().next().is_none()
    };
    // A status bar may float over the list without scrolling with it.
    let earlier = now.all().filter(is_content).filter_map(|it| Identity::of(&it).find_in(&node.tree));
    let places: Vec<usize> = earlier.filter(|it| is_moved_by(it, view)).map(|it| it.index).collect();
    let (first, last) = (*places.iter().min()?, *places.iter().max()?);
    let screens = (node.index as f64 - (first + last) as f64 / 2.0) / (last - first + 1) as f64;
    (!(first..=last).contains(&node.index)).then(|| screens * f64::from(frame.height))
}

/// The points of a view at which the wheel would turn that view, and none within it. The best come first.
pub fn wheel_points(node: &Found, view: &View) -> Vec<Point> {
    let outer: Vec<View> = views_of(node).into_iter().take_while(|it| it.holder != view.holder).collect();
    let room = node.popup.unwrap_or(node.window().bounds);
    let shown = outer.iter().chain([view]).try_fold(room, |room, view| room.intersection(view.frame?));
    let Some(area) = shown else { return Vec::new() };
    let is_own = |holder: &NodeId| outer.iter().chain([view]).any(|it| it.holder == *holder);
    let (is_innermost, mut inner) = (view.is_innermost(node), Vec::new());
    for other in node.tree.all().filter(|it| it.popup == node.popup && it.is_in_drawn_list() == node.is_in_drawn_list())
    {
        inner.extend(
            other
                .scrollers
                .iter()
                .filter(|it| !is_own(&it.holder) && it.is_vertical == view.is_vertical)
                .filter_map(|it| it.frame),
        );
        // A list that is no element shows only by its rows.
        let is_another_list = (other.is_list() && !(is_innermost && other.contains(node))) || has_untold_view(&other);
        inner.extend(other.visible.filter(|_| is_another_list && view.is_vertical && view.bar.is_some()));
        inner.dedup();
    }
    let sixteenths = [8, 4, 12, 1, 15, 2, 14];
    let at = |x: i32, y: i32| area.origin().plus(Point::new(area.width * x / 16, area.height * y / 16));
    let mut points: Vec<Point> = sixteenths.iter().flat_map(|x| sixteenths.map(|y| at(*x, y))).collect();
    points.sort_by_key(|point| inner.iter().any(|it| it.contains(*point)));
    points
}
