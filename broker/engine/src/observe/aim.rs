//! A point on screen, and what the pointer would reach there.

use std::rc::Rc;

use aquarium_elements::{Found, NodeId, Tree, effect, signs::Means};
use aquarium_protocols::{Point, role::Role, seat::Hit, window::WindowInfo};
use aquarium_sight::Picture;
use tokio::time::Instant;

use crate::ports::{Destination, Expected};

#[derive(Clone)]
pub struct Aim {
    pub point: Point,
    pub window: Option<WindowInfo>,
    pub element: Option<Found>,
    /// The caller named the element, and did not give a point.
    pub is_named: bool,
    /// What the app describes, even if the element is from pixels.
    pub(crate) tree: Option<Rc<Tree>>,
    pub(crate) hit: Option<Hit>,
    /// What a page's own hit test found at the point.
    pub(crate) page_hit: Option<NodeId>,
    pub(crate) means: Means,
    pub(crate) before: Before,
}

/// What tells whether an element has been redrawn since the aim was taken.
#[derive(Clone)]
pub(crate) enum Before {
    Time(Instant),
    /// A browser redraws far more than has changed.
    Picture(Rc<Picture>),
}

impl Aim {
    /// At a point of the window or the popup that an element is in.
    pub(crate) fn at(node: &Found, point: Point) -> Self {
        Self {
            point,
            window: Some(node.window().clone()),
            element: Some(node.clone()),
            is_named: true,
            tree: Some(node.tree.clone()),
            hit: Some(Self::hit_of(node)),
            page_hit: None,
            means: Means::Pointer,
            before: Before::Time(Instant::now()),
        }
    }

    /// What the seat finds wherever nothing covers an element's window or popup.
    pub(crate) fn hit_of(node: &Found) -> Hit {
        Hit { window: Some(node.window().id), popup: node.popup, excluded: false }
    }

    pub(crate) fn describe(&self) -> String {
        match &self.element {
            Some(element) if element.parent.is_some() => element.label(),
            _ => format!("at {}", self.point),
        }
    }

    pub(crate) fn spot(&self) -> effect::Spot {
        effect::Spot { point: self.point, popup: self.hit.and_then(|hit| hit.popup) }
    }

    pub(crate) fn named(&self) -> Option<&Found> {
        if self.is_named { self.element.as_ref() } else { None }
    }

    pub(crate) fn page(&self) -> Option<Found> {
        let element = self.element.as_ref()?;
        element.page().or_else(|| (element.role == Role::Document && element.is_of_browser()).then(|| element.clone()))
    }

    pub(crate) fn destination(&self) -> Destination {
        let window = self.window.as_ref().map(|window| (window.id, window.bounds));
        Destination { point: self.point, expected: Some(Expected { hit: self.hit, window }) }
    }
}
