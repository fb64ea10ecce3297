//! A session's language. A locale that the machine lacks is compiled for the session alone.

use std::{fs, path::Path, process::Command};

use aquarium_protocols::{Error, Result};

use crate::base::paths;

const SOURCES: &str = "/usr/share/i18n/locales";
/// Where a language's code is not that of its largest country.
const USUAL: &[&str] = &["ar_EG", "cs_CZ", "da_DK", "el_GR", "en_US", "ko_KR", "sv_SE", "uk_UA", "zh_CN"];

/// The one of `known` that a name such as `de_DE` or `de` means.
fn meant_by<'a>(name: &str, known: &'a [String]) -> Option<&'a String> {
    let of_language = || known.iter().filter(|it| it.split('_').next() == Some(name) && !it.contains('@'));
    let is_usual = |it: &&String| USUAL.contains(&it.as_str()) || it.ends_with(&name.to_uppercase());
    known.iter().find(|it| *it == name).or_else(|| of_language().find(is_usual)).or_else(|| of_language().min())
}

/// The variables that put apps in a locale. `dir` is a folder that they can read.
pub(super) fn variables(name: &str, dir: &Path) -> Result<Vec<(&'static str, String)>> {
    let listed = Command::new("locale").arg("-a").output().map(|it| it.stdout).unwrap_or_default();
    let listed = String::from_utf8_lossy(&listed);
    let installed: Vec<String> = listed.lines().filter_map(|it| it.strip_suffix(".utf8")).map(Into::into).collect();
    let sources = fs::read_dir(SOURCES).into_iter().flatten().flatten().flat_map(|it| it.file_name().into_string());
    let known: Vec<String> = installed.iter().cloned().chain(sources).collect();
    let Some(locale) = meant_by(name, &known) else {
        return Err(match Path::new(SOURCES).exists() {
            true => Error::invalid(format!("there is no locale {name}"), format!("{SOURCES} lists them.")),
            false => Error::missing(&format!("the locale {name}"), "locales"),
        });
    };
    let full = format!("{locale}.UTF-8");
    let mut variables = vec![("LANG", full.clone()), ("LC_ALL", full.clone()), ("LANGUAGE", locale.clone())];
    if !installed.contains(locale) {
        paths::make_private_dir(dir)?;
        let made = Command::new("localedef").args(["-i", locale, "-f", "UTF-8"]).arg(dir.join(&full)).output();
        let made = made.map_err(|cause| Error::io("run localedef", cause))?;
        if !dir.join(&full).join("LC_CTYPE").exists() {
            return Err(Error::io(format_args!("make the locale {locale}"), String::from_utf8_lossy(&made.stderr)));
        }
        variables.push(("LOCPATH", dir.display().to_string()));
    }
    Ok(variables)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_language_alone_means_its_usual_country() {
        let known = ["de_AT", "de_DE@euro", "de_DE", "en_GB", "en_US", "ja_JP"].map(String::from);
        let meant =
            ["de", "de_AT", "en", "ja", "de_JP", "xx"].map(|it| meant_by(it, &known).map_or("", String::as_str));
        assert_eq!(meant, ["de_DE", "de_AT", "en_US", "ja_JP", "", ""]);
    }
}
