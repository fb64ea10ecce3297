//! A simulated desktop behind the ports, on a paused clock.
//!
//! A seed picks an app, some calls, and what happens during each: how far the tree lags behind the pixels, when objects
//! are remade or move, when something covers the target, and when the app stalls or dies. [`checks`] then compares each
//! answer with what the app really got. This finds races. Only real apps show a toolkit's quirks.
#![allow(clippy::disallowed_methods)]

mod app;
mod calls;
mod checks;
mod ports;
mod races;
mod schedule;
mod source;
mod time;
mod ui;

use std::{panic::catch_unwind, rc::Rc, thread};

use self::{
    app::App,
    calls::Report,
    schedule::{Call, Schedule, Traits},
};
use crate::{
    Engine,
    gate::CommitWords,
    ports::{ChangeSignal, Ports},
};

const SEEDS: u64 = 10_000;
/// Runs only this seed, and prints what happens.
const SEED_VARIABLE: &str = "AQUARIUM_SEED";

thread_local! {
    static COMMIT_WORDS: Rc<CommitWords> = Rc::new(CommitWords::new(&[]));
}

/// Makes a schedule's calls, and returns how each went.
fn run(schedule: &Schedule) -> Vec<Report> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
    runtime.block_on(async {
        let changes = ChangeSignal::default();
        let app = Rc::new(App::new(schedule.traits, changes.clone()));
        let (source, processes) = (Rc::new(source::AppSource(app.clone())), Rc::new(ports::AppProcess(app.clone())));
        let ports = Ports { source, ocr: app.clone(), processes, changes };
        let engine = Engine::new(ports, COMMIT_WORDS.with(Rc::clone), "sim".into());
        let calling = async {
            let mut reports = Vec::new();
            for call in &schedule.calls {
                reports.push(Box::pin(calls::make(&engine, &app, call)).await);
                if app.state().has_crashed {
                    break;
                }
            }
            reports
        };
        tokio::select! {
            biased;
            never = app.run() => never,
            reports = calling => reports,
        }
    })
}

/// The first check that a schedule fails, with all that led to it.
fn fault_in(schedule: &Schedule) -> Option<String> {
    let reports = run(schedule);
    let (index, fault) = (schedule.calls.iter().zip(&reports).enumerate())
        .find_map(|(index, (call, report))| Some((index, checks::all(&schedule.traits, call, report).err()?)))?;
    Some(format!(
        "{fault}\n  {:?}\n  call {index}: {:?}\n  {:?}",
        schedule.traits, schedule.calls[index], reports[index]
    ))
}

/// Makes one call, which has to pass the invariants.
#[track_caller]
fn checked(traits: Traits, call: Call) -> Report {
    let report = run(&Schedule { traits, calls: vec![call.clone()] }).remove(0);
    assert_eq!(checks::invariants(&traits, &call, &report), Ok(()), "{call:?}\n{report:?}");
    report
}

#[test]
fn every_seed_passes_every_check() {
    let only = std::env::var(SEED_VARIABLE).ok().map(|seed| seed.parse::<u64>().expect("a seed is a number"));
    let seeds = only.map_or(0..SEEDS, |seed| seed..seed + 1);
    app::IS_LOGGING.store(only.is_some(), std::sync::atomic::Ordering::Relaxed);
    let fault_of = |seed: u64| {
        let fault = catch_unwind(|| fault_in(&Schedule::from_seed(seed))).unwrap_or(Some("it panicked".into()))?;
        Some((seed, fault))
    };
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let mut faults: Vec<(u64, String)> = thread::scope(|scope| {
        let share = |core: usize| seeds.clone().skip(core).step_by(cores);
        let workers: Vec<_> =
            (0..cores).map(share).map(|share| scope.spawn(|| share.filter_map(fault_of).collect::<Vec<_>>())).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    faults.sort();
    let first: String = faults.iter().take(5).map(|(seed, fault)| format!("\nseed {seed}: {fault}")).collect();
    let how = format!("{SEED_VARIABLE}=N cargo test --workspace --lib every_seed -- --nocapture");
    assert!(faults.is_empty(), "{} seeds fail. To replay one: {how}{first}", faults.len());
}

#[test]
fn a_seed_always_runs_the_same_way() {
    for seed in 0..50 {
        let run = || format!("{:?}", run(&Schedule::from_seed(seed)));
        assert_eq!(run(), run(), "seed {seed}");
    }
}
