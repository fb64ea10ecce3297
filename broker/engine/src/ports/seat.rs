//! The seat: a desktop's windows, pixels, pointer and keyboard.

use std::time::Duration;

use aquarium_elements::{NodeId, Tree};
use aquarium_protocols::{
    Point, Rect, Result,
    keys::{Chord, Key},
    seat::{DamageMark, Hit, Selection},
    tools::{flow::ClipboardContent, input::Button, screen::Window},
    window::{Frames, WindowId, WindowInfo},
};
use aquarium_sight::Picture;
use async_trait::async_trait;
use tokio::time::Instant;

/// What never changes about a seat.
#[derive(Clone, Copy)]
pub struct Screen {
    pub area: Rect,
    pub scale: f64,
    /// A wait looks again after this long, even if no change has been announced.
    pub poll_gap: Duration,
}

#[derive(Clone, Default)]
pub struct SeatState {
    pub pointer: Point,
    /// The window that would get keys.
    pub focused: Option<WindowInfo>,
    /// The window whose open menu takes the next click and all keys.
    pub grabbing: Option<WindowInfo>,
    /// Counts up with every change on screen.
    pub frame_count: u64,
    /// An app has yet to be told that it may draw again.
    pub owes_a_frame: bool,
    /// The focused field takes text from an input method.
    pub is_taking_text: bool,
    /// The focused field has said that it takes a password.
    pub is_typing_secret: bool,
    /// The button that is down has begun a drag and drop.
    pub is_dragging_data: bool,
}

/// What a source needs to know to read one window.
pub struct Placed {
    /// The window and those that may have a bearing on it, topmost first.
    pub windows: Vec<WindowInfo>,
    /// A seat knows either where the window's surfaces are, or its object in the tree. With neither, it has closed.
    pub frames: Option<Frames>,
    pub object: Option<NodeId>,
    /// Any number that changes whenever the window's pixels may have.
    pub frame_count: u64,
    pub is_typing_secret: bool,
}

/// What has been drawn since a mark.
#[derive(Clone, Default)]
pub struct Drawing {
    pub area: Option<Rect>,
    /// The latest drawing outside the areas that are always redrawn, such as a spinner.
    pub last_change: Option<Instant>,
    /// There are such areas.
    pub is_restless: bool,
    /// A window that was made since the mark has yet to draw.
    pub has_window_on_its_way: bool,
    pub state: SeatState,
}

pub enum Modality {
    BlockedBy(WindowInfo),
    Free,
    /// Only the app's trees can tell.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pong {
    /// The app has read all the input that was sent before the ping.
    Answered,
    /// The app answers no pings, as xterm does not. It was woken, and has rested since or stayed busy.
    Assumed,
    Gone,
}

/// Why a window has gone.
pub enum Loss {
    /// The seat took it from its app, for this reason.
    Taken(String),
    /// Its app hung up without closing it, as one that crashes does.
    Abandoned,
    /// Its app closed it, or it is still open.
    None,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Held {
    Key(Key),
    Button(Button),
}

#[derive(Clone, Debug)]
pub enum Input {
    /// Moves the pointer to a point, and acts there, if the point still leads where it did.
    Pointer(Destination, Stroke),
    /// Acts if the window still has the focus.
    Keyboard(WindowId, Keys),
    Release(Held),
    /// Lets go of a button where it went down, so that a drag drops nothing, and then of these keys.
    Abandon(Button, Vec<Key>),
    ReleaseAll,
    Raise(WindowId),
    Arrange(Box<(WindowInfo, Window)>),
    MoveWindow(WindowId, Point),
    Close(Vec<WindowId>),
    /// No types clears the selection.
    SetClipboard(Selection, Vec<String>, String),
}

#[derive(Clone, Copy, Debug)]
pub struct Destination {
    pub point: Point,
    /// Absent in the middle of a drag.
    pub expected: Option<Expected>,
}

/// What a point led to when it was chosen.
#[derive(Clone, Copy, Debug)]
pub struct Expected {
    pub hit: Option<Hit>,
    /// With its bounds.
    pub window: Option<(WindowId, Rect)>,
}

#[derive(Clone, Debug)]
pub enum Stroke {
    Hover,
    /// `is_repeat` makes it the next click of a double or triple one.
    Click {
        button: Button,
        modifiers: Vec<Key>,
        is_repeat: bool,
    },
    Down {
        button: Button,
        modifiers: Vec<Key>,
    },
    Up {
        button: Button,
        modifiers: Vec<Key>,
    },
    /// Each notch is in 120ths; positive is right and down.
    Wheel {
        notch: Point,
        count: u32,
        modifiers: Vec<Key>,
    },
}

impl Stroke {
    pub const LEFT_CLICK: Self = Self::Click { button: Button::Left, modifiers: Vec::new(), is_repeat: false };

