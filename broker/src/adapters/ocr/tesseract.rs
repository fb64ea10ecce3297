//! A tesseract process that stays, and reads one strip of text after another. Starting one takes longer than a strip.

use std::{
    fs::File,
    os::{fd::AsRawFd, unix::fs::FileExt},
    process::Stdio,
    time::Duration,
};

use aquarium_protocols::{Code, Error, Result};
use aquarium_sight::Word;
use rustix::fs::{MemfdFlags, memfd_create};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines},
    process::{Child, ChildStdin, ChildStdout, Command},
    time::timeout,
};

use crate::{base::paths, host::program};

/// Each one makes every doubtful word slower to read.
const MOST_LANGUAGES: usize = 4;
/// Nothing marks the end of a picture's rows but the first row of the next, so this one follows each.
const BLANK: &[u8] = b"P5 1 1 255\n\xff";
/// Starting takes it a fraction of a second, and a strip less.
const LONGEST_SILENCE: Duration = Duration::from_secs(15);

fn command() -> Result<Command> {
    let mut command = program::command("tesseract", "tesseract-ocr")?;
    // Version 4 does not flush its rows, so through a pipe they would come only when it ends.
    if let Some(stdbuf) = paths::find_installed("stdbuf") {
        let tesseract = std::mem::replace(&mut command, program::at(&stdbuf));
        command.arg("-oL").arg(tesseract.as_std().get_program());
    }
    // Its threads only slow it down on pictures this small.
    command.env("OMP_THREAD_LIMIT", "1");
    Ok(command)
}

pub fn missing_language(language: &str) -> Error {
    let package = format!("tesseract-ocr-{}", language.to_lowercase().replace('_', "-"));
    Error::missing(&format!("tesseract's language {language}"), &package)
}

/// The ones that the person has `chosen`, or else the first few that are installed.
pub async fn languages(chosen: &[String]) -> Result<Vec<String>> {
    let listed = in_time(program::run(command()?.arg("--list-langs"))).await??.stdout;
    let is_language = |name: &&str| !name.contains(' ') && !["osd", "equ"].contains(name);
    let mut installed: Vec<String> = listed.lines().filter(is_language).map(Into::into).collect();
    installed.sort_by_key(|name| name != "eng");
    match chosen.iter().find(|name| !installed.contains(name)) {
        Some(absent) => Err(missing_language(absent)),
        None if installed.is_empty() => Err(missing_language("eng")),
        None if chosen.is_empty() => Ok(installed.into_iter().take(MOST_LANGUAGES).collect()),
        None => Ok(chosen.into()),
    }
}

pub struct Tesseract {
    _process: Child,
    paths: ChildStdin,
    rows: Lines<BufReader<ChildStdout>>,
    /// For the strip, and for the blank. They are in memory, so that no pixels reach the disk.
    files: [File; 2],
}

fn failed(cause: std::io::Error) -> Error {
    let hint = "Install tesseract-ocr and its languages again; aquarium doctor tries it.";
    Error::new(Code::MissingDependency, format!("tesseract does not work: {cause}"), hint)
}

async fn in_time<T>(answer: impl Future<Output = T>) -> Result<T> {
    let silent = |_| failed(std::io::Error::other(format!("it has not answered in {LONGEST_SILENCE:?}")));
    timeout(LONGEST_SILENCE, answer).await.map_err(silent)
}

impl Tesseract {
    pub fn start(languages: &[String]) -> Result<Self> {
        let mut command = command()?;
        command.args(["stdin", "stdout", "--psm", "7", "-l", &languages.join("+")]);
        command.args(
            ["stream_filelist=1", "tessedit_do_invert=0", "tessedit_create_tsv=1"]
                .into_iter()
                .flat_map(|it| ["-c", it]),
        );
        let mut start = || {
            let file = || memfd_create("strip", MemfdFlags::CLOEXEC).map(File::from);
            let files = [file()?, file()?];
            files[1].write_all_at(BLANK, 0)?;
            let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
            let (paths, rows) =
                process.stdin.take().zip(process.stdout.take()).ok_or(std::io::ErrorKind::BrokenPipe)?;
            Ok(Self { _process: process, paths, rows: BufReader::new(rows).lines(), files })
        };
        start().map_err(failed)
    }

    /// `picture` is a PGM file. After an error, or if this is given up, the process is of no more use.
    pub async fn read(&mut self, picture: &[u8]) -> Result<Vec<Word>> {
        let talk = async {
            self.files[0].set_len(0)?;
            self.files[0].write_all_at(picture, 0)?;
            let paths =
                self.files.each_ref().map(|file| format!("/proc/{}/fd/{}\n", std::process::id(), file.as_raw_fd()));
            self.paths.write_all(paths.concat().as_bytes()).await?;
            let (mut words, mut pictures) = (Vec::new(), 0);
            while pictures < 2 {
                let row = self.rows.next_line().await?.ok_or_else(|| std::io::Error::other("it has ended"))?;
                pictures += usize::from(row.starts_with("1\t"));
                words.extend(Word::parse(&row).filter(|_| pictures == 1));
            }
            Ok(words)
        };
        in_time(talk).await?.map_err(failed)
    }
}
