//! Services and the journal.

use std::time::{Duration, UNIX_EPOCH};

use aquarium_protocols::{
    Code, Error, Result,
    text::{prefix, quote},
    tools::system::{
        Journal, JournalEntries, JournalEntry, Service, ServiceList, ServiceState, ServiceStatus, Services,
    },
};
use serde_json::Value;

use super::{as_fields, output_of, text_of};
use crate::tools::{Done, HostContext, context::lines_or};

const MAX_MESSAGE_BYTES: usize = 2000;
const PROPERTIES: &str =
    "--property=Id,Description,LoadState,ActiveState,SubState,UnitFileState,Result,MainPID,ActiveEnterTimestamp";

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

pub async fn services(_: &HostContext<'_>, _: &Services) -> Result<Done<ServiceList>> {
    let printed =
        ask("systemctl", &["list-units", "--type=service", "--all", "--plain", "--no-legend", "--full"]).await?;
    let rows: Vec<Vec<&str>> =
        printed.lines().map(|line| line.split_whitespace().collect()).filter(|row: &Vec<_>| row.len() >= 4).collect();
    let service = |row: &Vec<&str>| {
        let [name, load, active, sub] = [0, 1, 2, 3].map(|column| Some(row[column].into()));
        Service { name, load, active, sub, description: Some(row[4..].join(" ")) }
    };
    let text = lines_or(&rows, |row| format!("{} {} ({})", row[0], row[2], row[3]), "there are no services");
    Ok(Done::new(ServiceList { services: rows.iter().map(service).collect() }, text))
}

pub async fn service(_: &HostContext<'_>, ServiceStatus { name }: &ServiceStatus) -> Result<Done<ServiceState>> {
    let printed = ask("systemctl", &["show", PROPERTIES, "--", name]).await?;
    let value = |property: &str| {
        let value = printed.lines().find_map(|line| line.strip_prefix(property)?.strip_prefix('='));
        value.filter(|value| !value.is_empty()).map(String::from)
    };
    if value("LoadState").as_deref() == Some("not-found") {
        return Err(Error::invalid(format!("there is no service {name}"), "system_services lists them."));
    }
    let [name, load, active, sub, description] =
        ["Id", "LoadState", "ActiveState", "SubState", "Description"].map(value);
    Ok(as_fields(ServiceState {
        service: Service { name, load, active, sub, description },
        enabled: value("UnitFileState"),
        result: value("Result"),
        pid: value("MainPID").and_then(|pid| pid.parse().ok()).filter(|pid| *pid > 0),
        since: value("ActiveEnterTimestamp"),
    }))
}

/// A message that is not plain text comes as a list of bytes.
fn entry(record: &Value) -> JournalEntry {
    let bytes = || serde_json::from_value::<Vec<u8>>(record["MESSAGE"].clone()).unwrap_or_default();
    let message = record["MESSAGE"].as_str().map_or_else(|| String::from_utf8_lossy(&bytes()).into(), String::from);
    let number = |key: &str| record[key].as_str().and_then(|digits| digits.parse::<u64>().ok());
    let time = number("__REALTIME_TIMESTAMP")
        .filter(|micros| *micros < 1 << 57)
        .map(|micros| UNIX_EPOCH + Duration::from_micros(micros));
    JournalEntry {
        time: time.map(|time| humantime::format_rfc3339_seconds(time).to_string()),
        unit: text_of(&record["_SYSTEMD_UNIT"]).or_else(|| text_of(&record["SYSLOG_IDENTIFIER"])),
        priority: number("PRIORITY"),
        message: prefix(&message, MAX_MESSAGE_BYTES).into(),
    }
}

pub async fn journal(_: &HostContext<'_>, args: &Journal) -> Result<Done<JournalEntries>> {
    let (lines, unit) =
        (format!("--lines={}", args.lines.unwrap_or(50)), args.unit.as_ref().map(|unit| format!("--unit={unit}")));
    // Without --all, a message of more than 4096 bytes comes as null.
    let arguments: Vec<&str> = ["--output=json", "--all", &lines].into_iter().chain(unit.as_deref()).collect();
    let printed = ask("journalctl", &arguments).await?;
    let entries: Vec<_> = printed.lines().flat_map(serde_json::from_str).map(|record| entry(&record)).collect();
    if entries.is_empty() {
        // Where there is no systemd, journalctl just prints nothing.
        ask("systemctl", &["show", "--property=Version"]).await?;
    }
    let line = |entry: &JournalEntry| {
        let [time, unit] = [&entry.time, &entry.unit].map(|field| field.as_deref().unwrap_or("-"));
        format!("{time} {} {}", quote(unit), quote(&entry.message))
    };
    let text = lines_or(&entries, line, "the journal has no such lines that you may read");
    Ok(Done::new(JournalEntries { entries }, text))
}
