//! The C library, the examples, the guides, and the set-up of MCP clients.

use std::{fs, path::Path, process::Stdio};

use serde_json::{Value, json};

use crate::support::{Helper, PROGRAM, World, has_ended, in_repo, picture::Picture};

fn library() -> String {
    Path::new(PROGRAM).with_file_name("deps/libaquarium.so").display().to_string()
}

#[test]
fn the_demo_saves_its_note() {
    // With no DISPLAY at all, it would find the developer's own.
    let world = World::new().with("DISPLAY", "none");
    let mut demo = world.with_aquarium_on_path("bash");
    let ended = demo.arg(in_repo("examples/demo.sh")).output().unwrap();
    assert!(ended.status.success(), "{ended:?}");
    let mut folders = fs::read_dir(world.path("tmp")).unwrap();
    let note = folders.find_map(|folder| fs::read_to_string(folder.unwrap().path().join("note.txt")).ok());
    assert_eq!(note.unwrap(), "Hello from the aquarium.\nGrüße, 你好, привет 🐠");
}

#[test]
fn the_python_example_drives_an_editor_through_the_library() {
    let world = World::new().with("AQUARIUM_PROGRAM", PROGRAM).with("PYTHONUTF8", "1");
    let ended = world.command("/usr/bin/python3").arg(in_repo("examples/greet.py")).arg(library()).output().unwrap();
    let printed = String::from_utf8(ended.stdout.clone()).unwrap();
    let [pid, text, path] = printed.lines().collect::<Vec<_>>()[..] else { panic!("{ended:?}") };
    assert_eq!((text, Picture::decode(&fs::read(path).unwrap()).width), ("Grüße from C", 1280));
    assert!(has_ended(pid[4..].parse().unwrap()));
}

#[test]
fn a_c_program_gets_an_envelope_for_every_mistake() {
    let world = World::new().with("AQUARIUM_PROGRAM", PROGRAM);
    std::os::unix::fs::symlink(library(), world.path("libaquarium.so.1")).unwrap();
    let mut cc = world.command("cc");
    cc.args(["-Wall", "-Wextra", "-Werror", "-o", "careless", "-I"])
        .args(["protocols/ffi", "tests/clients/careless.c"].map(in_repo));
    assert!(cc.arg(library()).status().unwrap().success());
    let ended = world.command(world.path("home/careless")).env("LD_LIBRARY_PATH", world.path("")).output().unwrap();
    let envelopes = serde_json::Deserializer::from_slice(&ended.stdout).into_iter::<Value>();
    let codes: Vec<Value> = envelopes.map(|envelope| envelope.unwrap()["error"]["code"].clone()).collect();
    let mut expected = vec![json!("MISSING_DEPENDENCY")];
    expected.extend(vec![json!("INVALID_ARGS"); 8]);
    expected.extend([json!(null), json!("SESSION_NOT_FOUND"), json!("SESSION_NOT_FOUND")]);
    assert_eq!((ended.status.code(), codes), (Some(0), expected), "{ended:?}");
}

#[test]
fn each_client_gets_a_setup_that_its_own_format_reads() {
    let world = World::new();
    let setup = |client| world.ok(&["connect", client, "--ceiling", "L2"])["setup"].as_str().unwrap().to_owned();
    let env = json!({"XDG_RUNTIME_DIR": world.path("run")});
    let entry = json!({"command": PROGRAM, "args": ["mcp", "--ceiling", "L2"], "env": env});
    for client in ["cursor", "gemini"] {
        assert_eq!(setup(client).parse::<Value>().unwrap()["mcpServers"]["aquarium"], entry);
    }
    assert_eq!(setup("vscode").parse::<Value>().unwrap()["servers"]["aquarium"]["args"], entry["args"]);
    assert_eq!(toml::from_str::<Value>(&setup("codex")).unwrap()["mcp_servers"]["aquarium"], entry);
    let added =
        format!("--env 'XDG_RUNTIME_DIR={}' --scope user aquarium -- {PROGRAM} mcp --ceiling L2", world.path("run"));
    assert_eq!(setup("claude-code"), format!("claude mcp add {added}"));
    let read = "import sys, yaml; e = yaml.safe_load(sys.argv[1])['extensions']['aquarium']; print(e['name'], e['cmd'], *e['args'], *e['envs'])";
    let goose = world.command("/usr/bin/python3").args(["-c", read, &setup("goose")]).output().unwrap();
    assert_eq!(
        String::from_utf8_lossy(&goose.stdout),
        format!("aquarium {PROGRAM} mcp --ceiling L2 XDG_RUNTIME_DIR\n")
    );
    world.fails(&["connect", "emacs"], "INVALID_ARGS");
}

