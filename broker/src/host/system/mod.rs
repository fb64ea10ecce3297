//! The `system` toolset: the machine's state, services, journal, network and packages.

mod packages;
mod systemd;

use std::fs;

use aquarium_protocols::{Error, Result, answer::Answer, tools::Call};
use serde_json::{Value, json};

use super::program;

/// A program's output in the form that it is parsed in.
async fn output_of(name: &str, package: &str, arguments: &[&str]) -> Result<program::Output> {
    program::run(program::command(name, package)?.args(arguments).env("LC_ALL", "C.UTF-8").env("SYSTEMD_COLORS", "0"))
        .await
}

fn status() -> Answer {
    let read = |path: &str| fs::read_to_string(path).unwrap_or_default().trim().to_owned();
    let (release, memory) = (
        Some(read("/etc/os-release")).filter(|it| !it.is_empty()).unwrap_or_else(|| read("/usr/lib/os-release")),
        read("/proc/meminfo"),
    );
    let system =
        release.lines().find_map(|line| line.strip_prefix("PRETTY_NAME=")).unwrap_or("Linux").trim_matches('"');
    let bytes = |key: &str| {
        memory
            .lines()
            .find_map(|line| line.strip_prefix(key)?.split_whitespace().next()?.parse::<u64>().ok())
            .unwrap_or(0)
            << 10
    };
    let numbers = |path: &str| read(path).split(' ').map_while(|it| it.parse().ok()).collect::<Vec<f64>>();
    let disk = rustix::fs::statvfs(crate::paths::home())
        .map_or([0; 2], |it| [it.f_blocks * it.f_frsize, it.f_bavail * it.f_frsize]);
    let data = json!({
        "hostname": read("/proc/sys/kernel/hostname"),
        "system": system,
        "kernel": read("/proc/sys/kernel/osrelease"),
        "uptime_seconds": numbers("/proc/uptime").first().map(|seconds| *seconds as u64),
        "cores": std::thread::available_parallelism().map_or(1, usize::from),
        "load": numbers("/proc/loadavg"),
        "memory_bytes": bytes("MemTotal:"),
        "memory_available_bytes": bytes("MemAvailable:"),
        "home_disk_bytes": disk[0],
        "home_disk_available_bytes": disk[1],
    });
    fields(data)
}

/// An object, with a line of text for each key.
fn fields(data: Value) -> Answer {
    let lines: Vec<String> =
        data.as_object().into_iter().flatten().map(|(key, value)| format!("{key}: {value}")).collect();
    Answer::new(data, lines.join("\n"))
}

async fn network() -> Result<Answer> {
    let ask = async |what: &str| {
        let printed = output_of("ip", "iproute2", &["-json", what]).await?.or_error("ip")?;
        Ok::<_, Error>(serde_json::from_str::<Vec<Value>>(&printed).unwrap_or_default())
    };
    let interface = |it: &Value| {
        let address = |it: &Value| Some(format!("{}/{}", it["local"].as_str()?, it["prefixlen"]));
        let addresses: Vec<String> = it["addr_info"].as_array().into_iter().flatten().filter_map(address).collect();
        json!({"name": it["ifname"], "state": it["operstate"], "addresses": addresses})
    };
    let interfaces: Vec<Value> = ask("address").await?.iter().map(interface).collect();
    let routes: Vec<Value> = ask("route")
        .await?
        .iter()
        .map(|it| json!({"to": it["dst"], "via": it["gateway"], "interface": it["dev"]}))
        .collect();
    let resolver = fs::read_to_string("/etc/resolv.conf").unwrap_or_default();
    let name_servers: Vec<&str> =
        resolver.lines().filter_map(|line| line.strip_prefix("nameserver")).map(str::trim).collect();
    Ok(fields(json!({"interfaces": interfaces, "routes": routes, "name_servers": name_servers})))
}

pub async fn run(call: &Call) -> Result<Answer> {
    match call {
        Call::SystemStatus(_) => Ok(status()),
        Call::SystemNetwork(_) => network().await,
        Call::SystemServices(_) => systemd::services().await,
        Call::SystemServiceStatus(args) => systemd::service(&args.name).await,
        Call::SystemJournal(args) => systemd::journal(args).await,
        Call::SystemPackages(args) => packages::list(args.pattern.as_deref()).await,
        Call::SystemPackageInfo(args) => packages::describe(&args.name).await.map(fields),
        Call::SystemPackageInstall(args) => packages::install(&args.name).await,
        _ => Err(Error::internal("that is not a tool for the system")),
    }
}
