//! The compositor's answers to the engine.

use std::time::Duration;

use aquarium_compositor::Desktop;
use aquarium_engine::ports::{
    self, Destination, Drawing, Input, Loss, Modality, Placed, Pong, Seat, SeatState, Sent, Stroke,
};
use aquarium_protocols::{
    Point, Rect, Result,
    seat::{DamageMark, Hit, Selection},
    tools::flow::ClipboardContent,
    window::{WindowId, WindowInfo},
};
use aquarium_sight::Picture;
use async_trait::async_trait;
use tokio::time::Instant;

use super::{Screen, input};
use crate::base::activity;

/// Some toolkits change a tree with neither an event nor a redraw.
const POLL_GAP: Duration = Duration::from_millis(250);

fn state_of(desktop: &Desktop) -> SeatState {
    SeatState {
        pointer: desktop.pointer_position(),
        focused: desktop.focused_window(),
        grabbing: desktop.grabbing_window().and_then(|id| desktop.window(id)),
        frame_count: desktop.frame_count(),
        owes_a_frame: desktop.owes_a_frame(),
        is_taking_text: desktop.is_taking_text(),
        is_typing_secret: desktop.is_typing_secret(),
        is_dragging_data: desktop.is_dragging_data(),
    }
}

impl Screen {
    /// Xwayland turns the wheel with another device than it moves the pointer with. Qt and GTK take the wheel's position
    /// anew after such a switch, and so lose the turn that has caused it. A tiny turn there and back causes it first.
    async fn switch_to_x11_wheel(&self, destination: Destination) -> Result<()> {
        let turn = move |y| {
            Input::Pointer(destination, Stroke::Wheel { notch: Point::new(0, y), count: 1, modifiers: Vec::new() })
        };
        let switch = move |desktop: &mut Desktop| {
            let window = desktop.window(desktop.hit(destination.point)?.window?).filter(|window| window.x11)?;
            [1, -1].into_iter().for_each(|y| _ = input::apply(turn(y), desktop));
            Some(window)
        };
        match self.drive(switch).await? {
            Some(window) => self.ping(&window).await.map(drop),
            None => Ok(()),
        }
    }

    /// The rest of a ping's way, from the X server to the app.
    async fn ping_x11(&self, window: &WindowInfo) -> Result<Pong> {
        let (id, mut changes) = (window.id, self.changes.subscribe());
        let Some(mut receipt) = self.drive(move |desktop| desktop.ping_x11(id)).await? else {
            // The X server has woken the app. Once the app has taken what it was sent and is idle, it has handled that.
            if let Some(pid) = window.pid {
                activity::until_x11_is_read(pid).await;
                let _ = activity::until_idle(pid, &activity::x_servers()).await;
            }
            return Ok(Pong::Assumed);
        };
        // A ping to an X11 window that is then destroyed is neither answered nor refused.
        while self.window(id).await?.is_some() {
            tokio::select! {
                answer = &mut receipt => return Ok(if answer.is_ok() { Pong::Answered } else { Pong::Gone }),
                _ = changes.changed() => {}
            }
        }
        Ok(Pong::Gone)
    }
}

#[async_trait(?Send)]
impl Seat for Screen {
    fn screen(&self) -> ports::Screen {
        ports::Screen { area: self.area, scale: self.scale, poll_gap: POLL_GAP }
    }

    async fn state(&self) -> Result<SeatState> {
        self.look(state_of).await
    }

    async fn windows(&self) -> Result<Vec<WindowInfo>> {
        self.look(Desktop::windows).await
    }

    async fn window(&self, id: WindowId) -> Result<Option<WindowInfo>> {
        self.look(move |desktop| desktop.window(id)).await
    }

    async fn place(&self, id: WindowId) -> Result<Placed> {
        let (windows, frames, frame_count, is_typing_secret) =
            self.look(move |it| (it.windows(), it.frames(id), it.frame_count(), it.is_typing_secret())).await?;
        Ok(Placed { windows, frames, object: None, frame_count, is_typing_secret })
    }

