//! What is too slow for every run. `./dev release-check` runs these.

use std::{fs, time::Instant};

use serde_json::json;

use crate::{
    random::Dice,
    support::{
        Agent, World,
        form::{Form, Kit},
        has_ended, processes_under,
    },
};

/// Resident kilobytes, and open descriptors.
fn footprint(pid: u64) -> (u64, usize) {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    let resident =
        status.lines().find_map(|line| line.strip_prefix("RssAnon:")?.split_whitespace().next()?.parse().ok());
    (resident.unwrap(), fs::read_dir(format!("/proc/{pid}/fd")).unwrap().count())
}

#[track_caller]
fn assert_flat(what: &str, before: (u64, usize), after: (u64, usize)) {
    println!("{what}: {before:?} then {after:?} (KB, descriptors)");
    assert!(after.0 <= before.0 * 5 / 4 + 4096 && after.1 <= before.1 + 3, "{what} has grown");
}

#[test]
#[ignore = "slow"]
fn ten_thousand_actions_lose_none_and_leak_nothing() {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    let mut form = Form::open(&world, &mut agent, Kit::Gtk3, &[]);
    let (daemon, server) = (agent.status()["pid"].as_u64().unwrap(), agent.server.id().into());
    let (mut dice, mut warm) = (Dice(3), None);
    for step in 0..10_000 {
        world.write("form-0.log", "");
        let (event, value) = match dice.below(20) {
            0 => {
                agent.ok("menu", json!({"path": "File > New"}));
                ("menu", "New".to_owned())
            }
            1 => {
                agent.screenshot(json!({}));
                agent.set("Name", &step.to_string());
                ("name", step.to_string())
            }
            _ => {
                let row = format!("Row {}", dice.below(12) + 1);
                agent.click(&row);
                assert_eq!(form.all("click").len(), 1);
                ("click", row)
            }
        };
        form.got(event, value);
        if step % 1000 == 0 {
            println!("after {step} actions the daemon has {:?}", footprint(daemon));
        }
        if step == 1000 {
            warm = Some((footprint(daemon), footprint(server)));
        }
    }
    assert_flat("the daemon", warm.unwrap().0, footprint(daemon));
    assert_flat("the MCP server", warm.unwrap().1, footprint(server));
}

#[test]
#[ignore = "slow"]
fn two_hundred_sessions_leave_no_process_or_file() {
    let world = World::new();
    let mut agent = Agent::connect(&world, &["--headless"]);
    let files = || fs::read_dir(world.path("run/aquarium")).unwrap().count();
    let mut warm = None;
    for cycle in 0..200 {
        agent.open(&[if cycle % 10 == 0 { "xterm" } else { "foot" }]);
        let status = agent.status();
        let processes = processes_under(status["pid"].as_u64().unwrap());
        agent.ok("session_stop", json!({}));
        assert!(processes.iter().all(|(pid, _)| has_ended(*pid)));
        assert!(!fs::exists(format!("/tmp/.X11-unix/X{}", &status["env"]["DISPLAY"].as_str().unwrap()[1..])).unwrap());
        warm.get_or_insert((footprint(agent.server.id().into()), files()));
    }
    assert_flat("the MCP server", warm.unwrap().0, footprint(agent.server.id().into()));
    assert_eq!(files(), warm.unwrap().1);
}

#[test]
#[ignore = "slow"]
fn ten_times_the_work_costs_no_more_than_ten_times_as_much() {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    let daemon = agent.status()["pid"].as_u64().unwrap();
    agent.open(&["xterm", "-e", "sh", "-c", "stty raw -echo; cat > /dev/null"]);
    type Work = fn(&mut Agent, usize);
    let works: [(&str, usize, Work); 4] = [
        ("typed characters", 10_000, |agent, size| drop(agent.type_text(&"x".repeat(size)))),
        ("batch steps", 20, |agent, size| {
            drop(agent.ok("batch", json!({"steps": vec![json!({"tool": "key", "args": {"keys": "x"}}); size]})))
        }),
        ("clipboard bytes", 800_000, |agent, size| {
            agent.ok("clipboard", json!({"text": "x".repeat(size)}));
            agent.ok("clipboard", json!({}));
        }),
        ("windows", 5, |agent, size| (0..size).for_each(|_| drop(agent.open(&["foot", "cat"])))),
    ];
    for (what, usual, work) in works {
        let [(short, small), (long, large)] = [usual, 10 * usual].map(|size| {
            let began = Instant::now();
            work(&mut agent, size);
            (began.elapsed(), footprint(daemon).0)
        });
        println!("{what}: {usual} in {short:.1?} with {small} KB; ten times that in {long:.1?} with {large} KB");
        assert!(long < short * 15 && large < small * 10, "{what}");
    }
}
