//! The simulated app's seat and processes. It has no pixels to read.

use std::{ops::Deref, path::Path, rc::Rc, sync::Arc, time::Duration};

use aquarium_protocols::{
    Error, Point, Rect, Result,
    seat::{DamageMark, Hit, Selection},
    tools::flow::ClipboardContent,
    window::{Frame, Frames, WindowId, WindowInfo, WindowState},
};
use aquarium_sight::Picture;
use async_trait::async_trait;
use tokio::time::{Instant, sleep};

use super::{
    app::{App, Job, ms},
    ui::WINDOW,
};
use crate::{actions::request::needs_input, ports::*};

pub const OWN: WindowId = WindowId(1);
const COVER: WindowId = WindowId(2);

fn window(id: WindowId) -> WindowInfo {
    WindowInfo {
        id,
        title: if id == OWN { "Form" } else { "Cover" }.into(),
        app_id: "sim".into(),
        pid: Some(id.0),
        bounds: WINDOW,
        focused: id == OWN,
        state: WindowState::Normal,
        parent: None,
        x11: false,
        popups: Vec::new(),
        excluded: false,
    }
}

impl App {
    fn open_windows(&self) -> Vec<WindowInfo> {
        let state = self.state();
        let cover = (state.covered_until > Instant::now()).then_some(COVER);
        cover.into_iter().chain((!state.has_crashed).then_some(OWN)).map(window).collect()
    }

    fn hit(&self) -> Option<Hit> {
        self.open_windows().first().map(|top| Hit { window: Some(top.id), popup: None, excluded: false })
    }

    fn seat_state(&self) -> SeatState {
        let state = self.state();
        let focused = (!state.has_crashed).then(|| window(OWN));
        SeatState { pointer: state.pointer, focused, frame_count: state.frames.len() as u64, ..SeatState::default() }
    }
}

#[async_trait(?Send)]
impl Seat for App {
    fn screen(&self) -> Screen {
        Screen { area: WINDOW, scale: 1.0, poll_gap: ms(250) }
    }

    async fn state(&self) -> Result<SeatState> {
        Ok(self.seat_state())
    }

    async fn windows(&self) -> Result<Vec<WindowInfo>> {
        Ok(self.open_windows())
    }

    async fn window(&self, id: WindowId) -> Result<Option<WindowInfo>> {
        Ok(self.open_windows().into_iter().find(|it| it.id == id))
    }

    async fn place(&self, _: WindowId) -> Result<Placed> {
        let frames = Some(Frames { window: Frame { surface: WINDOW, geometry: WINDOW }, popups: Vec::new() });
        let frame_count = self.seat_state().frame_count;
        Ok(Placed { windows: self.open_windows(), frames, object: None, frame_count, is_typing_secret: false })
    }

    async fn count_opened(&self) -> Result<(u32, usize)> {
        Ok((0, 0))
    }

    async fn modality(&self, _: &WindowInfo) -> Result<Modality> {
        Ok(Modality::Unknown)
    }

    async fn loss(&self, _: &WindowInfo) -> Result<Loss> {
        Ok(if self.state().has_crashed { Loss::Abandoned } else { Loss::None })
    }

    async fn hit_test(&self, points: Vec<Point>) -> Result<Vec<Option<Hit>>> {
        Ok(vec![self.hit(); points.len()])
    }

    async fn is_on_overlay(&self, _: Point) -> Result<bool> {
        Ok(false)
    }

    async fn mark(&self) -> Result<DamageMark> {
        Ok(DamageMark { count: self.state().frames.len() as u64, ..DamageMark::default() })
    }

    async fn drawing_since(&self, mark: &DamageMark) -> Result<Drawing> {
        let last = self.state().frames[mark.count as usize..].last().copied();
        let (last_change, area) = last.unzip();
        Ok(Drawing { area, last_change, state: self.seat_state(), ..Drawing::default() })
    }

    async fn last_redrawn(&self, _: Rect) -> Result<Option<Instant>> {
        Ok(self.state().frames.last().map(|(at, _)| *at))
    }

    async fn capture(&self, _: WindowId) -> Result<Option<Picture>> {
        Ok(None)
    }

    fn hurry(&self) {}

    fn check_input(&self, what: &str) -> Result<()> {
        if self.traits.takes_input { Ok(()) } else { Err(needs_input(what)) }
    }

