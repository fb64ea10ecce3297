//! Reads text from pixels. A strip that looks as it did before is not read again, wherever it has moved to.

mod tesseract;

use std::{
    cell::RefCell,
    collections::{HashMap, HashSet},
    rc::Rc,
    sync::Arc,
    time::Duration,
};

use aquarium_elements::Gap;
use aquarium_engine::ports::{Ocr, StripFilter, Words};
use aquarium_protocols::{Error, Result};
use aquarium_sight::{Cutting, Picture, Piece, Word};
use async_trait::async_trait;
use futures_util::{StreamExt, TryStreamExt, stream};
use tesseract::Tesseract;
use tokio::{
    sync::Semaphore,
    task::{spawn_blocking, spawn_local},
    time::{Instant, sleep, timeout_at},
};

use crate::base::secrets;

const MOST_PROCESSES: usize = 4;
/// Fewer strips than this are read before another process has started.
const STRIPS_FOR_A_PROCESS: usize = 8;
const MOST_REMEMBERED: usize = 5000;
/// With no look for this long, the processes end and what they read is forgotten.
const IDLE: Duration = Duration::from_secs(60);
/// The first letters of each script that English's pack cannot read, and a language that is written in it.
const SCRIPTS: [(char, &str); 9] = [
    ('\u{370}', "ell"),
    ('\u{400}', "rus"),
    ('\u{590}', "heb"),
    ('\u{600}', "ara"),
    ('\u{900}', "hin"),
    ('\u{e00}', "tha"),
    ('\u{3040}', "jpn"),
    ('\u{3400}', "chi_sim"),
    ('\u{ac00}', "kor"),
];

#[derive(Default)]
struct Loaded {
    languages: Vec<String>,
    idle: Vec<Tesseract>,
    known: HashMap<u64, Rc<[Word]>>,
    looks: u64,
}

pub struct Sight {
    scale: f64,
    chosen_languages: Vec<String>,
    loaded: Rc<RefCell<Loaded>>,
    processes: Semaphore,
    /// A search for strips cannot be given up, so they must not pile up.
    searching: Arc<Semaphore>,
}

impl Sight {
    pub fn new(scale: f64, chosen_languages: &[String]) -> Self {
        Self {
            scale,
            chosen_languages: chosen_languages.into(),
            loaded: Rc::default(),
            processes: Semaphore::new(MOST_PROCESSES),
            searching: Arc::new(Semaphore::new(1)),
        }
    }

    /// Those that it reads. Fails if tesseract or one of them is missing.
    async fn languages(&self) -> Result<Vec<String>> {
        if self.loaded.borrow().languages.is_empty() {
            let languages = tesseract::languages(&self.chosen_languages).await?;
            self.loaded.borrow_mut().languages = languages;
            self.unload_when_idle();
        }
        Ok(self.loaded.borrow().languages.clone())
    }

    fn unload_when_idle(&self) {
        let loaded = self.loaded.clone();
        spawn_local(async move {
            let mut looks = None;
            while looks.replace(loaded.borrow().looks) != looks {
                sleep(IDLE).await;
            }
            loaded.take();
        });
    }

    fn unknown_among(&self, pieces: &[Piece]) -> Vec<Cutting> {
        let mut loaded = self.loaded.borrow_mut();
        loaded.looks += 1;
        if loaded.known.len() > MOST_REMEMBERED {
            let shown: HashSet<u64> = pieces.iter().map(|piece| piece.key).collect();
            loaded.known.retain(|key, _| shown.contains(key));
        }
        aquarium_sight::worth_reading(pieces, |key| loaded.known.contains_key(&key))
    }

    async fn recognise(&self, cuttings: Vec<Cutting>) -> Result<()> {
        if cuttings.is_empty() {
            return Ok(());
        }
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let (languages, ready) = (self.languages().await?, self.loaded.borrow().idle.len());
        let at_once = cuttings.len().div_ceil(STRIPS_FOR_A_PROCESS).max(ready).min(cores);
        let read = async |cutting: Cutting| {
            let _turn = self.processes.acquire().await.map_err(Error::internal)?;
            let idle = self.loaded.borrow_mut().idle.pop();
            let mut process = idle.map_or_else(|| Tesseract::start(&languages), Ok)?;
            let key = cutting.key();
            let words = process.read(&spawn_blocking(move || cutting.print()).await.map_err(Error::internal)?).await?;
            let mut loaded = self.loaded.borrow_mut();
            loaded.idle.push(process);
            loaded.known.insert(key, words.into());
            Ok(())
        };
        stream::iter(cuttings).map(Ok).try_for_each_concurrent(at_once, read).await
    }

    /// Starts tesseract, and has it read.
    pub async fn check(chosen_languages: &[String]) -> Result<()> {
        let mut process = Tesseract::start(&tesseract::languages(chosen_languages).await?)?;
        process.read(&[b"P5 40 40 255\n".as_slice(), &[255; 1600]].concat()).await.map(drop)
    }
}

#[async_trait(?Send)]
impl Ocr for Sight {
    async fn check_can_read(&self, words: &str) -> Result<()> {
        let language_of = |c: char| SCRIPTS.iter().rfind(|(first, _)| c >= *first).map(|(_, language)| *language);
        let is_foreign = |c: &char| c.is_alphabetic() && !('\u{1d00}'..'\u{3040}').contains(c);
        let has_only_english = self.languages().await? == ["eng"];
        let lacking = words.chars().filter(is_foreign).find_map(language_of).filter(|_| has_only_english);
        lacking.map_or(Ok(()), |language| Err(tesseract::missing_language(language)))
    }

    async fn read(&self, picture: Arc<Picture>, is_wanted: StripFilter, deadline: Instant) -> Result<Words> {
        let (scale, began) = (self.scale, Instant::now());
        let search = async {
            let turn = self.searching.clone().acquire_owned().await.map_err(Error::internal)?;
            let cut = move || {
                let (_turn, (pieces, is_all)) = (turn, aquarium_sight::cut(&picture, scale));
                (pieces.into_iter().filter(|piece| is_wanted(&picture, piece.bounds)).collect(), is_all)
            };
            spawn_blocking(cut).await.map_err(Error::internal)
        };
        let Ok(found) = timeout_at(deadline, search).await else {
            return Ok(Words { phrases: Vec::new(), gap: Some(Gap::OutOfTime) });
        };
        let (pieces, is_all): (Vec<Piece>, bool) = found?;
        let new = self.unknown_among(&pieces);
        let count = new.len();
        let is_read = timeout_at(deadline, self.recognise(new)).await.ok().transpose()?.is_some();
        tracing::debug!("read {count} of {} strips of text in {:?}", pieces.len(), began.elapsed());

        let known = &self.loaded.borrow().known;
        let read: Vec<_> = pieces.iter().map(|piece| (piece, known.get(&piece.key).map_or(&[][..], |it| it))).collect();
        let mut phrases = aquarium_sight::phrases(&read);
        for secret in secrets::all() {
            secrets::parts_of(&secret).for_each(|part| aquarium_sight::secrets::hide_in(&mut phrases, part));
        }
        Ok(Words { phrases, gap: (!is_read).then_some(Gap::OutOfTime).or((!is_all).then_some(Gap::TooLarge)) })
    }
}
