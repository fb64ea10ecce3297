//! Claude Code, Codex and Gemini CLI, set up by `connect` and driven by a scripted model.
//! `tests/clients/install.sh` installs them.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{World, form::script, in_repo, node};

/// In the client's own network, where there is nothing else.
const MODEL: &str = "http://127.0.0.1:8000";

struct Client {
    world: World,
    /// What `connect` says to run with nobody there.
    unattended: String,
}

impl Client {
    fn connect(arguments: &[&str]) -> Self {
        let programs = in_repo("target/clients/node_modules/.bin");
        assert!(programs.exists(), "run tests/clients/install.sh");
        let path = format!("{}:{}:/usr/bin:/bin", programs.display(), node().parent().unwrap().display());
        let mut world = World::new().with("PATH", &path).with("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
        world = world.with("ANTHROPIC_BASE_URL", MODEL).with("GOOGLE_GEMINI_BASE_URL", MODEL);
        for key in ["ANTHROPIC_API_KEY", "CODEX_API_KEY", "GEMINI_API_KEY"] {
            world = world.with(key, "made-up");
        }
        let printed = world.ok(&[&["connect"], arguments].concat());
        let client = Self { world, unattended: printed["unattended"]["command"].as_str().unwrap().into() };
        let setup = printed["setup"].as_str().unwrap();
        match printed["file"].as_str() {
            Some(file) => drop(client.world.write(&file.replace('~', "home"), setup)),
            None => assert!(client.offline().args(["sh", "-c", setup]).output().unwrap().status.success()),
        }
        client
    }

    fn offline(&self) -> Command {
        let mut command = self.world.command("bwrap");
        command.args(["--dev-bind", "/", "/", "--unshare-net", "--die-with-parent"]);
        command
    }

    /// What the form received, and what the model was told of each call.
    fn fill_in_the_form(&self, command: &str) -> (String, Vec<String>) {
        let log = self.world.write("form.log", "");
        let calls = json!([
            ["agent_session_status", {}],
            ["agent_open_app", {"command": script("gtk3_form.py"), "env": [format!("FORM_LOG={log}")]}],
            ["agent_set_value", {"target": "textbox \"Name\"", "value": "Grüße 世界"}],
            ["agent_batch", {"steps": [{"tool": "agent_click", "args": {"target": "Greet"}}]}],
            ["agent_screenshot", {}],
            ["agent_click", {"target": "Delete"}],
        ]);
        let mut model = self.offline();
        model.arg("/usr/bin/python3").arg(in_repo("tests/clients/scripted_model.py")).arg(calls.to_string());
        let ended = model.args(shlex::split(command).unwrap()).output().unwrap();
        assert!(ended.status.success(), "{}", String::from_utf8_lossy(&ended.stderr));
        let told: Vec<Value> = serde_json::from_slice(&ended.stdout).unwrap();
        assert_eq!(told.len(), calls.as_array().unwrap().len(), "{told:?}");
        (self.world.read("form.log"), told.iter().map(Value::to_string).collect())
    }

    fn acts_but_cannot_commit(&self, options: &str) {
        let (log, told) = self.fill_in_the_form(&format!("{} {options}", self.unattended));
        let received: Vec<Value> = log.lines().map(|line| line.parse().unwrap()).collect();
        assert!(received.ends_with(&[json!(["name", "Grüße 世界"]), json!(["click", "Greet"])]), "{log} {told:?}");
        assert!(told[4].contains("image/png"), "{}", told[4]);
        assert!(told[5].contains("POLICY_DENIED"), "{}", told[5]);
    }

    /// Returns what the model was told.
    fn cannot_act(&self, command: &str) -> Vec<String> {
        let (log, told) = self.fill_in_the_form(command);
        assert!(log.is_empty() && self.world.audit().iter().all(|entry| entry["tool"] != "agent_open_app"), "{told:?}");
        told
    }
}

#[test]
#[ignore = "slow"]
fn claude_code_acts_once_its_tools_are_allowed() {
    let claude = Client::connect(&["claude-code"]);
    claude.cannot_act("claude -p PROMPT");
    claude.acts_but_cannot_commit("");
}

#[test]
#[ignore = "slow"]
fn codex_only_looks_until_it_is_connected_as_unattended() {
    let provider = format!(r#"{{name = "scripted", base_url = "{MODEL}/v1", env_key = "CODEX_API_KEY"}}"#);
    let options = format!("--skip-git-repo-check -c model_provider=scripted -c 'model_providers.scripted={provider}'");
    let told = Client::connect(&["codex"]).cannot_act(&format!("codex exec PROMPT {options}"));
    assert!(told[0].contains("no session has been started") && told[1].contains("cancelled"), "{told:?}");
    Client::connect(&["codex", "--unattended"]).acts_but_cannot_commit(&options);
}

#[test]
#[ignore = "slow"]
fn gemini_acts_once_it_is_connected_as_unattended() {
    // With no model named, it first asks a model which one to use.
    let options = "--model gemini-2.5-flash";
    let signed_in = |arguments| {
        let (gemini, file) = (Client::connect(arguments), "home/.gemini/settings.json");
        let mut settings: Value = gemini.world.read(file).parse().unwrap();
        settings["security"] = json!({"auth": {"selectedType": "gemini-api-key"}});
        gemini.world.write(file, &settings.to_string());
        gemini
    };
    signed_in(&["gemini"]).cannot_act(&format!("gemini --skip-trust -p PROMPT {options}"));
    signed_in(&["gemini", "--unattended"]).acts_but_cannot_commit(options);
}