    /// The button that it puts down.
    pub fn button(&self) -> Option<Button> {
        match self {
            Self::Click { button, .. } | Self::Down { button, .. } => Some(*button),
            Self::Hover | Self::Up { .. } | Self::Wheel { .. } => None,
        }
    }
}

#[derive(Clone, Debug)]
pub enum Keys {
    Chord(Chord),
    Down(Key),
    /// As much of the text's start as an app can take at once. With `by_word`, that ends before a space.
    Text {
        text: String,
        by_word: bool,
    },
    /// The same, through the input method alone.
    Insert(String),
}

#[must_use]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sent {
    /// The point or the focus has moved, or the field has no input method.
    Nothing,
    /// With how many bytes of a text went.
    Done(usize),
}

#[async_trait(?Send)]
pub trait Seat {
    fn screen(&self) -> Screen;
    async fn state(&self) -> Result<SeatState>;

    /// Topmost first.
    async fn windows(&self) -> Result<Vec<WindowInfo>>;
    /// `None` if it has closed.
    async fn window(&self, id: WindowId) -> Result<Option<WindowInfo>>;
    async fn place(&self, id: WindowId) -> Result<Placed>;
    /// Two numbers, which grow as windows and popups open.
    async fn count_opened(&self) -> Result<(u32, usize)>;
    async fn modality(&self, window: &WindowInfo) -> Result<Modality>;
    async fn loss(&self, window: &WindowInfo) -> Result<Loss>;
    /// Whether a match in this window wins over one in another.
    fn is_in_front(&self, window: &WindowInfo) -> bool {
        window.focused
    }
    /// The window that a call means if it names none.
    fn default_window<'w>(&self, all: &'w [WindowInfo]) -> Option<&'w WindowInfo> {
        all.iter().find(|window| window.focused)
    }
    /// Why [`Self::windows`] may lack some.
    fn doubt(&self) -> Option<String> {
        None
    }
    /// Refuses a tree that shows something which the agent may not see.
    fn check_readable(&self, _tree: &Tree) -> Result<()> {
        Ok(())
    }

    /// What would take the pointer at each point.
    async fn hit_test(&self, points: Vec<Point>) -> Result<Vec<Option<Hit>>>;
    /// Whether a point leads to a subsurface, such as a list of suggestions.
    async fn is_on_overlay(&self, point: Point) -> Result<bool>;

    async fn mark(&self) -> Result<DamageMark>;
    async fn drawing_since(&self, mark: &DamageMark) -> Result<Drawing>;
    async fn last_redrawn(&self, area: Rect) -> Result<Option<Instant>>;
    /// A window and its popups alone, whatever covers them. `None` if it has closed, or if the seat has no pixels.
    async fn capture(&self, id: WindowId) -> Result<Option<Picture>>;
    /// Lets apps draw faster for a moment, because an action waits for them.
    fn hurry(&self);

    /// Fails if the pointer and the keyboard are not the engine's to use. `what` would have needed them.
    fn check_input(&self, what: &str) -> Result<()>;
    async fn send(&self, input: Input) -> Result<Sent>;
    /// Like [`Self::send`], for a caller that cannot wait.
    fn post(&self, input: Input);
    /// An app has been sent input by another way, so what it draws next is an answer and no animation.
    fn note_input(&self);
    async fn ping(&self, window: &WindowInfo) -> Result<Pong>;

    async fn clipboard_types(&self, selection: Selection) -> Result<Vec<String>>;
    async fn clipboard(&self, selection: Selection, mime: Option<String>, end: Instant) -> Result<ClipboardContent>;
}
