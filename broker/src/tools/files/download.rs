//! Downloads, by curl, which is told the very address to connect to at each hop.

use std::{io::Write, net::SocketAddr, process::Stdio};

use aquarium_protocols::{
    Code, Error, Refusal, Result,
    text::prefix,
    tools::files::{Download, Written},
};
use tokio::{io::AsyncReadExt, net::lookup_host};

use super::{Root, write::Draft};
use crate::{
    base::address::{WebAddress, is_public},
    host::program,
    tools::{Done, HostContext},
};

const MAX_BYTES: u64 = 50_000_000;
const MAX_REDIRECTS: usize = 10;
const CURL_COULD_NOT_CONNECT: i32 = 7;
const CURL_TOO_LARGE: i32 = 63;

fn failed(why: impl std::fmt::Display) -> Error {
    Error::new(Code::ActionFailed, format!("the download failed: {why}"), "Nothing was saved. Check the address.")
}

enum Hop {
    Done,
    Redirect(String),
    Unreachable(Error),
}

async fn resolve(address: &WebAddress, allows_private: bool) -> Result<Vec<SocketAddr>> {
    let found = lookup_host((address.host.trim_matches(['[', ']']), address.port)).await;
    let found: Vec<SocketAddr> = found.map_err(|cause| failed(format_args!("{}: {cause}", address.host)))?.collect();
    match found.iter().find(|it| !allows_private && !is_public(it.ip())) {
        None => Ok(found),
        Some(private) => Err(Error::refused(
            Refusal::Excluded,
            format!("{} is at {}, which is not on the open internet", address.host, private.ip()),
            "Only the person can allow that, with private-downloads in the config file.",
        )),
    }
}

async fn fetch(url: &str, from: SocketAddr, draft: &mut Draft<'_>) -> Result<Hop> {
    let mut curl = program::command("curl", "curl")?;
    // No config file and no proxy: either could send it somewhere that was not checked.
    curl.args(["--disable", "--silent", "--show-error", "--globoff", "--proto", "=http,https", "--noproxy", "*"]);
    curl.args(["--max-filesize", &MAX_BYTES.to_string(), "--connect-to", &format!("::{from}")]);
    curl.args(["--write-out", "%{stderr}\n%{http_code} %{redirect_url}", "--url", &url.replace(' ', "%20")]);
    let mut curl = curl.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().map_err(failed)?;
    let (mut body, mut chunk, mut size) =
        (curl.stdout.take().ok_or_else(|| failed("curl has no output"))?, vec![0; 64 << 10], 0);
    let too_large = || failed(format_args!("it is larger than {} MB", MAX_BYTES / 1_000_000));
    draft.file.set_len(0).and_then(|()| std::io::Seek::rewind(&mut draft.file)).map_err(failed)?;
    while let count @ 1.. = body.read(&mut chunk).await.map_err(failed)? {
        size += count as u64;
        if size > MAX_BYTES {
            return Err(too_large());
        }
        draft.file.write_all(&chunk[..count]).map_err(failed)?;
    }
    let ended = curl.wait_with_output().await.map_err(failed)?;
    let report = String::from_utf8_lossy(&ended.stderr);
    let (complaint, verdict) = report.rsplit_once('\n').unwrap_or((&report, ""));
    match (ended.status.code(), verdict.split_once(' ').unwrap_or_default()) {
        (Some(CURL_COULD_NOT_CONNECT), _) => Ok(Hop::Unreachable(failed(complaint.trim()))),
        (Some(CURL_TOO_LARGE), _) => Err(too_large()),
        (Some(0), (status, _)) if status.starts_with('2') => Ok(Hop::Done),
        (Some(0), (status, onward)) if status.starts_with('3') && !onward.is_empty() => {
            Ok(Hop::Redirect(onward.into()))
        }
        (Some(0), (status, _)) => Err(failed(format_args!("the server answered with status {status}"))),
        _ => Err(failed(prefix(complaint.trim(), 300))),
    }
}

async fn follow(mut url: String, allows_private: bool, draft: &mut Draft<'_>) -> Result<()> {
    for _ in 0..=MAX_REDIRECTS {
        let mut hop = Hop::Unreachable(failed("its host has no address"));
        for address in resolve(&WebAddress::parse(&url)?, allows_private).await? {
            if matches!(hop, Hop::Unreachable(_)) {
                hop = fetch(url.trim(), address, draft).await?;
            }
        }
        match hop {
            Hop::Done => return Ok(()),
            Hop::Redirect(onward) => url = onward,
            Hop::Unreachable(error) => return Err(error),
        }
    }
    Err(failed(format_args!("it was redirected more than {MAX_REDIRECTS} times")))
}

/// The end of an address's path, as the caller spelled it.
fn file_name(url: &str) -> Option<&str> {
    let (_, place) = url.trim().split(['?', '#']).next()?.split_once("://")?;
    let (_, name) = place.rsplit_once('/')?;
    (!name.is_empty() && !name.starts_with('.')).then_some(name)
}

pub async fn download(host: &HostContext<'_>, args: &Download) -> Result<Done<Written>> {
    let (settings, root) = (host.settings, Root::open(host.settings)?);
    if settings.guards.offline {
        return Err(Error::refused(Refusal::Excluded, "the person has set --offline", "Ask them for the file."));
    }
    WebAddress::parse(&args.url)?;
    let own_name = file_name(&args.url).unwrap_or("download");
    let path = match args.path.as_deref().unwrap_or("downloads/") {
        folder if folder.ends_with('/') => format!("{folder}{}", prefix(own_name, 200)),
        path => path.into(),
    };
    let mut draft = root.draft(&path)?;
    follow(args.url.clone(), settings.outside.private_downloads, &mut draft).await?;
    draft.finish("downloaded")
}
