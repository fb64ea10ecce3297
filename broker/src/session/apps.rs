//! The apps that were opened in the session: starting them, their output, and whose a process is.

use std::{
    cell::{Cell, RefCell},
    collections::VecDeque,
    os::{
        fd::OwnedFd,
        unix::process::{CommandExt, ExitStatusExt},
    },
    path::{Path, PathBuf},
    process::ExitStatus,
    rc::Rc,
    time::Duration,
};

use aquarium_engine::ports::ChangeSignal;
use aquarium_protocols::{
    Error, Result,
    limits::MAX_APP_OUTPUT_BYTES,
    text::prefix,
    window::{WindowId, WindowInfo},
};
use command_fds::{CommandFdExt, FdMapping};
use tokio::{
    net::unix::pipe,
    time::{Instant, sleep},
};

use super::{
    environment::{Environment, flags_for},
    health::Health,
    log::{LineReader, endings},
    packaged,
};
use crate::base::{activity, processes, secrets};

/// Stays with an app's processes after they have left its process tree.
const MARKER: &str = "AQUARIUM_APP";
const MAX_REMEMBERED_ENDED: usize = 50;
/// Work that no call has asked for is followed by this many times as much rest, so that a flood slows no call.
const REST_FACTOR: u32 = 20;
/// While the apps are at work, their new processes are looked for this often.
const SCAN_GAP: Duration = Duration::from_millis(250);
const SHOWN_OUTPUT_LINES: usize = 12;

/// The end of an app's output, to follow a message.
pub fn last_lines(output: &str) -> String {
    let lines: Vec<&str> = output.lines().filter(|line| !line.trim().is_empty()).collect();
    let last = &lines[lines.len().saturating_sub(SHOWN_OUTPUT_LINES)..];
    last.iter().map(|line| format!("\n  | {}", prefix(line, 300))).collect()
}

pub struct Apps {
    changes: ChangeSignal,
    list: RefCell<Vec<Rc<App>>>,
    launches: Cell<u64>,
    pub health: Rc<Health>,
}

/// What an app gets beside the session's own environment.
#[derive(Default)]
pub struct Extras<'a> {
    /// Each `K=V`.
    pub variables: &'a [String],
    /// Variables that must be in no command line, where other users could read them.
    pub secrets: Vec<(String, String)>,
    /// Its descriptors 3 and 4.
    pub pipes: Option<[OwnedFd; 2]>,
}

pub struct App {
    pub pid: u32,
    pub command: Vec<String>,
    pub program: PathBuf,
    /// Where it was started.
    pub directory: PathBuf,
    marker: String,
    /// The window that it opened with, and that window's process. An app that was running already may have made it.
    pub first_window: Cell<Option<(WindowId, Option<u32>)>>,
    /// The process that shows its windows. After a rebuild, that is another.
    pub shown_by: Cell<Option<u32>>,
    /// That process had no window left at the last look.
    pub was_closed: Cell<bool>,
    /// Its end is no news: the agent has closed it, or has gone on to open it again.
    pub is_dealt_with: Cell<bool>,
    /// It had ended, and its program has been started again.
    pub is_replaced: Cell<bool>,
    exit: Cell<Option<ExitStatus>>,
    output: RefCell<VecDeque<u8>>,
    printed_bytes: Cell<u64>,
    pipe: pipe::Receiver,
    lines: RefCell<LineReader>,
    health: Rc<Health>,
}

impl App {
    pub fn exit_status(&self) -> Option<i32> {
        self.exit.get()?.code()
    }

    pub fn signal(&self) -> Option<i32> {
        self.exit.get()?.signal()
    }

    /// How the process that was started ended. Others of the app may live on.
    pub fn ending(&self) -> Option<String> {
        self.exit.get().map(endings::describe)
    }

    /// By a signal. A shell that it runs under passes that on as a status above 128.
    pub fn has_crashed(&self) -> bool {
        self.signal().is_some() || self.exit_status().is_some_and(|status| status > 128)
    }

    /// How it has failed after it showed a window, unless that has been dealt with.
    pub fn failure(&self) -> Option<String> {
        match self.ending() {
            _ if self.first_window.get().is_none() || self.is_dealt_with.get() || self.exit_status() == Some(0) => None,
            // Its windows go a moment before its exit is known.
            None => processes::is_ending(self.pid).then(|| "is ending".into()),
            ending => ending.filter(|_| self.has_crashed() || !self.is_running()),
        }
    }

    pub fn name(&self) -> &str {
        self.program.file_name().and_then(|name| name.to_str()).unwrap_or_default()
    }

    /// By its pid, or by the name of its program.
    pub fn is_called(&self, name: &str) -> bool {
        self.pid.to_string() == name || self.name() == name || self.command[0] == name
    }

