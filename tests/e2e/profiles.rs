//! Starting from a saved profile, and the commands for profiles.

use std::{
    collections::BTreeMap,
    fs,
    io::Write,
    os::unix::{
        fs::{MetadataExt, symlink},
        net::UnixListener,
    },
    path::{Path, PathBuf},
    process::Stdio,
};

use serde_json::{Value, json};

use crate::support::{
    Agent, PROGRAM, TEST_TIMEOUT, World,
    form::{QUIET_CHROMIUM, QUIET_FIREFOX},
    in_repo, lines_of, site,
};

const PROFILES: &str = "home/.local/share/aquarium/profiles";
const SAVED: &str = "home/.local/share/aquarium/profiles/saved/home";

/// All that is in a folder, with when each was last changed in any way.
fn contents(dir: impl AsRef<Path>) -> BTreeMap<PathBuf, (i64, i64, Vec<u8>)> {
    let mut all = BTreeMap::new();
    for entry in fs::read_dir(dir).unwrap().flatten() {
        let (path, facts) = (entry.path(), entry.metadata().unwrap());
        all.extend(if facts.is_dir() { contents(&path) } else { BTreeMap::new() });
        let bytes = if facts.is_file() { fs::read(&path).unwrap() } else { Vec::new() };
        all.insert(path, (facts.ctime(), facts.ctime_nsec(), bytes));
    }
    all
}

