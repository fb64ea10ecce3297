//! Writing a session's trace: its folder, its lines, its frames and its apps' output.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    fs::{self, DirBuilder, File},
    io::{self, Write},
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
    rc::Rc,
    time::{Duration, SystemTime},
};

use aquarium_engine::ports::{ChangeSignal, Seat};
use aquarium_protocols::{Error, Rect, Result};
use tokio::{
    task::{spawn_blocking, spawn_local},
    time::{Instant, MissedTickBehavior, interval, timeout},
};

use super::{
    format::{self, Header, Output, Record, Still},
    secrets::Secrets,
};
use crate::{
    adapters::compositor::Screen,
    base::{
        paths,
        picture::{annotate, encode},
    },
    session::{Spec, apps::Apps},
};

const STILL_INTERVAL: Duration = Duration::from_millis(500);
const CAPTURE_TIMEOUT: Duration = Duration::from_secs(3);
const MAX_STILLS: usize = 600;

pub struct Recorder {
    pub dir: PathBuf,
    pub(super) secrets: Secrets,
    screen: Rc<Screen>,
    pub(super) apps: Rc<Apps>,
    area: Rect,
    log: File,
    began: Instant,
    steps: Cell<u32>,
    frames: Cell<u32>,
    /// The compositor's count of frames when the last was saved, and that one's number.
    latest: Cell<Option<(u64, u32)>>,
    /// How much of each app's output has been recorded.
    read: RefCell<HashMap<u32, u64>>,
    fault: RefCell<Option<String>>,
}

/// A command under `aquarium run` may never call a tool, and its trace should still show what it drew.
async fn film_until_the_first_step(recorder: Rc<Recorder>, changes: ChangeSignal) -> Option<()> {
    let (mut changes, mut pace) = (changes.subscribe(), interval(STILL_INTERVAL));
    pace.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let (mut count, mut last) = (0, None);
    while count < MAX_STILLS {
        changes.changed().await.ok()?;
        pace.tick().await;
        let is_empty = recorder.screen.windows().await.ok()?.is_empty();
        if recorder.steps.get() > 0 {
            break;
        }
        let frame = if is_empty { last } else { recorder.frame().await };
        if std::mem::replace(&mut last, frame) != frame {
            recorder.write(&Record::Screen(Still { at_ms: recorder.now_ms(), frame, output: Vec::new() }));
            count += 1;
        }
    }
    None
}

impl Recorder {
    /// Starts a session's trace, in a new folder under `parent`.
    pub fn start(
        spec: &Spec,
        parent: &Path,
        screen: &Rc<Screen>,
        apps: &Rc<Apps>,
        changes: &ChangeSignal,
    ) -> Result<Rc<Self>> {
        let created = Self::create(spec, parent, screen.clone(), apps.clone());
        let recorder =
            Rc::new(created.map_err(|cause| Error::io(format_args!("trace to {}", parent.display()), cause))?);
        spawn_local(film_until_the_first_step(recorder.clone(), changes.clone()));
        Ok(recorder)
    }

    pub async fn finish(&self) {
        // Nothing here can find the fields that would have to be blanked.
        let frame = if self.secrets.may_show() { None } else { self.frame().await };
        self.write(&Record::Stop(Still { at_ms: self.now_ms(), frame, output: self.new_output() }));
    }

    fn create(spec: &Spec, parent: &Path, screen: Rc<Screen>, apps: Rc<Apps>) -> io::Result<Self> {
        let started = humantime::format_rfc3339_millis(SystemTime::now()).to_string();
        let dir = parent.join(format!("{}-{}", started.replace(':', ""), spec.name));
        fs::create_dir_all(parent)?;
        // Not recursive, so that it fails rather than write into a trace that exists.
        DirBuilder::new().mode(0o700).create(&dir)?;
        fs::create_dir(dir.join("frames"))?;
        let log = File::create_new(dir.join(format::LOG))?;
        let (secrets, steps, frames, latest, read, fault) = Default::default();
        let recorder = Self {
            dir,
            secrets,
            screen,
            apps,
            area: spec.screen(),
            log,
            began: Instant::now(),
            steps,
            frames,
            latest,
            read,
            fault,
        };
        recorder.write(&Record::Trace(Header {
            version: format::VERSION,
            aquarium: env!("CARGO_PKG_VERSION").into(),
            session: spec.name.clone(),
            started,
            width: spec.width,
            height: spec.height,
            scale: spec.scale,
            from: spec.from.clone(),
            locale: spec.locale.clone(),
            dark: spec.is_dark,
        }));
        recorder.take_fault().map_or(Ok(recorder), |fault| Err(io::Error::other(fault)))
    }

    pub fn keep_out(&self, secret: &str) {
        self.secrets.number(secret);
    }

    pub(super) fn now_ms(&self) -> u64 {
        self.began.elapsed().as_millis() as u64
    }

    pub(super) fn next_step(&self) -> u32 {
        self.steps.update(|count| count + 1);
        self.steps.get()
    }

    pub(super) fn write(&self, record: &Record) {
        if let Err(cause) = (&self.log).write_all(format!("{}\n", serde_json::json!(record)).as_bytes()) {
            // A line that was cut short must not swallow the next.
            let _ = (&self.log).write_all(b"\n");
            self.fault.replace(Some(cause.to_string()));
        }
    }

    /// Why something could not be written, if that has happened since this was last asked.
    pub(super) fn take_fault(&self) -> Option<String> {
        self.fault.take()
    }

    /// Saves the screen unless it is as last saved, and returns the frame's number.
    pub(super) async fn frame(&self) -> Option<u32> {
        // A compositor that is held up must not hold the call up too.
        let count = timeout(CAPTURE_TIMEOUT, self.screen.look(|desktop| desktop.frame_count())).await.ok()?.ok()?;
        if let Some((_, number)) = self.latest.get().filter(|(saved_at, _)| *saved_at == count) {
            return Some(number);
        }
        let (mut pixels, blanked) =
            (timeout(CAPTURE_TIMEOUT, self.screen.capture_area(self.area)).await.ok()?.ok()?, self.secrets.areas());
        self.frames.update(|count| count + 1);
        let number = self.frames.get();
        let path = format::frame_path(&self.dir, number);
        let saving = spawn_blocking(move || {
            for area in blanked {
                annotate::blank(&mut pixels, area);
            }
            let whole = encode::EncodeOptions { format: None, max_width: None, must_fit_client: false };
            paths::write_whole(&path, &encode::encode(&pixels, whole)?.picture.bytes)
        });
        saving.await.ok()?.inspect_err(|error| drop(self.fault.replace(Some(error.message.clone())))).ok()?;
        self.latest.set(Some((count, number)));
        Some(number)
    }

    pub(super) fn new_output(&self) -> Vec<Output> {
        let mut read = self.read.borrow_mut();
        let apps = self.apps.all();
        let outputs = apps.iter().map(|app| Output {
            app: app.name().into(),
            pid: app.pid,
            text: self.secrets.scrub(&app.output_since(read.entry(app.pid).or_default())),
        });
        outputs.filter(|output| !output.text.is_empty()).collect()
    }
}