    /// The end of what it has printed. It is masked here, before a caller cuts it into lines.
    pub fn output(&self) -> String {
        self.output_since(&mut 0)
    }

    /// The last line that has `part`, which may be a secret.
    pub fn line_with(&self, part: &str) -> Option<String> {
        self.bare_output_since(&mut 0)
            .lines()
            .rfind(|line| line.contains(part))
            .map(|it| secrets::masked_output(it.into()))
    }

    /// What is kept of the bytes that follow the first `seen`, which it moves on.
    pub fn output_since(&self, seen: &mut u64) -> String {
        secrets::masked_output(self.bare_output_since(seen))
    }

    fn bare_output_since(&self, seen: &mut u64) -> String {
        self.take_in_all();
        let new = self.printed_bytes.get().saturating_sub(std::mem::replace(seen, self.printed_bytes.get()));
        let mut output = self.output.borrow_mut();
        let start = output.len().saturating_sub(new as usize);
        String::from_utf8_lossy(&output.make_contiguous()[start..]).into_owned()
    }

    /// Takes in what it has printed until now.
    pub fn take_in_all(&self) {
        // The second read tells whether that was the end.
        for _ in 0..2 {
            self.take_in(|buffer| Ok(rustix::io::read(&self.pipe, buffer)?));
        }
    }

    /// Reads as much as a pipe holds, and says whether it is still open.
    fn take_in(&self, read: impl FnOnce(&mut [u8]) -> std::io::Result<usize>) -> bool {
        let mut buffer = vec![0; 64 << 10];
        let Ok(count) = read(&mut buffer) else { return true };
        self.printed_bytes.update(|printed| printed + count as u64);
        let mut output = self.output.borrow_mut();
        output.extend(&buffer[count.saturating_sub(MAX_APP_OUTPUT_BYTES)..count]);
        let excess = output.len().saturating_sub(MAX_APP_OUTPUT_BYTES);
        output.drain(..excess);
        let (mut lines, mut log) = (self.lines.borrow_mut(), self.health.log.borrow_mut());
        lines.read(&buffer[..count], |line| log.add(line));
        if count == 0
            && let Some(last) = lines.end_line()
        {
            log.add(last);
        }
        count > 0
    }

    pub fn owns(&self, pid: u32) -> bool {
        (self.exit.get().is_none() && processes::lineage(pid).any(|ancestor| ancestor == self.pid))
            || processes::stat(pid).is_some_and(|stat| stat.session == self.pid)
            || processes::variable_of(pid, MARKER).is_some_and(|marker| marker == self.marker)
    }

    pub fn processes(&self) -> Vec<u32> {
        processes::descendants(std::process::id())
            .into_iter()
            .filter(|pid| processes::is_alive(*pid) && self.owns(*pid))
            .collect()
    }

    pub fn is_running(&self) -> bool {
        self.exit.get().is_none() || !self.processes().is_empty()
    }
}

impl Apps {
    pub fn new(changes: ChangeSignal) -> Self {
        Self { changes, list: RefCell::default(), launches: Cell::default(), health: Rc::default() }
    }