fn names_in(world: &World, dir: &str) -> Vec<String> {
    let entries = fs::read_dir(world.path(dir)).unwrap().flatten();
    let mut names: Vec<String> = entries.map(|it| it.file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// With a profile `saved`, that holds a note.
fn with_profile() -> World {
    let world = World::new();
    world.ok(&["start", "--headless", "--profile", "saved"]);
    world.ok(&["stop"]);
    world.write(&format!("{SAVED}/note"), "first\n");
    world
}

#[track_caller]
fn run_from(world: &World, profile: &str, script: &str) -> String {
    let ended = world.command(PROGRAM).args(["run", "--from", profile, "sh", "-ec", script]).output().unwrap();
    assert!(ended.status.success(), "{ended:?}");
    String::from_utf8(ended.stdout).unwrap()
}

fn stays_signed_in(world: World, browser: &[&str], flags: &[&str]) {
    let origin = site::serve(|request| {
        let page = site::page("<h1></h1><script>document.querySelector('h1').append('Hi ' + document.cookie)</script>");
        match request.path.strip_prefix("/as/") {
            Some(name) => page.replacen("\r\n", &format!("\r\nSet-Cookie: user={name}; Path=/; Max-Age=9999\r\n"), 1),
            None => page,
        }
    });
    let visit = |agent: &mut Agent, path: &str, user: &str| {
        let url = format!("{origin}{path}");
        agent.ok("open_app", json!({"command": ([browser, &[&url]].concat()), "timeout_ms": 50_000}));
        agent.ok("wait", json!({"text": format!("Hi user={user}"), "timeout_ms": 50_000}));
    };
    let start = |flags: &[&str], arguments: Value| {
        let mut agent = Agent::connect(&world, &[&["--headless", "--ceiling", "L4"], flags].concat());
        agent.ok("session_start", arguments);
        agent
    };
    // It ends with no word, as a test does.
    let url = format!("{origin}/as/ada");
    let command = [browser, &[&url]].concat();
    let signing_in = [
        ("open", json!({"command": command, "timeout_ms": 50_000})),
        ("wait", json!({"text": "Hi user=ada", "timeout_ms": 50_000})),
    ];
    let answers = as_fixture(&world, "profile", "saved", &signing_in);
    assert_eq!(answers[2]["ok"], true, "{answers:?}");
    let before = contents(world.path(PROFILES));

    let (mut other, mut same) = (start(&[], json!({"from": "saved"})), start(flags, json!({"from": "saved"})));
    visit(&mut other, "/as/bob", "bob");
    visit(&mut same, "/", "ada");
    for mut agent in [other, same] {
        agent.ok("session_stop", json!({}));
    }
    assert!(contents(world.path(PROFILES)) == before);
}

#[test]
fn chromium_is_signed_in_in_each_copy() {
    stays_signed_in(World::new(), QUIET_CHROMIUM, &["--sandbox"]);
}

#[test]
fn firefox_is_signed_in_in_each_copy() {
    let world = World::new();
    world.write(&format!("{SAVED}/.mozilla/firefox/profiles.ini"), "[Profile0]\nName=me\nIsRelative=1\nPath=me\n");
    world.write(&format!("{SAVED}/.mozilla/firefox/me/user.js"), QUIET_FIREFOX);
    stays_signed_in(world, &["firefox-esr", "--offline", "-P", "me"], &[]);
}

/// Makes calls as a test's fixture does, and returns their envelopes once the session has ended.
fn as_fixture(world: &World, option: &str, name: &str, calls: &[(&str, Value)]) -> Vec<Value> {
    let mut client = world.command(PROGRAM);
    client.args(["--output", "json", "client"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut client = client.spawn().unwrap();
    let (mut input, answers) = (client.stdin.take().unwrap(), lines_of(client.stdout.take().unwrap()));
    let calls = calls.iter().map(|(tool, args)| json!({"call": "tool", "name": tool, "arguments": args}));
    let answer = |method: Value| {
        writeln!(input, "{}", json!({"method": method})).unwrap();
        answers.recv_timeout(TEST_TIMEOUT).unwrap().parse().unwrap()
    };
    let answers = [json!({"call": "start", option: name})].into_iter().chain(calls).map(answer).collect();
    drop(input);
    assert!(client.wait().unwrap().success());
    answers
}

#[test]
fn one_test_saves_a_profile_and_others_start_from_it() {
    let world = World::new();
    let adding = |line: &str| {
        let script = format!("echo {line} >> ~/note; cat ~/note; exit 3");
        [("open", json!({"command": ["sh", "-c", script]}))]
    };
    for (option, line, note) in
        [("profile", "saved", "saved\n"), ("from", "one", "saved\none\n"), ("from", "two", "saved\ntwo\n")]
    {
        let answers = as_fixture(&world, option, "saved", &adding(line));
        assert_eq!(answers[1]["error"]["details"]["output"], note, "{answers:?}");
    }
    let refused = as_fixture(&world, "from", "absent", &[]);
    assert_eq!(refused[0]["error"]["message"], "there is no profile absent");
    assert_eq!(names_in(&world, PROFILES), ["saved"]);
    assert_eq!(names_in(&world, "tmp"), [""; 0]);
}

#[test]
fn twenty_start_from_one_profile_at_once_and_leave_nothing() {
    let world = with_profile();
    let before = contents(world.path(PROFILES));
    let mut agents: Vec<Agent> = (0..20).map(|_| Agent::connect(&world, &["--headless"])).collect();
    for agent in &mut agents {
        agent.begin("session_start", json!({"from": "saved"}));
    }
    for agent in &mut agents {
        let started = agent.envelope();
        assert_eq!(started["data"]["from"], "saved", "{started}");
        let note = Path::new(started["data"]["home"].as_str().unwrap()).join("note");
        assert_eq!(fs::read_to_string(&note).unwrap(), "first\n");
        fs::write(note, "changed").unwrap();
    }
    drop(agents);
    assert!(contents(world.path(PROFILES)) == before);
    assert_eq!(names_in(&world, "tmp"), [""; 0]);
}

#[test]
fn nothing_in_a_copy_leads_back_and_its_keyring_is_its_own() {
    let world = with_profile();
    let keyring = format!("/usr/bin/python3 {}", in_repo("tests/apps/keyring_user.py").display());
    let home = world.path(SAVED);
    world.ok(&["start", "--headless", "--profile", "saved"]);
    world.fails(&["open", "--", "sh", "-c", &format!("{keyring} hunter2; exit 3")], "ACTION_FAILED");
    world.ok(&["stop"]);
    let outside = world.write("home/outside", "outside\n");
    for (name, target) in [
        ("whole", &*format!("{home}/note")),
        ("roundabout", "../../saved/home/note"),
        ("near", "note"),
        ("out", &outside),
        ("up", "../../../../../../outside"),
        ("SingletonLock", "another-machine-77"),
    ] {
        symlink(target, format!("{home}/{name}")).unwrap();
    }
    world.write(&format!("{SAVED}/last-opened"), &format!("{home}/note"));
    world.script(&format!("{SAVED}/bin/greet"), "echo hello");
    drop(UnixListener::bind(format!("{home}/socket")).unwrap());
    world.ok(&["profile", "copy", "saved", "second"]);
    let before = contents(world.path(PROFILES));

    let script = format!(
        r#"cd; for it in whole roundabout near "$(cat last-opened)"; do echo more >> "$it"; done; cat note out up
        bin/greet; test ! -L SingletonLock; test ! -e socket; {keyring}; {keyring} another"#
    );
    for profile in ["saved", "second"] {
        assert_eq!(
            run_from(&world, profile, &script),
            "first\nmore\nmore\nmore\nmore\noutside\noutside\nhello\nhunter2\n"
        );
    }
    let steps = "open -- foot sh -c 'cat ~/note -'\nwait --text first\n";
    world.ok(&["replay", "--from", "saved", "--trace", "traces", "--keep-trace", &world.write("flag.aq", steps)]);
    // An exported script names the profile itself.
    world.ok(&["trace", "export", "traces", "-o", "exported.aq"]);
    world.ok(&["replay", "exported.aq"]);
    world.ok(&["trace", "export", "traces", "--format", "pytest", "-o", "test_exported.py"]);
    assert!(world.read("home/test_exported.py").contains(r#"flags=["--from", "saved"]"#));
    assert!(contents(world.path(PROFILES)) == before);
}

#[test]
fn a_copy_replaces_no_profile_and_lasts_only_under_a_new_name() {
    let world = with_profile();
    let own = format!("{PROFILES}/default/home/note");
    world.write(&own, "mine");
    let started = world.ok(&["start", "--headless", "--from", "saved"]);
    assert_eq!(world.ok(&["start", "--from", "saved"])["pid"], started["pid"]);
    world.fails(&["start", "--from", "other"], "INVALID_ARGS");
    world.fails(&["start", "--profile", "default"], "INVALID_ARGS");
    world.ok(&["stop"]);
    assert!(!Path::new(started["home"].as_str().unwrap()).exists());
    for name in ["default", "saved"] {
        world.fails(&["start", "--headless", "--from", "saved", "--profile", name], "INVALID_ARGS");
        world.fails(&["profile", "copy", "saved", name], "INVALID_ARGS");
    }
    assert_eq!(world.read(&own), "mine");

    world.ok(&["start", "--headless", "--from", "saved", "--profile", "new"]);
    let listed = world.ok(&["profile", "list"])["profiles"].clone();
    let listed: Vec<Value> = listed.as_array().unwrap().iter().map(|it| json!([it["name"], it["in_use"]])).collect();
    assert_eq!(json!(listed), json!([["default", false], ["new", true], ["saved", false]]));
    world.ok(&["stop"]);
    assert_eq!(world.read(&format!("{PROFILES}/new/home/note")), "first\n");
}

#[test]
fn a_profile_that_is_in_use_missing_or_later_is_refused_by_name() {
    let world = with_profile();
    world.ok(&["profile", "copy", "saved", "later"]);
    world.write(&format!("{PROFILES}/later/profile.json"), r#"{"version": 2}"#);
    world.ok(&["start", "user", "--headless", "--profile", "saved"]);
    for (name, code, step) in [
        ("saved", "ACTION_FAILED", "Stop the session"),
        ("absent", "INVALID_ARGS", "later, saved"),
        ("later", "ACTION_NOT_SUPPORTED", "Upgrade"),
        ("..", "INVALID_ARGS", "letters"),
    ] {
        for command in [
            &["start", "copier", "--headless", "--from", name][..],
            &["run", "--from", name, "true"],
            &["profile", "copy", name, "new"],
            &["profile", "remove", name],
        ] {
            let error = world.fails(command, code);
            assert!(
                error["message"].to_string().contains(name) && error["suggestion"].to_string().contains(step),
                "{error}"
            );
        }
    }
    world.fails(&["profile", "copy", "later", "../out"], "ACTION_NOT_SUPPORTED");
    world.ok(&["stop", "user"]);
    world.fails(&["profile", "copy", "saved", "../out"], "INVALID_ARGS");
    assert_eq!(names_in(&world, PROFILES), ["later", "saved"]);
    assert_eq!(names_in(&world, "tmp"), [""; 0]);
}

#[test]
fn a_copy_that_fails_or_is_killed_halfway_leaves_no_profile() {
    let world = with_profile();
    world.write(&format!("{SAVED}/large"), &"x".repeat(1 << 20));
    // A limit on the size of files stands in for a full disk. Unless that signal is ignored, it kills.
    let copy = |trap: &str| {
        let script = format!("{trap} ulimit -c 0; ulimit -f 100; exec {PROGRAM} profile copy saved new");
        world.command("sh").args(["-c", &script]).output().unwrap()
    };
    assert_eq!(copy("").status.code(), None);
    assert_eq!(world.ok(&["profile", "list"])["profiles"].as_array().unwrap().len(), 1);
    let failed = copy("trap '' XFSZ;");
    assert!(String::from_utf8_lossy(&failed.stderr).contains("/large"), "{failed:?}");
    assert_eq!(names_in(&world, PROFILES), ["saved"]);
}

#[test]
fn a_session_whose_starter_has_gone_does_not_stay() {
    let world = with_profile();
    // While this is held, the session cannot come up.
    let lock = fs::File::open(world.path("run/aquarium/.default.lock")).unwrap();
    lock.lock().unwrap();
    let mut agent = Agent::connect(&world, &["--headless"]);
    agent.begin("session_start", json!({"from": "saved"}));
    let (server, began) = (agent.server.id().into(), std::time::Instant::now());
    let keeper = loop {
        assert!(began.elapsed() < crate::support::TEST_TIMEOUT);
        match crate::support::processes_under(server).first() {
            Some((pid, _)) => break *pid,
            None => std::thread::yield_now(),
        }
    };
    agent.server.kill().and_then(|()| agent.server.wait()).unwrap();
    lock.unlock().unwrap();
    assert!(crate::support::has_ended(keeper));
    assert_eq!(names_in(&world, "tmp"), [""; 0]);
}

#[test]
fn the_persons_files_in_a_trash_are_neither_wiped_nor_multiplied() {
    let world = with_profile();
    let trash = |file: &str| format!("gio trash {file}");
    let (thesis, letter) = (world.write("files/thesis", "words"), world.write("files/letter", "more words"));
    world.ok(&["start", "--headless", "--profile", "saved"]);
    world.fails(&["open", "--", "sh", "-c", &(trash(&format!("{thesis} ~/note")) + "; exit 3")], "ACTION_FAILED");
    world.ok(&["stop"]);
    assert_eq!(names_in(&world, &format!("{SAVED}/.local/share/Trash/files")), ["note", "thesis"]);
    run_from(&world, "saved", &trash(&letter));
    let own = "home/.local/share/Trash";
    assert_eq!(names_in(&world, &format!("{own}/files")), ["letter"]);

    // With no trash to move it to, the profile stays.
    fs::rename(world.path(own), world.path("aside")).unwrap();
    let blocks = [own, "home/.local/state/aquarium/Trash"].map(|path| world.write(path, ""));
    assert!(world.fails(&["profile", "remove", "saved"], "ACTION_FAILED")["message"].to_string().contains("thesis"));
    blocks.iter().for_each(|path| fs::remove_file(path).unwrap());
    world.ok(&["profile", "remove", "saved"]);
    assert_eq!(names_in(&world, &format!("{own}/files")), ["thesis"]);
    assert_eq!(world.read(&format!("{own}/files/thesis")), "words");
    assert_eq!(names_in(&world, PROFILES), [""; 0]);
}
