//! Packages, on apt and dnf systems.

use std::fs::{self, File};

use aquarium_protocols::{
    Code, Delivery, Error, Refusal, Result,
    tools::system::{Package, PackageFacts, PackageInfo, PackageInstall, PackageList, Packages},
};

use super::{as_fields, output_of};
use crate::{
    base::paths,
    host::program,
    tools::{Done, HostContext},
};

const MAX_LISTED: usize = 1000;
const PKEXEC_DISMISSED: i32 = 126;
const PKEXEC_NOT_AUTHORISED: i32 = 127;

#[derive(Clone, Copy, PartialEq)]
enum Manager {
    Apt,
    Dnf,
}

impl Manager {
    fn find() -> Result<(Self, std::path::PathBuf)> {
        let found = [(Self::Apt, "apt-get"), (Self::Dnf, "dnf")]
            .into_iter()
            .find_map(|(it, name)| Some((it, paths::find_installed(name)?)));
        found.ok_or_else(|| {
            Error::new(Code::MissingDependency, "neither apt nor dnf is installed", "Ask the person about packages.")
        })
    }

    /// Each with its version.
    async fn installed(self) -> Result<Vec<(String, String)>> {
        let printed = match self {
            Self::Apt => {
                output_of("dpkg-query", "dpkg", &["--show", "--showformat=${db:Status-Status} ${Package} ${Version}\n"])
                    .await?
            }
            Self::Dnf => {
                output_of("rpm", "rpm", &["--query", "--all", "--queryformat=installed %{NAME} %{EVR}\n"]).await?
            }
        };
        let printed = printed.or_error("listing the packages")?;
        let rows = printed.lines().filter_map(|line| line.strip_prefix("installed ")?.split_once(' '));
        Ok(rows.map(|(name, version)| (name.into(), version.into())).collect())
    }

    async fn version_of(self, name: &str) -> Result<Option<String>> {
        Ok(self.installed().await?.into_iter().find(|(known, _)| known == name).map(|(_, version)| version))
    }
}

pub async fn list(_: &HostContext<'_>, args: &Packages) -> Result<Done<PackageList>> {
    let glob = args.pattern.as_deref().map_or("*".into(), |it| {
        if it.contains(['*', '?']) { it.to_lowercase() } else { format!("*{}*", it.to_lowercase()) }
    });
    let pattern = if glob.matches('*').count() <= 8 { glob::Pattern::new(&glob).ok() } else { None };
    let pattern = pattern.ok_or_else(|| Error::invalid("the pattern is malformed", "Write it as in lib*-dev."))?;
    let mut all = Manager::find()?.0.installed().await?;
    all.retain(|(name, _)| pattern.matches(&name.to_lowercase()));
    all.sort();
    let shown = &all[..all.len().min(MAX_LISTED)];
    let text = shown
        .iter()
        .fold(format!("{} installed", all.len()), |text, (name, version)| format!("{text}\n{name} {version}"));
    let packages = shown.iter().cloned().map(|(name, version)| Package { name, version }).collect();
    Ok(Done::new(PackageList { packages, complete: shown.len() == all.len() }, text))
}

pub async fn info(_: &HostContext<'_>, args: &PackageInfo) -> Result<Done<PackageFacts>> {
    describe(&args.name).await.map(as_fields)
}

/// Only a package of that very name counts: both managers also read a name as a pattern.
async fn describe(name: &str) -> Result<PackageFacts> {
    let (manager, _) = Manager::find()?;
    let output = match manager {
        Manager::Apt => output_of("apt-cache", "apt", &["show", "--no-all-versions", "--", name]).await?,
        Manager::Dnf => output_of("dnf", "dnf", &["--quiet", "info", name]).await?,
    };
    let field = |record: &str, keys: &[&str]| {
        let pairs = record.lines().filter(|line| !line.starts_with(' ')).filter_map(|line| line.split_once(':'));
        pairs.filter(|(key, _)| keys.contains(&key.trim_end())).map(|(_, value)| value.trim().to_owned()).next()
    };
    let record =
        output.stdout.split("\n\n").find(|record| field(record, &["Package", "Name"]).as_deref() == Some(name));
    let record = record.ok_or_else(|| {
        Error::invalid(format!("there is no package {name}"), "Check its name; system_packages lists those installed.")
    })?;
    let installed = manager.version_of(name).await?;
    Ok(PackageFacts {
        name: name.into(),
        version: field(record, &["Version"]),
        summary: field(record, &["Summary", "Description", "Description-en"]),
        homepage: field(record, &["Homepage", "URL"]),
        installed: installed.is_some(),
        installed_version: installed,
    })
}

pub async fn install(_: &HostContext<'_>, PackageInstall { name }: &PackageInstall) -> Result<Done<Package>> {
    let ((manager, installer), mut pkexec) = (Manager::find()?, program::command("pkexec", "pkexec")?);
    if let Some(version) = describe(name).await?.installed_version {
        let text = format!("{name} {version} is installed already");
        return Ok(Done::new(Package { name: name.clone(), version }, text).read_back_on_host());
    }
    // To a file, and not ended with the call: an installer that is cut off leaves the system half changed.
    let log_path = paths::state_dir().join("package-install.log");
    let log = File::create(&log_path).and_then(|log| Ok((log.try_clone()?, log)));
    let (out, err) = log.map_err(|cause| Error::io(format_args!("write {}", log_path.display()), cause))?;
    let flags: &[&str] =
        if manager == Manager::Apt { &["install", "--yes", "--no-remove", "--"] } else { &["install", "--assumeyes"] };
    pkexec
        .arg("--disable-internal-agent")
        .arg(installer)
        .args(flags)
        .arg(name)
        .stdout(out)
        .stderr(err)
        .kill_on_drop(false);
    let status = pkexec.status().await.map_err(|cause| Error::io("run pkexec", cause))?.code();
    let log = String::from_utf8_lossy(&fs::read(&log_path).unwrap_or_default()).trim().to_owned();
    let ending = &log[log.ceil_char_boundary(log.len().saturating_sub(1000))..];
    let ask = "Ask them to install it themselves.";
    match (status, manager.version_of(name).await?) {
        (_, Some(version)) => {
            let text = format!("installed {name} {version}");
            Ok(Done::new(Package { name: name.clone(), version }, text).read_back_on_host())
        }
        (Some(PKEXEC_NOT_AUTHORISED), _) if log.contains("No authentication agent") => {
            Err(Error::refused(Refusal::NobodyToAsk, "polkit has no way to ask the person", ask))
        }
        (Some(PKEXEC_DISMISSED | PKEXEC_NOT_AUTHORISED), _) => Err(Error::refused(
            Refusal::Declined,
            format!("the person did not authorise installing {name}: {ending}"),
            ask,
        )),
        _ => Err(Error::new(Code::ActionFailed, format!("{name} was not installed: {ending}"), ask)
            .after(Delivery::DeliveredUnverified)),
    }
}
