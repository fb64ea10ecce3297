//! The `system` toolset: the machine's state, services, journal, network and packages.

pub mod packages;
pub mod systemd;

use std::fs;

use aquarium_protocols::{
    Error, Result,
    tools::system::{Interface, Machine, Network, NetworkState, Route, Status},
};
use serde::Serialize;
use serde_json::Value;

use super::{Done, HostContext};
use crate::host::program;

/// A program's output in the form that it is parsed in.
async fn output_of(name: &str, package: &str, arguments: &[&str]) -> Result<program::Output> {
    program::run(program::command(name, package)?.args(arguments).env("LC_ALL", "C.UTF-8").env("SYSTEMD_COLORS", "0"))
        .await
}

pub async fn status(_: &HostContext<'_>, _: &Status) -> Result<Done<Machine>> {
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
    let disk = rustix::fs::statvfs(crate::base::paths::home())
        .map_or([0; 2], |it| [it.f_blocks * it.f_frsize, it.f_bavail * it.f_frsize]);
    Ok(as_fields(Machine {
        hostname: read("/proc/sys/kernel/hostname"),
        system: system.into(),
        kernel: read("/proc/sys/kernel/osrelease"),
        uptime_seconds: numbers("/proc/uptime").first().map(|seconds| *seconds as u64),
        cores: std::thread::available_parallelism().map_or(1, usize::from),
        load: numbers("/proc/loadavg"),
        memory_bytes: bytes("MemTotal:"),
        memory_available_bytes: bytes("MemAvailable:"),
        home_disk_bytes: disk[0],
        home_disk_available_bytes: disk[1],
    }))
}

/// An object, with a line of text for each key.
fn as_fields<T: Serialize>(data: T) -> Done<T> {
    let object = serde_json::json!(data);
    let lines: Vec<String> =
        object.as_object().into_iter().flatten().map(|(key, value)| format!("{key}: {value}")).collect();
    Done::new(data, lines.join("\n"))
}

fn text_of(value: &Value) -> Option<String> {
    value.as_str().map(Into::into)
}

pub async fn network(_: &HostContext<'_>, _: &Network) -> Result<Done<NetworkState>> {
    let ask = async |what: &str| {
        let printed = output_of("ip", "iproute2", &["-json", what]).await?.or_error("ip")?;
        Ok::<_, Error>(serde_json::from_str::<Vec<Value>>(&printed).unwrap_or_default())
    };
    let interface = |it: &Value| {
        let address = |it: &Value| Some(format!("{}/{}", it["local"].as_str()?, it["prefixlen"]));
        let addresses = it["addr_info"].as_array().into_iter().flatten().filter_map(address).collect();
        Interface { name: text_of(&it["ifname"]), state: text_of(&it["operstate"]), addresses }
    };
    let route =
        |it: &Value| Route { to: text_of(&it["dst"]), via: text_of(&it["gateway"]), interface: text_of(&it["dev"]) };
    let resolver = fs::read_to_string("/etc/resolv.conf").unwrap_or_default();
    Ok(as_fields(NetworkState {
        interfaces: ask("address").await?.iter().map(interface).collect(),
        routes: ask("route").await?.iter().map(route).collect(),
        name_servers: resolver
            .lines()
            .filter_map(|line| Some(line.strip_prefix("nameserver")?.trim().into()))
            .collect(),
    }))
}
