//! Reading the seat within a call's time.

use std::path::Path;

use aquarium_protocols::{
    Code, Error, Point, Rect, Result,
    limits::MAX_X_SERVER_SILENCE_SECONDS,
    seat::{DamageMark, Hit, Selection},
    tools::flow::ClipboardContent,
    window::{WindowId, WindowInfo},
};
use aquarium_sight::Picture;
use tokio::time::Instant;

use crate::{
    ports::{Drawing, FileKind, Processes, Screen, Seat, SeatState},
    time::{Clock, Stage, durations::SEAT_ANSWER},
};

pub struct Desktop<'a> {
    pub(super) seat: &'a dyn Seat,
    pub(super) processes: &'a dyn Processes,
    pub(super) clock: Clock<'a>,
}

impl<'a> Desktop<'a> {
    pub(super) fn new(seat: &'a dyn Seat, processes: &'a dyn Processes, clock: Clock<'a>) -> Self {
        Self { seat, processes, clock }
    }

    /// Bounds a question to the seat.
    pub(crate) async fn ask<T>(&self, question: impl Future<Output = Result<T>>) -> Result<T> {
        self.clock.budget.limit_after(SEAT_ANSWER, Stage::Cutoff, question).await.unwrap_or_else(|| {
            let hint = format!(
                "Try again. An X server that holds it up is ended after {MAX_X_SERVER_SILENCE_SECONDS} s, with the X11 apps."
            );
            Err(Error::new(Code::AppUnresponsive, "an app is holding up the desktop", hint))
        })
    }

    pub fn screen(&self) -> Screen {
        self.seat.screen()
    }

    pub async fn state(&self) -> Result<SeatState> {
        self.ask(self.seat.state()).await
    }

    /// Topmost first.
    pub async fn windows(&self) -> Result<Vec<WindowInfo>> {
        self.ask(self.seat.windows()).await
    }

    /// `None` if it has closed.
    pub async fn window(&self, id: WindowId) -> Result<Option<WindowInfo>> {
        self.ask(self.seat.window(id)).await
    }

    /// Why the list of windows may lack some.
    pub fn doubt(&self) -> Option<String> {
        self.seat.doubt()
    }

    pub async fn hits(&self, points: Vec<Point>) -> Result<Vec<Option<Hit>>> {
        self.ask(self.seat.hit_test(points)).await
    }

    pub(crate) async fn hit(&self, point: Point) -> Result<Option<Hit>> {
        Ok(self.hits(vec![point]).await?.pop().flatten())
    }

    /// What takes the pointer at a point, and the window that it belongs to.
    pub(crate) async fn window_at(&self, point: Point) -> Result<(Option<Hit>, Option<WindowInfo>)> {
        let hit = self.hit(point).await?;
        match hit.and_then(|hit| hit.window) {
            Some(id) => Ok((hit, self.window(id).await?)),
            None => Ok((hit, None)),
        }
    }

    pub(crate) async fn is_on_overlay(&self, point: Point) -> Result<bool> {
        self.ask(self.seat.is_on_overlay(point)).await
    }

    pub(super) async fn mark(&self) -> Result<DamageMark> {
        self.ask(self.seat.mark()).await
    }

    pub(super) async fn drawing_since(&self, mark: &DamageMark) -> Result<Drawing> {
        self.ask(self.seat.drawing_since(mark)).await
    }

    pub(crate) async fn last_redrawn(&self, area: Rect) -> Result<Option<Instant>> {
        self.ask(self.seat.last_redrawn(area)).await
    }

    /// A window and its popups alone, whatever covers them.
    pub(crate) async fn picture(&self, id: WindowId) -> Option<Picture> {
        self.ask(self.seat.capture(id)).await.ok()?
    }

    pub async fn clipboard(&self, selection: Selection, mime: Option<String>, end: Stage) -> Result<ClipboardContent> {
        self.seat.clipboard(selection, mime, self.clock.budget.at(end)).await
    }

    pub(crate) async fn clipboard_types(&self, selection: Selection) -> Result<Vec<String>> {
        self.ask(self.seat.clipboard_types(selection)).await
    }

    /// False where the pointer and the keyboard are the person's, and elements are operated by request alone.
    pub(crate) fn takes_input(&self) -> bool {
        self.seat.check_input("").is_ok()
    }

    /// `what` would need the pointer or the keyboard.
    pub(crate) fn check_input(&self, what: &str) -> Result<()> {
        self.seat.check_input(what)
    }

    pub(crate) fn is_stopped(&self, window: &WindowInfo) -> bool {
        window.pid.is_some_and(|pid| self.processes.is_stopped(pid))
    }

    /// An app that stays busy is not waited for long.
    pub(crate) async fn until_idle(&self, window: &WindowInfo) {
        if let Some(pid) = window.pid {
            let _ = self.processes.until_idle(pid).await;
        }
    }

    /// What a window's app finds at a path.
    pub(crate) fn file(&self, window: &WindowInfo, path: &Path) -> Option<FileKind> {
        self.processes.file(window, path)
    }

    /// For `input`, which alone may do more with them than look.
    pub(crate) fn ports(&self) -> (&'a dyn Seat, &'a dyn Processes) {
        (self.seat, self.processes)
    }
}
