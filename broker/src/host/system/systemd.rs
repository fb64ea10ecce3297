//! Services and the journal.

use std::time::{Duration, UNIX_EPOCH};

use aquarium_protocols::{
    Code, Error, Result,
    answer::Answer,
    text::{prefix, quote},
    tools::system::Journal,
};
use serde_json::{Map, Value, json};

use super::{fields, output_of};

const MAX_MESSAGE_BYTES: usize = 2000;
const PROPERTIES: [(&str, &str); 9] = [
    ("Id", "name"),
    ("Description", "description"),
    ("LoadState", "load"),
    ("ActiveState", "active"),
    ("SubState", "sub"),
    ("UnitFileState", "enabled"),
    ("Result", "result"),
    ("MainPID", "pid"),
    ("ActiveEnterTimestamp", "since"),
];

async fn ask(program: &str, arguments: &[&str]) -> Result<String> {
    let output = output_of(program, "systemd", &[&["--no-pager"], arguments].concat()).await?;
    let signs =
        ["not been booted with systemd", "Failed to connect to", "No journal files were found", "Running in chroot"];
    if let Some(sign) = output.stderr.lines().find(|line| signs.iter().any(|sign| line.contains(sign))) {
        let hint = "These tools need a machine that was started by systemd; a container usually is not.";
        return Err(Error::new(Code::MissingDependency, format!("systemd is not running: {sign}"), hint)
            .with("package", "systemd"));
    }
    output.or_error(program)
}

pub async fn services() -> Result<Answer> {
    let printed =
        ask("systemctl", &["list-units", "--type=service", "--all", "--plain", "--no-legend", "--full"]).await?;
    let rows: Vec<Vec<&str>> =
        printed.lines().map(|line| line.split_whitespace().collect()).filter(|row: &Vec<_>| row.len() >= 4).collect();
    let service = |row: &Vec<&str>| json!({"name": row[0], "load": row[1], "active": row[2], "sub": row[3], "description": row[4..].join(" ")});
    let lines: Vec<String> = rows.iter().map(|row| format!("{} {} ({})", row[0], row[2], row[3])).collect();
    Ok(Answer::new(json!({"services": rows.iter().map(service).collect::<Vec<_>>()}), lines.join("\n")))
}

pub async fn service(name: &str) -> Result<Answer> {
    let wanted = format!("--property={}", PROPERTIES.map(|(property, _)| property).join(","));
    let printed = ask("systemctl", &["show", &wanted, "--", name]).await?;
    let value = |property: &str| printed.lines().find_map(|line| line.strip_prefix(property)?.strip_prefix('='));
    if value("LoadState") == Some("not-found") {
        return Err(Error::invalid(format!("there is no service {name}"), "system_services lists them."));
    }
    let mut data: Map<_, _> = PROPERTIES
        .iter()
        .map(|(property, key)| ((*key).into(), json!(value(property).filter(|it| !it.is_empty()))))
        .collect();
    data.insert("pid".into(), json!(value("MainPID").and_then(|pid| pid.parse::<u32>().ok()).filter(|pid| *pid > 0)));
    Ok(fields(data.into()))
}

/// A message that is not plain text comes as a list of bytes.
fn entry(record: &Value) -> Value {
    let bytes = || serde_json::from_value::<Vec<u8>>(record["MESSAGE"].clone()).unwrap_or_default();
    let message = record["MESSAGE"].as_str().map_or_else(|| String::from_utf8_lossy(&bytes()).into(), String::from);
    let number = |key: &str| record[key].as_str().and_then(|digits| digits.parse::<u64>().ok());
    let time = number("__REALTIME_TIMESTAMP")
        .filter(|micros| *micros < 1 << 57)
        .map(|micros| UNIX_EPOCH + Duration::from_micros(micros));
    json!({
        "time": time.map(|time| humantime::format_rfc3339_seconds(time).to_string()),
        "unit": record["_SYSTEMD_UNIT"].as_str().or(record["SYSLOG_IDENTIFIER"].as_str()),
        "priority": number("PRIORITY"),
        "message": prefix(&message, MAX_MESSAGE_BYTES),
    })
}

pub async fn journal(args: &Journal) -> Result<Answer> {
    let (lines, unit) =
        (format!("--lines={}", args.lines.unwrap_or(50)), args.unit.as_ref().map(|unit| format!("--unit={unit}")));
    let arguments: Vec<&str> = ["--output=json", &lines].into_iter().chain(unit.as_deref()).collect();
    let printed = ask("journalctl", &arguments).await?;
    let entries: Vec<Value> = printed.lines().flat_map(serde_json::from_str).map(|record| entry(&record)).collect();
    if entries.is_empty() {
        // Where there is no systemd, journalctl just prints nothing.
        ask("systemctl", &["show", "--property=Version"]).await?;
    }
    let line = |it: &Value| {
        let [time, unit, message] = ["time", "unit", "message"].map(|key| it[key].as_str().unwrap_or("-"));
        format!("{time} {} {}", quote(unit), quote(message))
    };
    let text = if entries.is_empty() {
        "the journal has no such lines that you may read".into()
    } else {
        entries.iter().map(line).collect::<Vec<_>>().join("\n")
    };
    Ok(Answer::new(json!({"entries": entries}), text))
}