    /// `command` starts with the name under which `program` was asked for.
    pub fn launch(
        &self,
        environment: &Environment,
        program: PathBuf,
        command: Vec<String>,
        Extras { variables, secrets, pipes }: Extras<'_>,
        directory: &Path,
    ) -> Result<Rc<App>> {
        packaged::refuse_snap(&program, &command)?;
        let failed = |cause| Error::io(format_args!("run {}", program.display()), cause);
        self.launches.set(self.launches.get() + 1);
        let marker = format!("{}-{}", std::process::id(), self.launches.get());
        let for_flatpak = packaged::flatpak_variable(&command, &environment.runtime_dir);
        let own = for_flatpak.iter().map(|(name, value)| (*name, value.as_str())).chain([(MARKER, &*marker)]);
        let extra: Vec<_> = variables.iter().filter_map(|pair| pair.split_once('=')).chain(own).collect();
        let (reader, writer) = std::io::pipe().map_err(failed)?;
        let mut process = environment.command(&program, directory, &extra, true);
        process.args(flags_for(&program)).args(command.iter().skip(1));
        process.stdout(writer.try_clone().map_err(failed)?).stderr(writer);
        // SAFETY: `setsid` is one system call, which is safe to make between fork and exec.
        unsafe { process.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
        process.envs(secrets);
        let mappings =
            (3..).zip(pipes.into_iter().flatten()).map(|(child_fd, parent_fd)| FdMapping { parent_fd, child_fd });
        process.fd_mappings(mappings.collect()).map_err(Error::internal)?;
        let pipe = pipe::Receiver::from_owned_fd(OwnedFd::from(reader)).map_err(failed)?;
        let pid = process.spawn().map_err(failed)?.id();
        for earlier in self.all().iter().filter(|earlier| earlier.exit.get().is_some()) {
            earlier.is_replaced.update(|is| is || (earlier.program == program && !earlier.is_running()));
            // A status may be no more than a dialog's answer, so any app that is opened next puts it behind.
            earlier.is_dealt_with.update(|is| is || earlier.command == command || !earlier.has_crashed());
        }
        let (first_window, is_dealt_with, is_replaced, exit, output, printed_bytes) = Default::default();
        let app = Rc::new(App {
            pid,
            command,
            program,
            directory: directory.into(),
            marker,
            first_window,
            shown_by: Cell::default(),
            was_closed: Cell::default(),
            is_dealt_with,
            is_replaced,
            exit,
            output,
            printed_bytes,
            pipe,
            lines: LineReader::new(pid).into(),
            health: self.health.clone(),
        });
        self.health.watch(pid, app.clone());

        let (reading, changes) = (app.clone(), self.changes.clone());
        tokio::task::spawn_local(async move {
            while reading.pipe.readable().await.is_ok() {
                let began = Instant::now();
                if !reading.take_in(|buffer| reading.pipe.try_read(buffer)) {
                    break;
                }
                changes.announce();
                sleep((began.elapsed() * REST_FACTOR).min(SCAN_GAP)).await;
            }
        });
        let mut list = self.list.borrow_mut();
        if list.iter().filter(|app| app.exit.get().is_some()).count() > MAX_REMEMBERED_ENDED
            && let Some(oldest) = list.iter().position(|app| !app.is_running())
        {
            list.remove(oldest);
        }
        list.push(app.clone());
        Ok(app)
    }

    pub fn note_exit(&self, pid: u32, status: ExitStatus) {
        if let Some(app) = self.list.borrow().iter().find(|app| app.pid == pid && app.exit.get().is_none()) {
            app.exit.set(Some(status));
        }
        self.health.note_end(pid, Some(status));
    }

    /// Says whether a window is new. If so, and its app has no other process with a window, its process is that one.
    pub fn note_window(&self, window: &WindowInfo) -> bool {
        let is_new = self.health.known_windows.borrow_mut().insert(window.id);
        if let Some(app) = window.pid.filter(|_| is_new).and_then(|pid| self.owner_of(pid))
            && !app.shown_by.get().is_some_and(|pid| self.health.is_watching(pid))
        {
            app.shown_by.set(window.pid);
            self.scan();
        }
        is_new
    }

    /// Watches the processes that the apps have started since the last time.
    pub fn scan(&self) {
        let is_new = |pid: &u32| !self.health.is_watching(*pid) && processes::is_alive(*pid);
        for pid in activity::session().into_iter().filter(is_new) {
            self.owner_of(pid).into_iter().for_each(|app| self.health.watch(pid, app));
        }
    }

    /// Scans for as long as the session lasts. It sleeps while nothing changes.
    pub async fn keep_scanning(self: Rc<Self>) {
        let mut changes = self.changes.subscribe();
        while changes.changed().await.is_ok() {
            let began = Instant::now();
            self.scan();
            sleep(SCAN_GAP.max(began.elapsed() * REST_FACTOR)).await;
        }
    }

    /// Oldest first.
    pub fn all(&self) -> Vec<Rc<App>> {
        self.list.borrow().clone()
    }

    /// The app that a window was opened for, or else the one that has its process. A dialog goes with its parent.
    pub fn owner_of_window(&self, window: &WindowInfo, all: &[WindowInfo]) -> Option<Rc<App>> {
        let parent_of = |child: &&WindowInfo| all.iter().find(|it| Some(it.id) == child.parent);
        let top = std::iter::successors(Some(window), parent_of).take(all.len()).last()?;
        let opened_with = |is_it: &dyn Fn((WindowId, Option<u32>)) -> bool| {
            self.list.borrow().iter().find(|app| app.first_window.get().is_some_and(is_it)).cloned()
        };
        let by_process = || self.owner_of(top.pid?).or_else(|| opened_with(&|(_, pid)| pid == top.pid));
        opened_with(&|(id, _)| id == top.id).or_else(by_process)
    }

    pub fn owner_of(&self, pid: u32) -> Option<Rc<App>> {
        // A window can outlive its process, and then only the number tells whose it was.
        let was_started_as = |app: &App| app.pid == pid && processes::stat(pid).is_none();
        self.list.borrow().iter().rev().find(|app| app.owns(pid) || was_started_as(app)).cloned()
    }
}
