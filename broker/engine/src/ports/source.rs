//! The source: what apps say of their elements, and the words in their pixels.

use std::{fmt, ops::Range, sync::Arc};

use aquarium_elements::{
    Found, Gap, NodeId,
    build::Scene,
    raw::{Flags, RawRole, RawTree, Text},
    search::Query,
};
use aquarium_protocols::{Error, Point, Rect, Result, cells::CellRange, element::Format, window::WindowInfo};
use aquarium_sight::{Phrase, Picture};
use async_trait::async_trait;
use tokio::time::Instant;

/// Why an app gave no answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The object has gone, or has no such thing as was asked for.
    Missing,
    Failed(String),
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing => f.write_str("the element has gone, or does not offer that"),
            Self::Failed(cause) => f.write_str(cause),
        }
    }
}

pub type Reply<T> = Result<T, Fault>;

/// What a reading takes in, besides what every reading does.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extras {
    /// Each element's [`aquarium_protocols::element::Details`].
    pub details: bool,
    /// Each text whole, with the words that an element draws and is not named after.
    pub texts: bool,
    /// What a locator goes by: a page's tags, and a field's placeholder.
    pub markup: bool,
}

impl Extras {
    /// A tree with texts has more in it than one without, so it serves only a caller that has asked for texts.
    pub(crate) fn serves(self, wanted: Self) -> bool {
        self.details >= wanted.details && (self.texts, self.markup) == (wanted.texts, wanted.markup)
    }
}

/// A window to read.
pub struct View<'a> {
    pub scene: Scene,
    /// Its own object, if that is known. Otherwise it is found by the window's size and title.
    pub frame: Option<NodeId>,
    /// The objects that [`aquarium_elements::Reach::Sought`] takes in.
    pub sought: &'a [NodeId],
    pub extras: Extras,
    /// Every open window, topmost first.
    pub windows: &'a [WindowInfo],
    /// The field that has the focus has said that it takes a password.
    pub has_secret_focus: bool,
}

/// One element, asked about afresh.
pub struct Probe {
    pub role: RawRole,
    pub flags: Flags,
    pub name: String,
    /// In the coordinates that the element was read in.
    pub extents: Option<Rect>,
}

pub struct Number {
    pub value: f64,
    pub range: Option<(f64, f64)>,
}

/// A spreadsheet's cell.
#[derive(PartialEq)]
pub struct Cell {
    pub id: NodeId,
    /// False if it is protected.
    pub is_editable: bool,
    pub text: String,
    pub number: Option<f64>,
    /// With its `=`.
    pub formula: Option<Text>,
}

/// Where the keys go, as a spreadsheet sees it.
#[derive(PartialEq)]
pub enum SheetKeys {
    Elsewhere,
    Cells,
    /// With what it holds.
    Editor(String),
}

/// How many cells of a spreadsheet are selected, with the row and the column of the first and the last.
pub struct Marked {
    pub count: usize,
    pub ends: [(i32, i32); 2],
}

/// Whether a click at a point would reach an element.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reaches {
    Yes,
    /// It would reach an object that the app has made in the element's place, just like it.
    Remade,
    /// It would reach something around the element, and the app's hit test cannot be expected to find more.
    Probably,
    /// It would reach only what is around the element.
    OnlyAround,
    /// It would reach the frame that the element is in, and the hit test tells no more.
    Frame,
    /// With what is there instead, if that has a name or a role.
    CoveredBy(Option<String>),
}

/// What an app's own hit test finds at a point.
#[derive(Clone, Debug)]
pub struct Landing {
    pub reaches: Reaches,
    /// The topmost object there.
    pub top: Option<NodeId>,
}

/// Something that an app is asked to do. Its reply says only what it claims, so the caller reads the effect back.
#[derive(Clone, Debug)]
pub enum Request {
    /// By its index among [`Source::actions`], and its name.
    Action(usize, String),
    SetNumber(f64),
    SetText(String),
    /// In the toolkit's own offsets. An empty range moves the caret.
    Select(Range<i32>),
    /// In place of the selection.
    Insert(String),
    Focus,
    /// Has the list, table or row of tabs that it is in select it.
    Choose,
    ScrollIntoView(Edge),
    /// Scrolls a page until the element's corner is at a point of the screen.
    ScrollToPoint(Point),
    /// Moves one of the scroll bars around it.
    MoveBar(NodeId, f64),
}

#[derive(Clone, Copy, Debug)]
pub enum Edge {
    Nearest,
    TopLeft,
    BottomRight,
}

