//! What a release offered still works, and what it stored still opens. `tests/released` has the record of both.

use std::{collections::BTreeSet, fs, path::Path};

use serde_json::{Value, json};

use crate::support::{
    Agent, PROGRAM, World,
    form::{Form, Kit},
    in_repo,
};

const EVERY_TOOLSET: &str = "computer,browser,cred,files,desktop,wm,system";

type Facts = BTreeSet<String>;

/// Today's facts are written out too. At a release they take the place of the pinned ones.
fn assert_keeps(file: &str, facts: &Facts) {
    let today = Path::new(env!("CARGO_TARGET_TMPDIR")).join(file);
    fs::write(today, facts.iter().map(|fact| format!("{fact}\n")).collect::<String>()).unwrap();
    let pinned = fs::read_to_string(in_repo("tests/released").join(file)).unwrap();
    let lost: Vec<&str> = pinned.lines().filter(|fact| !facts.contains(*fact)).collect();
    assert!(!pinned.is_empty() && lost.is_empty(), "no longer true: {lost:#?}");
}

fn add_arguments(path: &str, schema: &Value, facts: &mut Facts) {
    facts.insert(format!("{path}: {}", schema["type"].as_str().unwrap_or("any")));
    facts.extend(schema["enum"].as_array().into_iter().flatten().map(|choice| format!("{path} = {choice}")));
    if let Some(properties) = schema["properties"].as_object() {
        facts.insert(format!("{path} requires {}", schema.get("required").unwrap_or(&json!([]))));
        for (name, property) in properties {
            add_arguments(&format!("{path}.{name}"), property, facts);
        }
    }
    if let Some(items) = schema.get("items") {
        add_arguments(&format!("{path}[]"), items, facts);
    }
}

#[test]
fn every_tool_and_argument_is_still_there() {
    let world = World::new();
    let listed = Agent::connect(&world, &["--tools", EVERY_TOOLSET]).request("tools/list", json!({}));
    let mut facts = Facts::new();
    for tool in listed["tools"].as_array().unwrap() {
        add_arguments(tool["name"].as_str().unwrap(), &tool["inputSchema"], &mut facts);
    }
    assert_keeps("tools.txt", &facts);
}

/// The shell's completions list every command, with its flags and their choices.
#[test]
fn every_command_and_flag_is_still_there() {
    let printed = World::new().command(PROGRAM).args(["completions", "bash"]).output().unwrap().stdout;
    let (mut facts, mut command) = (Facts::new(), String::new());
    for line in String::from_utf8(printed).unwrap().lines().map(str::trim) {
        if let Some(name) = line.strip_suffix(')').filter(|name| name.starts_with("aquarium") && !name.contains(',')) {
            command = name.replace("__subcmd__", " ").replace("__", "-");
        } else if let Some(words) = line.strip_prefix("opts=").filter(|_| !command.contains(" help")) {
            facts.extend(words.trim_matches('"').split_whitespace().map(|word| format!("{command} {word}")));
        }
    }
    assert_keeps("flags.txt", &facts);
}

fn add_keys(path: &str, value: &Value, facts: &mut Facts) {
    let kind = match value {
        Value::Null => "",
        Value::Bool(_) => ": boolean",
        Value::Number(_) => ": number",
        Value::String(_) => ": string",
        Value::Array(_) => ": array",
        Value::Object(_) => ": object",
    };
    facts.extend([path.to_owned(), format!("{path}{kind}")]);
    for item in value.as_array().into_iter().flatten() {
        add_keys(&format!("{path}[]"), item, facts);
    }
    // The session's variables, and which elements an action changes, vary from run to run.
    let varies = [".env", ".changes.elements", ".children[]"].iter().any(|end| path.ends_with(end));
    for (key, inner) in value.as_object().into_iter().flatten() {
        match varies || key == "redrawn" {
            true if path.ends_with(".env") || path.ends_with("[]") => {}
            true => drop(facts.insert(format!("{path}.{key}"))),
            false => add_keys(&format!("{path}.{key}"), inner, facts),
        }
    }
}

