//! What an app says about its objects, before any of it is interpreted.

mod attributes;
mod flags;
mod role;

use std::{fmt, rc::Rc};

use aquarium_protocols::{Rect, element::Details};
pub use attributes::{Attributes, Display, Tag};
pub use flags::{Flags, Interfaces};
pub use role::RawRole;
use serde::{Deserialize, Serialize};

/// Ends the id of each object that one part of a process embeds in the window of another part.
pub const OWN_PLUG: &str = " plugged";

/// Names an object to the source that read it. A toolkit may later give the same id to another object.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct NodeId(pub Rc<str>);

impl fmt::Display for NodeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The two origins that an app can be asked to measure from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coordinates {
    Screen,
    Window,
}

/// Why some of an object's children are unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Gap {
    TooLarge,
    OutOfTime,
    /// The app answered with an error.
    Failed,
    /// The app replaced them while they were being read.
    Changed,
    Loading,
    /// A long table or list describes only the rows near those in view.
    FarRows,
    /// It may be a part of a row that its list has removed, and has left in the tree.
    Removed,
    /// Qt 6.12 goes on listing the rows of a branch that has closed, in place of those that follow it.
    StaleRows,
    /// Chromium describes a frame from another site only once it has been in view.
    UnseenFrame,
    /// They were read from pixels, and the caller did not ask for that.
    OnlyPixels,
}

impl Gap {
    /// Much goes ahead in spite of such a gap.
    pub fn is_about_rows(self) -> bool {
        matches!(self, Self::FarRows | Self::Removed | Self::StaleRows | Self::UnseenFrame)
    }

    /// The first of these, but those about rows last, so that they hide no other.
    pub(crate) fn worst(gaps: impl Iterator<Item = Self>) -> Option<Self> {
        gaps.min_by_key(|gap| (gap.is_about_rows(), *gap == Self::Removed))
    }

    pub fn reason(self) -> &'static str {
        match self {
            Self::TooLarge => "the tree is too large to read whole",
            Self::OutOfTime => "the time ran out before the tree was read",
            Self::Failed => "the app would not describe some of its elements",
            Self::Changed => "the app changed while it was being read",
            Self::Loading => "the page is still loading",
            Self::FarRows => "a long table or list describes only the rows near those in view",
            Self::Removed => "a list that reuses its rows may still describe some that it has removed",
            Self::StaleRows => "a tree describes rows that it has hidden, in place of some that it draws",
            Self::UnseenFrame => "a frame in the page is described only once it has been scrolled to",
            Self::OnlyPixels => "read from pixels, so words may be missing or misread",
        }
    }
}

/// The start of an object's text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Text {
    pub text: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_cut: bool,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// One object. A field that the reader had no use for is left empty.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct RawNode {
    pub id: NodeId,
    pub role: RawRole,
    pub flags: Flags,
    #[serde(skip_serializing_if = "is_default")]
    pub interfaces: Interfaces,
    #[serde(skip_serializing_if = "is_default")]
    pub screen_extents: Option<Rect>,
    #[serde(skip_serializing_if = "is_default")]
    pub window_extents: Option<Rect>,
    /// The app's own hit test finds another object at these extents.
    #[serde(skip_serializing_if = "is_default")]
    pub has_stale_extents: bool,
    /// In lower case.
    #[serde(skip_serializing_if = "is_default")]
    pub actions: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub name: String,
    /// The name of the object that labels it.
    #[serde(skip_serializing_if = "is_default")]
    pub label: String,
    /// The ARIA role that a page has given it. It is read only where `role` may stand for several.
    #[serde(skip_serializing_if = "is_default")]
    pub aria_role: String,
    #[serde(skip_serializing_if = "is_default")]
    pub attributes: Attributes,
    /// For a cell that was read though it is far out of view: its row, and how many its table has.
    #[serde(skip_serializing_if = "is_default")]
    pub far_row: Option<(i32, i32)>,
    /// It was searched for, or is on the way to or inside something that was. So it is kept though it is out of view.
    #[serde(skip_serializing_if = "is_default")]
    pub is_sought: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub details: Details,
    /// Its placeholder, or else its description.
    #[serde(skip_serializing_if = "is_default")]
    pub hint: String,
    /// The description of a box that it fills, which is where a toolkit may keep its tooltip.
    #[serde(skip_serializing_if = "is_default")]
    pub outer_hint: String,
    /// Its text was not read, because it is a password or was sent a secret.
    #[serde(skip_serializing_if = "is_default")]
    pub is_secret: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub text: Option<Text>,
    #[serde(skip_serializing_if = "is_default")]
    pub number: Option<f64>,
    #[serde(skip_serializing_if = "is_default")]
    pub maximum: Option<f64>,
    /// The name of a combo box's chosen option.
    #[serde(skip_serializing_if = "is_default")]
    pub choice: Option<String>,
    /// Indexes into [`RawTree::nodes`].
    #[serde(skip_serializing_if = "is_default")]
    pub children: Vec<usize>,
    /// Its index among the children that its parent lists, and how many it lists itself. Only in a page.
    #[serde(skip_serializing_if = "is_default")]
    pub place: usize,
    #[serde(skip_serializing_if = "is_default")]
    pub child_count: usize,
    /// How many children were not read because they are scrolled out of view.
    #[serde(skip_serializing_if = "is_default")]
    pub out_of_view: usize,
    /// The extents around those of them that lie within it. Only where padding has to be worked out.
    #[serde(skip_serializing_if = "is_default")]
    pub unread_extents: Option<Rect>,
    #[serde(skip_serializing_if = "is_default")]
    pub gap: Option<Gap>,
}

impl RawNode {
    pub fn extents(&self, coordinates: Coordinates) -> Option<Rect> {
        match coordinates {
            Coordinates::Screen => self.screen_extents,
            Coordinates::Window => self.window_extents,
        }
    }

    pub fn set_extents(&mut self, coordinates: Coordinates, extents: Option<Rect>) {
        match coordinates {
            Coordinates::Screen => self.screen_extents = extents,
            Coordinates::Window => self.window_extents = extents,
        }
    }
}

/// The objects of one window.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RawTree {
    /// The name of its toolkit's profile.
    pub toolkit: String,
    /// The window's own object.
    pub frame: usize,
    /// Top-level objects that the app draws over the window, as a part of it.
    pub bubbles: Vec<usize>,
    /// Top-level objects that are no window. They count only if they fill one of the window's popups.
    pub loose: Vec<usize>,
    pub nodes: Vec<RawNode>,
    /// Every text was read, and read whole.
    #[serde(default, skip_serializing_if = "is_default")]
    pub has_texts: bool,
}
