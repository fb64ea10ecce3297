//! What the tests share.

pub mod agent;
pub mod form;
pub mod host;
pub mod person;
pub mod picture;
pub mod server;
pub mod site;
pub mod x11;

use std::{
    fs,
    io::{BufRead, BufReader, Read},
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::mpsc::{Receiver, channel},
    time::Duration,
};

pub use agent::Agent;
use rustix::{
    event::{PollFd, PollFlags, Timespec, poll},
    process::{Pid, PidfdFlags, Signal, kill_process, pidfd_open},
};
use serde_json::Value;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_aquarium");
pub const TEST_TIMEOUT: Duration = Duration::from_secs(60);

pub fn in_repo(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn node() -> PathBuf {
    let dirs = std::env::var_os("PATH").unwrap();
    std::env::split_paths(&dirs).map(|dir| dir.join("node")).find(|it| it.exists()).expect("./dev test installs node")
}

/// A user of one's own: empty home, runtime and temporary directories.
pub struct World {
    dir: tempfile::TempDir,
    pub variables: Vec<(String, String)>,
}

impl World {
    pub fn new() -> Self {
        let dir = tempfile::Builder::new().tempdir_in("/tmp").unwrap();
        let mut variables =
            vec![("PATH".into(), "/usr/bin:/bin".into()), ("PYTHONDONTWRITEBYTECODE".into(), "1".into())];
        variables.extend(std::env::vars().filter(|(name, _)| name == "AQUARIUM_LOG"));
        for (name, sub) in [("HOME", "home"), ("XDG_RUNTIME_DIR", "run"), ("TMPDIR", "tmp")] {
            fs::DirBuilder::new().mode(0o700).create(dir.path().join(sub)).unwrap();
            variables.push((name.into(), dir.path().join(sub).display().to_string()));
        }
        Self { dir, variables }
    }

    pub fn with(mut self, name: &str, value: &str) -> Self {
        self.variables.push((name.into(), value.into()));
        self
    }

    pub fn path(&self, name: &str) -> String {
        self.dir.path().join(name).display().to_string()
    }

    pub fn write(&self, name: &str, text: &str) -> String {
        fs::create_dir_all(Path::new(&self.path(name)).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
        self.path(name)
    }

    /// Another process writes it. A fork for another test would hold our descriptor, and the file would be busy.
    pub fn script(&self, name: &str, body: &str) -> String {
        let draft = self.write("script.draft", &format!("#!/bin/sh\n{body}\n"));
        assert!(Command::new("install").args(["-D", &draft, &self.path(name)]).status().unwrap().success());
        self.path(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(self.variables.iter().cloned()).current_dir(self.path("home")).stdin(Stdio::null());
        command
    }

    /// The program, with itself on the PATH of what it runs.
    pub fn shell_of_aquarium(&self) -> Command {
        self.with_aquarium_on_path(PROGRAM)
    }

    pub fn with_aquarium_on_path(&self, program: &str) -> Command {
        let mut command = self.command(program);
        command.env("PATH", format!("{}:/usr/bin:/bin", Path::new(PROGRAM).parent().unwrap().display()));
        command
    }

    /// The exit code and the envelope.
    pub fn cli(&self, arguments: &[&str]) -> (i32, Value) {
        let ended = self.command(PROGRAM).args(["--output", "json"]).args(arguments).output().unwrap();
        let envelope = serde_json::from_slice(&ended.stdout).unwrap_or_else(|_| panic!("{arguments:?}: {ended:?}"));
        (ended.status.code().unwrap(), envelope)
    }

    #[track_caller]
    pub fn ok(&self, arguments: &[&str]) -> Value {
        let (code, envelope) = self.cli(arguments);
        assert_eq!(code, 0, "{arguments:?}: {envelope}");
        envelope["data"].clone()
    }

    #[track_caller]
    pub fn fails(&self, arguments: &[&str], code: &str) -> Value {
        let (_, envelope) = self.cli(arguments);
        assert_eq!(envelope["error"]["code"], code, "{arguments:?}: {envelope}");
        envelope["error"].clone()
    }

    pub fn audit(&self) -> Vec<Value> {
        self.ok(&["audit", "--lines", "10000"])["entries"].as_array().unwrap().clone()
    }
}

impl Drop for World {
    /// Ends the sessions that this world's CLI left running.
    fn drop(&mut self) {
        let _ = fs::remove_file(self.path("home/.config/aquarium/config.toml"));
        let (_, status) = self.cli(&["status", "no-such-session"]);
        for name in status["data"]["sessions"].as_array().into_iter().flatten() {
            if let Some(pid) = self.cli(&["status", name.as_str().unwrap()]).1["data"]["pid"].as_u64() {
                signal(pid, Signal::TERM);
                has_ended(pid);
            }
        }
    }
}

pub fn signal(pid: u64, signal: Signal) {
    kill_process(Pid::from_raw(pid as i32).unwrap(), signal).unwrap();
}

/// Waits for a process to end, and says whether it did.
pub fn has_ended(pid: u64) -> bool {
    let Ok(handle) = pidfd_open(Pid::from_raw(pid as i32).unwrap(), PidfdFlags::empty()) else { return true };
    poll(&mut [PollFd::new(&handle, PollFlags::IN)], Some(&Timespec { tv_sec: 15, tv_nsec: 0 })) == Ok(1)
}

/// The pid and name of each process under `root`.
pub fn processes_under(root: u64) -> Vec<(u64, String)> {
    let stat = |entry: fs::DirEntry| {
        let text = fs::read_to_string(entry.path().join("stat")).ok()?;
        let (head, tail) = text.rsplit_once(") ")?;
        let (pid, name) = head.split_once(" (")?;
        Some((pid.parse::<u64>().ok()?, name.to_owned(), tail.split(' ').nth(1)?.parse::<u64>().ok()?))
    };
    let all: Vec<_> = fs::read_dir("/proc").unwrap().flatten().filter_map(stat).collect();
    let mut found = vec![(root, String::new())];
    let mut next = 0;
    while let Some(&(parent, _)) = found.get(next) {
        found.extend(all.iter().filter(|it| it.2 == parent).map(|it| (it.0, it.1.clone())));
        next += 1;
    }
    found.split_off(1)
}

pub fn lines_of(output: impl Read + Send + 'static) -> Receiver<String> {
    let (sender, lines) = channel();
    std::thread::spawn(move || {
        BufReader::new(output).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
    });
    lines
}

/// A helper process, whose output is read by the line. It ends with the test.
pub struct Helper {
    pub child: Child,
    lines: Receiver<String>,
}

impl Helper {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap_or_else(|it| panic!("{command:?}: {it}"));
        Self { lines: lines_of(child.stdout.take().unwrap()), child }
    }

    /// What it has printed since, once it has ended.
    pub fn rest(&self) -> String {
        self.lines.iter().collect()
    }

    #[track_caller]
    pub fn line_with(&self, part: &str) -> String {
        loop {
            let line = self.lines.recv_timeout(TEST_TIMEOUT).unwrap_or_else(|_| panic!("no line with {part:?} came"));
            if line.contains(part) {
                return line;
            }
        }
    }
}

impl Drop for Helper {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            signal(self.child.id().into(), Signal::TERM);
            let _ = self.child.wait();
        }
    }
}