    async fn send(&self, input: Input) -> Result<Sent> {
        assert!(self.traits.takes_input, "input was sent to the person's desktop");
        self.log(|| format!("seat: {input:?}"));
        let (job, bytes) = match input {
            Input::Pointer(to, _) if to.expected.is_some_and(|it| it.hit != self.hit()) => return Ok(Sent::Nothing),
            Input::Pointer(to, stroke) => {
                self.state().pointer = to.point;
                // A press that the other window gets is on none of this app's widgets.
                let is_astray = stroke.button().is_some() && self.hit().is_some_and(|it| it.window != Some(OWN));
                (Job::Pointer(if is_astray { Point::new(-1, -1) } else { to.point }, stroke), 0)
            }
            Input::Keyboard(..) if self.state().has_crashed => return Ok(Sent::Nothing),
            Input::Keyboard(_, Keys::Text { mut text, by_word }) => {
                text.truncate(text[1..].find(' ').filter(|_| by_word).map_or(text.len(), |at| at + 1));
                let bytes = text.len();
                (Job::Keys(Keys::Text { text, by_word }), bytes)
            }
            Input::Keyboard(_, keys) => (Job::Keys(keys), 0),
            _ => return Ok(Sent::Done(0)),
        };
        self.push(self.traits.input, job);
        Ok(Sent::Done(bytes))
    }

    fn post(&self, input: Input) {
        if let Input::Abandon(button, modifiers) = input {
            self.push(0, Job::Pointer(Point::default(), Stroke::Up { button, modifiers }));
        }
    }

    fn note_input(&self) {}

    async fn ping(&self, _: &WindowInfo) -> Result<Pong> {
        Ok(if self.reply(self.traits.answer).await { Pong::Answered } else { Pong::Gone })
    }

    async fn clipboard_types(&self, _: Selection) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    async fn clipboard(&self, _: Selection, _: Option<String>, _: Instant) -> Result<ClipboardContent> {
        Ok(ClipboardContent::default())
    }
}

pub struct AppProcess(pub Rc<App>);

impl Deref for AppProcess {
    type Target = App;

    fn deref(&self) -> &App {
        &self.0
    }
}

#[async_trait(?Send)]
impl Processes for AppProcess {
    fn is_stopped(&self, _: u32) -> bool {
        false
    }

    fn is_ending(&self, _: u32) -> bool {
        self.state().has_crashed
    }

    fn is_busy(&self, _: u32) -> bool {
        self.state().is_searching
    }

    fn is_app_busy(&self, _: &WindowInfo) -> bool {
        self.is_main_thread_busy() || self.state().works_until > Instant::now()
    }

    async fn until_idle(&self, _: u32) -> Rest {
        for _ in 0..10 {
            if !self.is_app_busy(&window(OWN)) {
                return Rest::Idle;
            }
            sleep(ms(50)).await;
        }
        Rest::StillBusy
    }

    fn idle_moment(&self, window: &WindowInfo) -> Option<IdleMoment> {
        let next = self.state().timers.iter().map(|(at, _)| *at - Instant::now()).min();
        let processor_time = ms(self.state().jobs_done);
        let moment = IdleMoment { pids: Vec::new(), processor_time, next_timer: next.unwrap_or(Duration::MAX) };
        (!self.is_app_busy(window)).then_some(moment)
    }

    fn has_run_since(&self, moment: &IdleMoment) -> bool {
        ms(self.state().jobs_done) != moment.processor_time
    }

    fn hold(&self, _: u32) {}

    async fn ending(&self, _: u32) -> Ending {
        if self.state().has_crashed { Ending::Signal(11) } else { Ending::Orderly }
    }

    async fn ended(&self, _: u32) {}

    fn libraries(&self, _: u32) -> String {
        String::new()
    }

    fn file(&self, _: &WindowInfo, _: &Path) -> Option<FileKind> {
        None
    }

    fn app(&self, _: u32, _: &[WindowInfo]) -> Option<OpenedApp> {
        None
    }
}

#[async_trait(?Send)]
impl Ocr for App {
    async fn check_can_read(&self, _: &str) -> Result<()> {
        Err(Error::missing("a recogniser", "tesseract-ocr"))
    }

    async fn read(&self, _: Arc<Picture>, _: StripFilter, _: Instant) -> Result<Words> {
        Err(Error::missing("a recogniser", "tesseract-ocr"))
    }
}
