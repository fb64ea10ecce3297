//! What a caller can ask to have sent. It says what is done and to what, and never what that would set off.

use std::rc::Rc;

use aquarium_elements::{Found, Tree};
use aquarium_protocols::{
    Error, Point, Result,
    keys::Key,
    seat::Selection,
    tools::{input::Button, screen::Window},
    window::WindowInfo,
};

use crate::{
    gate::Purpose,
    observe::Aim,
    ports::{Destination, Held, Input, Keys, Request, Stroke},
};

pub(crate) enum Act<'a> {
    Pointer(&'a Aim, Stroke),
    /// Moves the pointer while a button that went down in this window is held.
    DragTo(Point, Option<&'a WindowInfo>),
    /// Ends a drag onto an aim, with the pointer at this point.
    Drop(&'a Aim, Point, Stroke),
    /// With the window's tree as the earlier keys have left it.
    Keys(&'a WindowInfo, Option<&'a Rc<Tree>>, Keys),
    ReleaseKey(Key, Option<&'a WindowInfo>),
    /// The aim is where the pointer is.
    ReleaseButton(Button, &'a Aim),
    Raise(&'a WindowInfo),
    Arrange(&'a WindowInfo, &'a Window),
    MoveWindow(&'a WindowInfo, Point),
    /// Asks these windows of one app to close.
    Close(&'a [WindowInfo]),
    SetClipboard(Selection, Vec<String>, String),
    /// It goes through the source, and not through the seat.
    Request(&'a Found, Request),
    /// A command that is in no tree, with the question that it answers.
    Command {
        name: &'a str,
        question: Option<String>,
        window: Option<&'a WindowInfo>,
    },
    /// Anything else that goes by neither the seat nor the source, such as starting an app.
    Outside(Option<&'a WindowInfo>),
    /// Ends the apps of these windows, though they object to closing.
    EndObjecting(&'a [WindowInfo]),
}

/// An act, as a part of a call.
pub(crate) struct Step<'a> {
    pub act: Act<'a>,
    /// Completes "The agent wants to …". Where the act has an aim, it is only the verb.
    pub description: String,
    pub purpose: Purpose,
}

/// Qt Quick 6.8 cancels the rest of a glide at each notch, so there the notches go as one long notch.
fn suited_to(stroke: Stroke, aim: &Aim) -> Stroke {
    match stroke {
        Stroke::Wheel { notch, count, modifiers }
            if aim.tree.as_ref().is_some_and(|tree| tree.profile.acting.wheel_glide.is_some()) =>
        {
            Stroke::Wheel { notch: Point::new(notch.x * count as i32, notch.y * count as i32), count: 1, modifiers }
        }
        other => other,
    }
}

impl<'a> Act<'a> {
    pub fn step(self, description: impl Into<String>, purpose: Purpose) -> Step<'a> {
        Step { act: self, description: description.into(), purpose }
    }

    /// As what the caller asked for.
    pub fn main(self, description: impl Into<String>) -> Step<'a> {
        self.step(description, Purpose::Main)
    }

    /// As a step on the way to what the caller asked for.
    pub fn preparation(self, description: impl Into<String>) -> Step<'a> {
        self.step(description, Purpose::Preparation)
    }

    pub(super) fn window(&self) -> Option<&'a WindowInfo> {
        match *self {
            Self::Pointer(aim, _) | Self::Drop(aim, ..) | Self::ReleaseButton(_, aim) => aim.window.as_ref(),
            Self::Keys(window, ..) | Self::Raise(window) | Self::Arrange(window, _) | Self::MoveWindow(window, _) => {
                Some(window)
            }
            Self::DragTo(_, window) | Self::ReleaseKey(_, window) | Self::Command { window, .. } => window,
            Self::Outside(window) => window,
            Self::Close(windows) => windows.first(),
            Self::Request(node, _) => Some(node.window()),
            Self::SetClipboard(..) | Self::EndObjecting(_) => None,
        }
    }

    pub(super) fn input(&self) -> Result<Input> {
        let anywhere = |point: &Point| Destination { point: *point, expected: None };
        Ok(match self {
            Self::Pointer(aim, stroke) => Input::Pointer(aim.destination(), suited_to(stroke.clone(), aim)),
            Self::DragTo(point, _) => Input::Pointer(anywhere(point), Stroke::Hover),
            Self::Drop(_, point, stroke) => Input::Pointer(anywhere(point), stroke.clone()),
            Self::Keys(window, _, keys) => Input::Keyboard(window.id, keys.clone()),
            Self::ReleaseKey(key, _) => Input::Release(Held::Key(*key)),
            Self::ReleaseButton(button, _) => Input::Release(Held::Button(*button)),
            Self::Raise(window) => Input::Raise(window.id),
            Self::Arrange(window, how) => Input::Arrange(Box::new(((*window).clone(), (*how).clone()))),
            Self::MoveWindow(window, corner) => Input::MoveWindow(window.id, *corner),
            Self::Close(all) => {
                Input::Close(all.iter().filter(|it| it.parent.is_none() && !it.excluded).map(|it| it.id).collect())
            }
            Self::SetClipboard(selection, types, text) => Input::SetClipboard(*selection, types.clone(), text.clone()),
            Self::Request(..) | Self::Command { .. } | Self::Outside(_) | Self::EndObjecting(_) => {
                return Err(Error::internal("that act does not go through the seat"));
            }
        })
    }
}