    async fn count_opened(&self) -> Result<(u32, usize)> {
        self.look(|it| (it.windows_made(), it.windows().iter().map(|window| window.popups.len()).sum())).await
    }

    async fn modality(&self, window: &WindowInfo) -> Result<Modality> {
        let id = window.id;
        self.look(move |desktop| desktop.modal_dialog_of(id).map_or(Modality::Unknown, Modality::BlockedBy)).await
    }

    async fn loss(&self, window: &WindowInfo) -> Result<Loss> {
        let window = window.clone();
        let look = move |desktop: &Desktop| match desktop.cause_of_loss(&window) {
            Some(cause) => Loss::Taken(cause),
            None if desktop.was_abandoned(&window) => Loss::Abandoned,
            None => Loss::None,
        };
        self.look(look).await
    }

    async fn hit_test(&self, points: Vec<Point>) -> Result<Vec<Option<Hit>>> {
        self.look(move |desktop| points.into_iter().map(|point| desktop.hit(point)).collect()).await
    }

    async fn is_on_overlay(&self, point: Point) -> Result<bool> {
        self.look(move |desktop| desktop.is_on_overlay(point)).await
    }

    async fn mark(&self) -> Result<DamageMark> {
        self.look(Desktop::damage_mark).await
    }

    async fn drawing_since(&self, mark: &DamageMark) -> Result<Drawing> {
        let mark = mark.clone();
        let look = move |desktop: &Desktop| {
            let activity = desktop.activity_since(&mark);
            Drawing {
                area: activity.redrawn,
                last_change: activity.last_change.map(Instant::from_std),
                is_restless: activity.is_restless,
                has_window_on_its_way: desktop.has_window_on_its_way(mark.windows_made),
                state: state_of(desktop),
            }
        };
        self.look(look).await
    }

    async fn last_redrawn(&self, area: Rect) -> Result<Option<Instant>> {
        self.look(move |desktop| desktop.last_redrawn(area).map(Instant::from_std)).await
    }

    async fn capture(&self, id: WindowId) -> Result<Option<Picture>> {
        Ok(self.capture_window(id).await?.map(|pixels| Picture { area: pixels.area, bytes: pixels.bytes }))
    }

    fn hurry(&self) {
        self.compositor.send(Desktop::hurry);
    }

    fn check_input(&self, _: &str) -> Result<()> {
        Ok(())
    }

    async fn send(&self, input: Input) -> Result<Sent> {
        if let Input::Pointer(destination, Stroke::Wheel { .. }) = &input {
            self.switch_to_x11_wheel(*destination).await?;
        }
        let send = |desktop: &mut Desktop| {
            let sent = input::apply(input, desktop);
            desktop.note_input();
            desktop.hurry();
            sent
        };
        self.drive(send).await
    }

    fn post(&self, input: Input) {
        self.compositor.send(|desktop| _ = input::apply(input, desktop));
    }

    fn note_input(&self) {
        self.compositor.send(Desktop::note_input);
    }

    async fn ping(&self, window: &WindowInfo) -> Result<Pong> {
        let id = window.id;
        let Some(receipt) = self.drive(move |desktop| desktop.ping(id)).await? else { return Ok(Pong::Gone) };
        match receipt.await {
            Ok(()) if window.x11 => self.ping_x11(window).await,
            Ok(()) => Ok(Pong::Answered),
            Err(_) => Ok(Pong::Gone),
        }
    }

    async fn clipboard_types(&self, selection: Selection) -> Result<Vec<String>> {
        self.look(move |desktop| desktop.selection_types(selection)).await
    }

    async fn clipboard(&self, selection: Selection, mime: Option<String>, end: Instant) -> Result<ClipboardContent> {
        self.read_clipboard(selection, mime, end).await
    }
}