/// Every method but `read` runs until the app answers. Dropping its future gives it up.
#[async_trait(?Send)]
pub trait Source {
    /// Why no app has a tree, if that is so.
    fn fault(&self) -> Option<Error>;
    /// Counts up whenever any app says that its tree has changed.
    fn event_count(&self) -> u64;
    /// When a process last answered any question.
    fn last_answer(&self, pid: u32) -> Option<Instant>;
    async fn knows_any(&self, pids: &[u32]) -> bool;
    /// False only if the process says of each of its windows that it is not modal.
    async fn may_have_modal_window(&self, pid: u32) -> bool;

    /// `None` if the window has no tree. What is not read by `deadline` is marked as a gap.
    async fn read(&self, view: &View<'_>, deadline: Instant) -> Reply<Option<RawTree>>;
    /// The objects in a page that may match, in view or not, in the page's order.
    async fn search(&self, page: &Found, query: &Query) -> Reply<Vec<NodeId>>;
    /// From now on the element's text is never read.
    fn keep_secret(&self, node: &Found);

    /// False if that cannot be told.
    async fn is_gone(&self, id: &NodeId) -> bool;
    async fn probe(&self, node: &Found) -> Reply<Probe>;
    async fn text(&self, node: &Found, max_chars: usize) -> Reply<Text>;
    async fn text_length(&self, node: &Found) -> Reply<usize>;
    /// The offsets of these two are the toolkit's own. An empty selection is at the caret.
    async fn text_between(&self, node: &Found, offsets: Range<i32>) -> Reply<String>;
    async fn selection(&self, node: &Found) -> Reply<Range<i32>>;
    async fn formats(&self, node: &Found, offsets: Range<i32>) -> Reply<Vec<Format>>;
    /// The field of the element's app that has the focus, even if it is no object's child.
    async fn focused_field(&self, near: &Found) -> Reply<NodeId>;

    /// Its rows and its columns.
    async fn table_size(&self, table: &Found) -> Reply<(i32, i32)>;
    /// Row by row. `None` for a formula with no text, since a sheet describes an error as it does an empty result.
    async fn cell_texts(&self, table: &Found, rows: Range<i32>, columns: Range<i32>) -> Reply<Vec<Option<String>>>;
    /// Likewise. `None` for a cell that is nowhere.
    async fn cell_extents(&self, table: &Found, rows: Range<i32>, columns: Range<i32>) -> Reply<Vec<Option<Rect>>>;
    /// Each column's name, and the extents of its header.
    async fn headers(&self, table: &Found, columns: Range<i32>) -> Reply<Vec<(String, Option<Rect>)>>;
    /// Row by row.
    async fn cells(&self, sheet: &Found, range: &CellRange) -> Reply<Vec<Cell>>;
    /// The row and the column of the cell that has the focus.
    async fn cursor(&self, sheet: &Found) -> Reply<(i32, i32)>;
    async fn keys_of(&self, sheet: &Found) -> Reply<SheetKeys>;
    async fn selected_cells(&self, sheet: &Found) -> Reply<Marked>;
    /// From now on a reading of everything has this cell and its row, however large the table is.
    async fn keep_cell(&self, table: &Found, row: i32, column: i32) -> Reply<()>;

    /// `id` is the element's own, or that of one of its scroll bars.
    async fn number(&self, node: &Found, id: &NodeId) -> Reply<Number>;
    /// In lower case.
    async fn actions(&self, node: &Found) -> Reply<Vec<String>>;
    /// The keys that press it, in the toolkit's own spelling.
    async fn key_binding(&self, node: &Found) -> Reply<String>;
    async fn url(&self, document: &Found) -> Reply<String>;

    /// Has the app describe all the changes that it holds back. The tree of these pages shows them once the time that
    /// this returns has come, and the app is idle.
    async fn sync(&self, window: &WindowInfo, pages: &[Found]) -> Instant;
    /// The app's own hit test. `point` is on the screen. With `doubts_a_miss`, the source makes sure that a
    /// miss is no stale answer, which takes longer.
    async fn reaches(&self, node: &Found, point: Point, doubts_a_miss: bool) -> Reply<Landing>;

    /// False if the app refuses.
    async fn request(&self, node: &Found, request: &Request) -> Reply<bool>;
}

/// The words in a picture.
pub struct Words {
    pub phrases: Vec<Phrase>,
    /// Why some of the picture was not read.
    pub gap: Option<Gap>,
}

/// Says from its bounds whether a strip of text is to be read.
pub type StripFilter = Box<dyn Fn(&Picture, Rect) -> bool + Send>;

/// Reads words from pixels. Both methods fail with `MISSING_DEPENDENCY` if the recogniser is not installed.
#[async_trait(?Send)]
pub trait Ocr {
    /// Also fails if `words` are in a script that no installed language has.
    async fn check_can_read(&self, words: &str) -> Result<()>;
    /// At `end` it answers with what it has.
    async fn read(&self, picture: Arc<Picture>, is_wanted: StripFilter, end: Instant) -> Result<Words>;
}