#[test]
fn a_setup_outlives_the_cache_that_the_program_ran_from() {
    let world = World::new();
    let moved = world.path("caches");
    let world = world.with("XDG_CACHE_HOME", &moved);
    let mut running = Vec::new();
    for cache in ["uv/archive-v0/x", "home/.cache/pipx/x", "home/.npm/_npx/x", "caches/pipx/x"] {
        world.write(&format!("{cache}/aquarium_desktop.libs/libpixman.so"), cache);
        let cached = world.path(&format!("{cache}/package/bin/aquarium"));
        assert!(world.command("install").args(["-D", PROGRAM, &cached]).status().unwrap().success());
        let printed = world.command(cached).args(["connect", "cursor"]).output().unwrap();
        fs::remove_dir_all(world.path(cache)).unwrap();
        let setup: Value = serde_json::from_slice(&printed.stdout).unwrap_or_else(|_| panic!("{printed:?}"));
        let program = Path::new(setup["mcpServers"]["aquarium"]["command"].as_str().unwrap());
        assert!(String::from_utf8_lossy(&printed.stderr).contains(program.to_str().unwrap()), "{printed:?}");
        let library = program.with_file_name("../../aquarium_desktop.libs/libpixman.so");
        assert_eq!(fs::read_to_string(library).unwrap(), cache);
        // The next round replaces the copy under this server.
        running.push(Helper::start(world.command(program).arg("mcp").stdin(Stdio::piped())));
    }
}

#[test]
fn a_clients_approvals_are_switched_off_only_on_request() {
    let world = World::new();
    for (client, needs, switch) in [
        ("codex", "--unattended", Some("default_tools_approval_mode")),
        ("gemini", "--unattended", Some("\"trust\"")),
        ("claude-code", "--allowedTools mcp__aquarium", None),
    ] {
        let printed = world.command(PROGRAM).args(["connect", client]).output().unwrap();
        let advice = String::from_utf8_lossy(&printed.stderr);
        assert!(advice.contains(needs) && advice.contains("any program as you"), "{advice}");
        let asked = ["connect", client, "--unattended"];
        if let Some(switch) = switch {
            assert!(!String::from_utf8_lossy(&printed.stdout).contains(switch));
            assert!(world.ok(&asked)["setup"].as_str().unwrap().contains(switch));
        } else {
            assert!(world.fails(&asked, "INVALID_ARGS")["suggestion"].to_string().contains(needs));
        }
    }
    world.fails(&["connect", "cursor", "--unattended"], "INVALID_ARGS");
}

#[test]
fn install_deps_upgrades_arch_only_where_there_is_no_package_database() {
    let world = World::new();
    world.script("bin/sudo", r#"exec "$@""#);
    world.script("bin/pacman", "case $1 in -Syu) : >database ;; *) [ -e database ] || exit 1 ;; esac; echo $1 >>calls");
    std::os::unix::fs::symlink("/bin/sh", world.path("bin/sh")).unwrap();
    let bin = world.path("bin");
    let world = world.with("PATH", &bin);
    world.ok(&["install-deps"]);
    world.ok(&["install-deps"]);
    assert_eq!(world.read("home/calls"), "-Syu\n-S\n-Si\n-S\n");
}

#[test]
fn a_moved_config_binds_a_client_that_strips_the_environment() {
    let world = World::new();
    world.write("moved/aquarium/config.toml", "ceiling = \"L1\"\n");
    let moved = world.path("moved");
    let mut world = world.with("XDG_CONFIG_HOME", &moved);
    let setup: Value = world.ok(&["connect", "cursor"])["setup"].as_str().unwrap().parse().unwrap();
    world.variables.retain(|(name, _)| ["HOME", "PATH"].contains(&&**name));
    let passed = setup["mcpServers"]["aquarium"]["env"].as_object().unwrap();
    world.variables.extend(passed.iter().map(|(name, value)| (name.clone(), value.as_str().unwrap().into())));
    assert_eq!(crate::support::Agent::start(&world, &[]).status()["ceiling"], "L1");
}

#[test]
fn the_guides_install_and_name_only_commands_and_flags_that_exist() {
    let world = World::new();
    world.ok(&["skills", "install"]);
    let mut checked = 0;
    for name in ["desktop", "platform", "ffi"] {
        let guide = world.read(&format!("home/.claude/skills/aquarium-{name}/SKILL.md"));
        assert_eq!(world.ok(&["skills", "get", name])["text"], guide.trim_end());
        assert!(guide.starts_with(&format!("---\nname: aquarium-{name}\ndescription: ")));
        for line in
            guide.lines().filter_map(|line| line.strip_prefix("aquarium ")).filter(|line| !line.starts_with('*'))
        {
            let mut words = shlex::split(line).unwrap();
            words.truncate(words.iter().position(|word| word == "--").unwrap_or(words.len()));
            assert!(world.command(PROGRAM).args(words).arg("--help").output().unwrap().status.success(), "{line}");
            checked += 1;
        }
    }
    assert!(checked > 10);
}

#[test]
fn bash_completes_commands_and_there_is_a_manual() {
    let world = World::new();
    let script = format!(
        "source <({PROGRAM} completions bash); COMP_WORDS=(aquarium repl) COMP_CWORD=1; _aquarium aquarium repl aquarium; echo $COMPREPLY"
    );
    assert_eq!(world.command("bash").args(["-c", &script]).output().unwrap().stdout, b"replay\n");
    world.ok(&["manual", "man"]);
    assert!(
        world.read("home/man/aquarium-replay.1").contains("junit") && world.read("home/man/aquarium.1").contains(".TH")
    );
}
