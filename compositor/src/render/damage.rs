//! What was redrawn, and when.

use std::{
    collections::{HashMap, VecDeque},
    time::{Duration, Instant},
};

use aquarium_protocols::{Rect, seat::DamageMark, window::WindowId};
use smithay::{backend::renderer::damage::OutputDamageTracker, utils::Transform};

use super::Audience;
use crate::{
    Desktop,
    window::{SHALLOW, Window, from_smithay},
};

const REMEMBERED_FRAMES: usize = 512;
/// An area is restless, like a spinner or a video, if it was redrawn in each of this many spans
/// of time just past. The few frames that follow a click do not fill them all.
const RESTLESS_SPANS: u32 = 4;
const RESTLESS_SPAN: Duration = Duration::from_millis(110);
const RESTLESS_TIME: Duration = RESTLESS_SPAN.saturating_mul(RESTLESS_SPANS);

pub(crate) struct DamageLog {
    tracker: OutputDamageTracker,
    frames: VecDeque<Redraw>,
    /// When the latest inputs went out.
    inputs: VecDeque<Instant>,
    count: u64,
    /// Where the windows were that the tracker does not follow.
    deep: HashMap<WindowId, Rect>,
}

struct Redraw {
    at: Instant,
    areas: Vec<Rect>,
}

/// What was drawn since a mark.
#[derive(Clone, Copy, Debug, Default)]
pub struct Activity {
    pub redrawn: Option<Rect>,
    /// The latest drawing outside the areas that were restless at the mark, or are now.
    pub last_change: Option<Instant>,
    /// Whether there are such areas.
    pub is_restless: bool,
}

impl DamageLog {
    pub fn new(screen: Rect, scale: f64) -> Self {
        let tracker = OutputDamageTracker::new(screen.size(), scale, Transform::Normal);
        Self { tracker, frames: VecDeque::new(), inputs: VecDeque::new(), count: 0, deep: HashMap::new() }
    }

    fn restless_areas(&self, now: Instant) -> Vec<Rect> {
        let areas_in = |span: u32| {
            let ages = RESTLESS_SPAN * span..RESTLESS_SPAN * (span + 1);
            let frames = self.frames.iter().filter(move |frame| ages.contains(&now.duration_since(frame.at)));
            frames.flat_map(|frame| &frame.areas)
        };
        // What is redrawn once for each of many quick inputs is only answering them.
        let inputs = self.inputs.iter().filter(|at| now.duration_since(**at) < RESTLESS_TIME).count();
        let recent = || self.frames.iter().rev().take_while(|frame| now.duration_since(frame.at) < RESTLESS_TIME);
        let mut restless: Vec<Rect> = Vec::new();
        for area in (0..RESTLESS_SPANS).flat_map(areas_in) {
            // Nearby damage comes merged, so a larger area in another span counts too.
            let covers = |other: &Rect| other.grown_by(DamageMark::MARGIN).encloses(*area);
            if !restless.iter().any(|known| known.encloses(*area))
                && (0..RESTLESS_SPANS).all(|span| areas_in(span).any(covers))
                && recent().filter(|frame| frame.areas.iter().any(covers)).count() > inputs
            {
                restless.push(area.grown_by(DamageMark::MARGIN));
            }
        }
        restless
    }
}

impl Desktop {
    pub(crate) fn record_damage(&mut self) {
        let shallow: Vec<_> = self.layers_of(|depth, _| depth < SHALLOW).collect();
        let elements = self.elements_on_screen(&shallow, Audience::Person);
        let deep = self.deep_damage();
        let log = &mut self.damage;
        let tracked = log.tracker.damage_output(1, &elements).ok().and_then(|(areas, _)| areas);
        let areas: Vec<Rect> = tracked.into_iter().flatten().copied().map(from_smithay).chain(deep).collect();
        if areas.is_empty() {
            return;
        }
        if log.frames.len() == REMEMBERED_FRAMES {
            log.frames.pop_front();
        }
        log.frames.push_back(Redraw { at: Instant::now(), areas });
        log.count += 1;
    }

    /// A window that is deep in the stack counts as redrawn whole if it has committed, moved, come or gone.
    fn deep_damage(&mut self) -> Option<Rect> {
        let deep = || self.stack.visible_from_top().skip(SHALLOW);
        let now: HashMap<WindowId, Rect> = deep().map(|window| (window.id, window.reach())).collect();
        let before = std::mem::take(&mut self.damage.deep);
        let moved = |(id, area): &(&WindowId, &Rect)| before.get(id) != Some(area) || now.get(id) != Some(area);
        let committed = deep().filter(|window| window.has_committed).map(Window::reach);
        let all = before.iter().chain(&now).filter(moved).map(|(_, area)| *area).chain(committed).reduce(Rect::union);
        self.damage.deep = now;
        self.stack.windows.iter_mut().for_each(|window| window.has_committed = false);
        all?.scaled(self.scale).intersection(self.screen)
    }

    pub fn note_input(&mut self) {
        self.damage.inputs.retain(|at| at.elapsed() < RESTLESS_TIME);
        self.damage.inputs.push_back(Instant::now());
    }

    /// Counts up with every change on screen.
    pub fn frame_count(&self) -> u64 {
        self.damage.count
    }

    pub fn damage_mark(&self) -> DamageMark {
        DamageMark {
            count: self.damage.count,
            windows_made: self.windows_made(),
            restless: self.damage.restless_areas(Instant::now()),
            ignored: Vec::new(),
        }
    }

    /// The bounds of all that was drawn since [`Self::frame_count`] was `count`.
    pub fn redrawn_since(&self, count: u64) -> Option<Rect> {
        self.activity(count, &[]).redrawn
    }

    /// When any of `area` was last drawn.
    pub fn last_redrawn(&self, area: Rect) -> Option<Instant> {
        let touches = |frame: &&Redraw| frame.areas.iter().any(|redrawn| redrawn.intersection(area).is_some());
        self.damage.frames.iter().rfind(touches).map(|frame| frame.at)
    }

    pub fn activity_since(&self, mark: &DamageMark) -> Activity {
        let restless = [mark.restless.clone(), self.damage.restless_areas(Instant::now())].concat();
        Activity {
            is_restless: !restless.is_empty(),
            ..self.activity(mark.count, &[restless, mark.ignored.clone()].concat())
        }
    }

    fn activity(&self, count: u64, ignored: &[Rect]) -> Activity {
        let log = &self.damage;
        let newer = (log.count - count) as usize;
        let mut activity = Activity::default();
        if newer > log.frames.len() {
            activity.redrawn = Some(self.screen);
        }
        for frame in log.frames.iter().skip(log.frames.len().saturating_sub(newer)) {
            for &area in &frame.areas {
                activity.redrawn = Some(activity.redrawn.map_or(area, |so_far| so_far.union(area)));
                if !ignored.iter().any(|ignored| ignored.encloses(area)) {
                    activity.last_change = Some(frame.at);
                }
            }
        }
        activity
    }
}