#[test]
fn every_answer_still_has_its_keys() {
    let world = World::new();
    let mut agent = Agent::connect(&world, &["--tools", "files", "--ceiling", "L4"]);
    let mut facts = Facts::new();
    add_keys("session_start", &agent.call("session_start", json!({"headless": true})), &mut facts);
    Form::open(&world, &mut agent, Kit::Gtk3, &[]);
    for (tool, arguments) in [
        ("session_status", json!({})),
        ("list_apps", json!({})),
        ("list_windows", json!({})),
        ("screenshot", json!({})),
        ("snapshot", json!({})),
        ("find", json!({"name": "Greet"})),
        ("set_value", json!({"target": "Name", "value": "Ada"})),
        ("snapshot", json!({"diff": true})),
        ("snapshot", json!({"max_nodes": 3})),
        ("read", json!({"target": "Name"})),
        ("wait", json!({"target": "Greet"})),
        ("wait", json!({"window": "Form"})),
        ("type", json!({"target": "Name", "text": "x"})),
        ("key", json!({"keys": "End", "observe": "screenshot"})),
        ("hold", json!({"key": "shift", "state": "down"})),
        ("hold", json!({"key": "shift", "state": "up"})),
        ("click", json!({"target": "Greet"})),
        ("click", json!({"target": "Greeet", "timeout_ms": 100})),
        ("hover", json!({"target": "Subscribe"})),
        ("scroll", json!({"target": "Row 2"})),
        ("drag", json!({"target": "Name", "to_target": "Notes"})),
        ("perform", json!({"target": "Subscribe", "action": "toggle"})),
        ("menu", json!({})),
        ("menu", json!({"path": "File > New"})),
        ("clipboard", json!({"text": "x"})),
        ("clipboard", json!({})),
        ("notifications", json!({})),
        ("batch", json!({"steps": [{"tool": "agent_key", "args": {"keys": "End"}}]})),
        ("ask_user", json!({"message": "Anyone?"})),
        ("window", json!({"window": "Form", "action": "maximize"})),
        ("open_app", json!({"command": ["foot"]})),
        ("close_app", json!({"app": "foot"})),
        ("files_write", json!({"path": "a.txt", "content": "x"})),
        ("files_read", json!({"path": "a.txt"})),
        ("files_mkdir", json!({"path": "b"})),
        ("files_move", json!({"source": "a.txt", "dest": "b/a.txt"})),
        ("files_list", json!({"path": "b"})),
        ("files_find", json!({"pattern": "**/*.txt"})),
        ("files_delete", json!({"path": "b/a.txt"})),
        ("session_stop", json!({})),
    ] {
        add_keys(tool, &agent.call(tool, arguments), &mut facts);
    }
    assert_keeps("answers.txt", &facts);
}

#[test]
fn what_a_release_stored_opens_whole() {
    let world = World::new();
    let stored = in_repo("tests/released/stored");
    for (from, to) in
        [("config", ".config/aquarium"), ("data", ".local/share/aquarium"), ("state", ".local/state/aquarium")]
    {
        let to = world.path(&format!("home/{to}"));
        fs::create_dir_all(&to).unwrap();
        assert!(world.command("cp").arg("-rT").arg(stored.join(from)).arg(to).status().unwrap().success());
    }

    let lines =
        |file: &str| fs::read_to_string(stored.join(file)).unwrap().lines().map(String::from).collect::<Vec<_>>();
    let logged: Vec<Value> =
        lines("state/audit.jsonl").iter().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(world.audit(), logged);

    for flag in ["--from", "--profile"] {
        assert_eq!(world.ok(&["start", flag, "kept"])["ceiling"], "L2");
        world.ok(&["open", "--", "foot", "sh", "-c", r#"printf '\033]2;%s\007' "$(cat ~/note.txt)"; cat"#]);
        world.ok(&["wait", "--window", "kept from before"]);
        world.ok(&["stop"]);
    }

    let trace = stored.join("trace").display().to_string();
    let steps = lines("trace/trace.jsonl").iter().filter(|line| line.contains(r#""type":"end""#)).count();
    assert_eq!(world.ok(&["trace", "report", &trace, "-o", "report.html"])["steps"], steps);
    world.ok(&["trace", "gif", &trace, "-o", "film.gif"]);
    world.ok(&["trace", "export", &trace, "-o", "script.aq"]);
    assert_eq!(world.read("home/script.aq").lines().collect::<Vec<_>>(), lines("script.aq"));

    let replayed = world.command(PROGRAM).arg("replay").arg(stored.join("script.aq")).output().unwrap();
    assert!(replayed.status.success(), "{replayed:?}");
}
