//! The simulated app: an event loop that does one job at a time, and keeps a log of what it really got.

use std::{
    cell::{RefCell, RefMut},
    collections::VecDeque,
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use aquarium_protocols::{Point, Rect, keys::Key};
use tokio::{
    sync::{Notify, oneshot},
    time::{Instant, sleep, timeout_at},
};

use super::{
    schedule::{Event, Kind, Traits},
    ui::{Ui, WINDOW},
};
use crate::ports::{ChangeSignal, Keys, Request, Stroke};

pub static IS_LOGGING: AtomicBool = AtomicBool::new(false);
/// Of the motions that come within this time, the app keeps only the last, as GTK 3 does.
const FRAME: u64 = 16;

pub fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

pub enum Job {
    Reply(oneshot::Sender<()>),
    Pointer(Point, Stroke),
    Keys(Keys),
    /// With the name of its element.
    Request(String, Request),
    Event(Event),
    EndOverlay,
    OpenMenu,
    /// The next frame, in which the app looks at the latest motion.
    Frame,
    /// The tree takes on this state.
    Describe(Box<Ui>),
}

/// Something that the app has done because of input.
#[derive(Clone, Debug)]
pub struct Press {
    /// The name of the widget that got it. Empty if none did.
    pub on: String,
    pub is_key: bool,
    /// What the gate had last judged when it was sent.
    pub judged: String,
}

pub struct State {
    pub ui: Ui,
    /// What the tree says.
    pub told: Ui,
    pub presses: Vec<Press>,
    /// The motions of a drag that the app has seen.
    pub motions: Vec<Point>,
    pub judged: String,
    pub pointer: Point,
    pub frames: Vec<(Instant, Rect)>,
    pub tree_events: u64,
    pub last_answer: Option<Instant>,
    pub covered_until: Instant,
    pub works_until: Instant,
    /// Set while the app is at a job.
    job_ends_at: Option<Instant>,
    pub is_searching: bool,
    pub jobs_done: u64,
    pub has_crashed: bool,
    /// No check can catch a widget that moves between the check and the press. So once the app has been asked about
    /// a point or an element, it moves nothing until then, and nothing while a button is down.
    pub still_until: Instant,
    is_button_down: bool,
    latest_motion: Option<Point>,
    queue: VecDeque<(u64, Job, String)>,
    pub timers: Vec<(Instant, Job)>,
}

pub struct App {
    pub traits: Traits,
    state: RefCell<State>,
    changes: ChangeSignal,
    wake: Notify,
    began: Instant,
}

impl App {
    pub fn new(traits: Traits, changes: ChangeSignal) -> Self {
        let now = Instant::now();
        let (ui, told, presses, motions, judged, pointer, frames, queue, timers) = Default::default();
        let (
            tree_events,
            last_answer,
            job_ends_at,
            is_searching,
            jobs_done,
            has_crashed,
            is_button_down,
            latest_motion,
        ) = Default::default();
        let (covered_until, works_until, still_until) = (now, now, now);
        #[rustfmt::skip]
        let state = State {
            ui, told, presses, motions, judged, pointer, frames, tree_events, last_answer, covered_until, works_until,
            job_ends_at, is_searching, jobs_done, has_crashed, still_until, is_button_down, latest_motion, queue, timers,
        };
        Self { traits, state: state.into(), changes, wake: Notify::new(), began: now }
    }

    pub fn state(&self) -> RefMut<'_, State> {
        self.state.borrow_mut()
    }

    pub fn log(&self, line: impl FnOnce() -> String) {
        if IS_LOGGING.load(Ordering::Relaxed) {
            println!("{:>6} {}", self.began.elapsed().as_millis(), line());
        }
    }

    /// Queues a job that takes `cost`.
    pub fn push(&self, cost: u64, job: Job) {
        let mut state = self.state();
        if !state.has_crashed {
            let judged = state.judged.clone();
            state.queue.push_back((cost, job, judged));
            self.wake.notify_one();
        }
    }

    pub fn after(&self, time: u64, job: Job) {
        self.state().timers.push((Instant::now() + ms(time), job));
        self.wake.notify_one();
    }

    /// Returns once the app has done the jobs before this one, and has spent `cost`. False if it has crashed.
    pub async fn reply(&self, cost: u64) -> bool {
        let (answer, answered) = oneshot::channel();
        self.push(cost, Job::Reply(answer));
        answered.await.is_ok()
    }

    pub fn is_main_thread_busy(&self) -> bool {
        let state = self.state();
        state.job_ends_at.is_some() || !state.queue.is_empty()
    }

    /// Comes with each answer that the engine may check a press by.
    pub fn hold_still(&self) {
        let free_at = self.state().job_ends_at.unwrap_or_else(Instant::now);
        self.state().still_until = free_at + ms(20 + 3 * self.traits.input + 8 * self.traits.answer);
    }

    /// Returns once all that was under way has ended.
    pub async fn drain(&self) {
        loop {
            let last = {
                let state = self.state();
                state.timers.iter().map(|(at, _)| *at).chain([state.covered_until, state.works_until]).max()
            };
            match last.filter(|last| *last > Instant::now()) {
                Some(last) => tokio::time::sleep_until(last).await,
                None if self.is_main_thread_busy() => _ = self.reply(0).await,
                None if self.state().timers.is_empty() => return,
                None => sleep(ms(1)).await,
            }
        }
    }

    pub async fn run(&self) -> ! {
        loop {
            let Some((cost, job, judged)) = self.next_job() else {
                let next = self.state().timers.iter().map(|(at, _)| *at).min();
                let _ = timeout_at(next.unwrap_or(Instant::now() + ms(3_600_000)), self.wake.notified()).await;
                continue;
            };
            self.state().job_ends_at = Some(Instant::now() + ms(cost));
            // The time that the app spends on a job does not bring a press that it waits for any nearer.
            if self.state().still_until > Instant::now() {
                self.state().still_until += ms(cost);
            }
            if cost > 0 {
                sleep(ms(cost)).await;
            }
            self.state().job_ends_at = None;
            self.state().jobs_done += 1;
            self.perform(job, judged);
        }
    }

    fn next_job(&self) -> Option<(u64, Job, String)> {
        let (mut state, now) = (self.state(), Instant::now());
        let has_input = state.queue.iter().any(|(_, job, _)| matches!(job, Job::Pointer(..) | Job::Request(..)));
        let still_until = if has_input || state.is_button_down { now + ms(20) } else { state.still_until };
        for (at, job) in &mut state.timers {
            let moves =
                matches!(job, Job::Event(Event::Shuffle | Event::Scroll(_) | Event::Overlay(_) | Event::Remake));
            if moves && *at <= now && still_until > now {
                *at = still_until;
            }
        }
        let Some(due) = state.timers.iter().position(|(at, _)| *at <= now) else { return state.queue.pop_front() };
        let (_, job) = state.timers.remove(due);
        Some((if let Job::Event(Event::Stall(time)) = job { time } else { 0 }, job, String::new()))
    }

    fn perform(&self, job: Job, judged: String) {
        let before = self.state().ui.clone();
        match job {
            Job::Reply(answer) => {
                self.state().last_answer = Some(Instant::now());
                _ = answer.send(());
            }
            Job::Pointer(point, stroke) => self.point(point, &stroke, judged),
            Job::Keys(keys) => self.type_keys(&keys, judged),
            Job::Request(name, request) => self.follow(name, request, judged),
            Job::Event(event) => self.undergo(event),
            Job::EndOverlay => self.state().ui.layout.has_overlay = false,
            Job::OpenMenu => self.state().ui.layout.has_open_menu = true,
            Job::Frame => {
                let mut state = self.state();
                let latest = state.latest_motion.take();
                state.motions.extend(latest);
                state.frames.push((Instant::now(), WINDOW));
                self.changes.announce();
            }
            Job::Describe(ui) => self.describe(*ui),
        }
        let now = self.state().ui.clone();
        if now != before {
            self.log(|| format!("app: {now:?}"));
            self.state().frames.push((Instant::now(), WINDOW));
            if self.traits.kind != Kind::Page {
                self.state().told.layout = now.layout.clone();
                if !self.traits.tells_focus_late {
                    self.state().told.values.focus.clone_from(&now.values.focus);
                }
            }
            self.after(self.traits.lag, Job::Describe(now.into()));
            self.changes.announce();
        }
    }

    fn describe(&self, ui: Ui) {
        let mut state = self.state();
        if self.traits.kind == Kind::Page {
            // A page sends no event for this.
            state.told = ui;
        } else {
            let focus = if self.traits.tells_focus_late { ui.values.focus } else { state.told.values.focus.take() };
            state.told.values = super::ui::Values { focus, ..ui.values };
            state.tree_events += 1;
            self.changes.announce();
        }
    }

    /// Has a page's tree show all that the page has done.
    pub fn flush(&self) {
        let mut state = self.state();
        state.timers.retain(|(_, job)| !matches!(job, Job::Describe(_)));
        state.told = state.ui.clone();
    }

    fn undergo(&self, event: Event) {
        self.log(|| format!("event: {event:?}"));
        let mut state = self.state();
        let layout = &mut state.ui.layout;
        match event {
            Event::Remake => layout.generation += 1,
            Event::Shuffle => layout.shuffles += 1,
            Event::Scroll(by) => layout.scroll_to(layout.scroll + by),
            Event::Appear => layout.has_next = true,
            Event::Overlay(time) => {
                layout.has_overlay = true;
                state.timers.push((Instant::now() + ms(time), Job::EndOverlay));
            }
            Event::Cover(time) => state.covered_until = state.covered_until.max(Instant::now() + ms(time)),
            Event::Work(time) => state.works_until = state.works_until.max(Instant::now() + ms(time)),
            Event::Stall(_) => {}
            Event::Crash => {
                (state.has_crashed, state.is_button_down) = (true, false);
                state.queue.clear();
                state.timers.clear();
                self.changes.announce();
            }
        }
    }

    fn press(&self, on: String, judged: String) {
        self.log(|| format!("app: pressed {on:?}"));
        let mut state = self.state();
        state.ui.values.is_ticked ^= on == "Subscribe";
        state.ui.layout.has_open_menu = false;
        state.presses.push(Press { on, is_key: false, judged });
    }

    fn point(&self, point: Point, stroke: &Stroke, judged: String) {
        let layout = self.state().ui.layout.clone();
        let on = layout.widget_at(self.traits.kind, point).filter(|_| !layout.has_overlay).map(|it| it.name);
        match stroke {
            Stroke::Hover if self.state().is_button_down => {
                if self.state().latest_motion.replace(point).is_none() {
                    self.after(FRAME, Job::Frame);
                }
            }
            Stroke::Hover if on.as_deref() == Some("Products") => {
                self.undergo(Event::Work(self.traits.hover_work));
                self.after(self.traits.hover_work, Job::OpenMenu);
            }
            Stroke::Hover | Stroke::Wheel { .. } => {}
            Stroke::Up { .. } => self.state().is_button_down = false,
            Stroke::Click { .. } | Stroke::Down { .. } => {
                self.state().is_button_down = matches!(stroke, Stroke::Down { .. });
                self.state().ui.values.focus.clone_from(&on);
                self.press(on.unwrap_or_default(), judged);
            }
        }
    }

    fn type_keys(&self, keys: &Keys, judged: String) {
        let mut state = self.state();
        let on = state.ui.values.focus.clone().unwrap_or_default();
        state.presses.push(Press { on: on.clone(), is_key: true, judged });
        let values = &mut state.ui.values;
        let typed = match keys {
            _ if on != "Name" => return,
            Keys::Chord(chord) if chord.holds(Key::CTRL) => return values.is_all_selected = true,
            Keys::Chord(chord) if chord.key == Key::BACKSPACE => "",
            Keys::Text { text, .. } | Keys::Insert(text) => text,
            Keys::Chord(_) | Keys::Down(_) => return,
        };
        let kept = if std::mem::take(&mut values.is_all_selected) { "" } else { &values.text };
        values.text = kept.chars().chain(typed.chars()).take(self.traits.field_length).collect();
    }

    fn follow(&self, name: String, request: Request, judged: String) {
        let layout = self.state().ui.layout.clone();
        let bounds = layout.widgets(self.traits.kind).into_iter().find(|it| it.name == name).map(|it| it.bounds);
        let Rect { y, height, .. } = bounds.unwrap_or_default();
        let scroll_by = |way: i32| self.state().ui.layout.scroll_to(layout.scroll + way);
        match request {
            Request::Action(..) => self.press(name, judged),
            Request::Focus => self.state().ui.values.focus = Some(name),
            Request::SetText(text) => {
                self.state().ui.values.text = text.chars().take(self.traits.field_length).collect();
                self.state().presses.push(Press { on: name, is_key: true, judged });
            }
            Request::MoveBar(_, position) => self.state().ui.layout.scroll_to(position as i32),
            Request::ScrollToPoint(point) => scroll_by(y - point.y),
            Request::ScrollIntoView(_) => scroll_by(y - y.clamp(0, WINDOW.height - height)),
            Request::SetNumber(_) | Request::Select(_) | Request::Insert(_) | Request::Choose => {}
        }
    }
}
