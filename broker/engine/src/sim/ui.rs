//! The simulated app's widgets: some buttons, a tick box, a field, a menu and a long list.

use aquarium_elements::{NodeId, raw::RawRole};
use aquarium_protocols::{Point, Rect};

use super::schedule::Kind;

pub const WINDOW: Rect = Rect::new(0, 0, 800, 600);
/// "Delete" commits, so the person is asked about it.
pub const BUTTONS: [&str; 3] = ["Save", "Open", "Delete"];
pub const ROWS: usize = 60;
pub const ROW_HEIGHT: i32 = 40;
/// Where the list shows. In a page, everything scrolls with it.
pub const LIST: Rect = Rect::new(0, 200, 780, 400);
/// How many objects a recycling list has.
const SLOTS: usize = 14;

#[derive(Clone, Debug)]
pub struct Widget {
    pub id: NodeId,
    pub name: String,
    pub role: RawRole,
    pub bounds: Rect,
    /// The area outside which it is cut off.
    pub clip: Rect,
}

impl Widget {
    pub fn shows(&self) -> bool {
        self.bounds.intersection(self.clip).is_some()
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layout {
    /// Counts how often the objects have been made anew.
    pub generation: u32,
    pub shuffles: usize,
    pub scroll: i32,
    pub has_next: bool,
    pub has_open_menu: bool,
    pub has_overlay: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Values {
    pub is_ticked: bool,
    pub text: String,
    pub is_all_selected: bool,
    pub focus: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ui {
    pub layout: Layout,
    pub values: Values,
}

impl Layout {
    pub fn scroll_to(&mut self, position: i32) {
        self.scroll = position.clamp(0, ROWS as i32 * ROW_HEIGHT - LIST.height);
    }

    pub fn widgets(&self, kind: Kind) -> Vec<Widget> {
        let is_page = kind == Kind::Page;
        let widget = |object: &str, name: &str, role: RawRole, bounds: Rect, clip: Rect| {
            let id = NodeId(format!("{}/{object}", self.generation).into());
            Widget { id, name: name.into(), role, bounds, clip }
        };
        let control = |name: &str, role: RawRole, column: usize, line: i32| {
            let y = 20 + 60 * line - if is_page { self.scroll } else { 0 };
            widget(name, name, role, Rect::new(20 + 150 * column as i32, y, 120, 40), WINDOW)
        };
        let button =
            |(at, name): (usize, &&str)| control(name, RawRole::Button, (at + self.shuffles) % BUTTONS.len(), 0);
        let mut all: Vec<Widget> = BUTTONS.iter().enumerate().map(button).collect();
        all.extend(self.has_next.then(|| control("Next", RawRole::Button, 3, 0)));
        all.extend([control("Subscribe", RawRole::CheckBox, 0, 1), control("Name", RawRole::Entry, 1, 1)]);
        all.extend(is_page.then(|| control("Products", RawRole::Button, 2, 1)));
        all.extend(self.has_open_menu.then(|| control("Pricing", RawRole::MenuItem, 2, 2)));
        let first = (self.scroll / ROW_HEIGHT - 1).max(0) as usize;
        let made = if kind == Kind::Recycling { first..ROWS.min(first + SLOTS) } else { 0..ROWS };
        all.extend(made.map(|row| {
            let bounds = Rect { y: LIST.y + row as i32 * ROW_HEIGHT - self.scroll, height: ROW_HEIGHT, ..LIST };
            let object = format!("row{}", if kind == Kind::Recycling { row % SLOTS } else { row });
            let (role, clip) = if is_page { (RawRole::Link, WINDOW) } else { (RawRole::ListItem, LIST) };
            widget(&object, &format!("Row {row}"), role, bounds, clip)
        }));
        all
    }

    pub fn widget_at(&self, kind: Kind, point: Point) -> Option<Widget> {
        self.widgets(kind).into_iter().find(|it| it.bounds.contains(point) && it.clip.contains(point))
    }
}
