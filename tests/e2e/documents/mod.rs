//! Editing documents by names alone. Each result is read back before it is saved, and the saved file is the judge.

mod dialogs;
mod sheets;
mod texts;

use serde_json::{Value, json};

use crate::support::{Agent, World};

const NAMESPACES: &[(&str, &str)] = &[
    ("office", "office:1.0"),
    ("style", "style:1.0"),
    ("text", "text:1.0"),
    ("table", "table:1.0"),
    ("draw", "drawing:1.0"),
    ("svg", "svg-compatible:1.0"),
    ("fo", "xsl-fo-compatible:1.0"),
    ("of", "of:1.2"),
];

/// Makes each function a test with this machine's LibreOffice, and one with Debian 13's.
macro_rules! in_both_versions {
    ($($name:ident),* $(,)?) => {
        mod here {
            $(#[test] #[ignore = "slow"] fn $name() { super::$name() })*
        }
        mod today {
            $(#[test] #[ignore = "needs the Debian 13 root"] fn $name() { super::$name() })*
        }
    };
}
use in_both_versions;

/// A flat OpenDocument file that is open in LibreOffice.
struct Document {
    agent: Agent,
    world: World,
    name: &'static str,
}

impl Document {
    fn open(name: &'static str, kind: &str, styles: &str, body: &str) -> Self {
        let world = World::new();
        let declare =
            |(prefix, urn): &(&str, &str)| format!(r#" xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{urn}""#);
        let namespaces: String = NAMESPACES.iter().map(declare).collect();
        let path = world.write(
            name,
            &format!(
                r#"<?xml version="1.0" encoding="UTF-8"?>
<office:document{namespaces} office:version="1.3" office:mimetype="application/vnd.oasis.opendocument.{kind}">
<office:automatic-styles>{styles}</office:automatic-styles>
<office:body><office:{kind}>{body}</office:{kind}></office:body></office:document>"#
            ),
        );
        let mut agent = Agent::start_with_person(&world, &["--offline"]);
        let opened = agent.ok("open_app", json!({"command": ["libreoffice", path], "timeout_ms": 50_000}));
        assert!(opened["window"]["title"].as_str().unwrap().starts_with(name), "{}", opened["window"]);
        Self { agent, world, name }
    }

    fn menu(&mut self, path: &str) -> Value {
        self.agent.ok("menu", json!({"path": path}))
    }

    fn set(&mut self, target: &str, value: &str) -> Value {
        self.agent.ok("set_value", json!({"target": target, "value": value}))
    }

    fn read(&mut self, arguments: Value) -> Value {
        self.agent.ok("read", arguments)
    }

    /// Returns what the file then holds.
    fn save(&mut self) -> String {
        self.agent.key("ctrl+s");
        let waited = self.agent.ok("wait", json!({"file": self.world.path(self.name), "timeout_ms": 30_000}));
        let saved = self.world.read(self.name);
        assert_eq!(waited["bytes"], saved.len());
        saved
    }
}

/// The elements of one role that an action has brought.
fn appeared(answer: &Value, role: &str) -> Vec<String> {
    let all = answer["changes"]["elements"]["appeared"].as_array().unwrap();
    all.iter().filter(|it| it["role"] == role).map(|it| it["name"].as_str().unwrap().into()).collect()
}

/// The definition of the style that a saved element has. `end` comes right after the style's name.
#[track_caller]
fn style_before<'a>(saved: &'a str, end: &str) -> &'a str {
    let name = saved.split_once(end).unwrap_or_else(|| panic!("no {end} is in the file")).0.rsplit('"').nth(1).unwrap();
    let definition = saved.split_once(&format!(r#"<style:style style:name="{name}""#)).unwrap().1;
    definition.split("</style:style>").next().unwrap()
}
