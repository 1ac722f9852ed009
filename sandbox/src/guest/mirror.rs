//! Configures the mirrors for building guests. It ignores the host's package sources and keys, so that any
//! distribution can build a guest.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

const DEBIAN: &str = "http://deb.debian.org/debian";
const CONDA_FORGE: &str = "https://conda.anaconda.org/conda-forge";
/// The archive, security and release keys of Debian 12 and 13, from the package debian-archive-keyring.
const DEBIAN_KEYS: &str = include_str!("debian-archive-keys.asc");

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Mirror {
    url: Option<String>,
    /// An empty string means that the mirror has no security updates.
    security_url: Option<String>,
    /// A file of armoured keys, for a mirror that signs its own indexes.
    keys: Option<PathBuf>,
    conda_forge_url: Option<String>,
}

impl Mirror {
    pub fn check(&self) -> Result<()> {
        let security_url = self.security_url.as_ref().filter(|url| !url.is_empty());
        let conda_forge_url = self.conda_forge_url.as_ref();
        for (name, url) in
            [("url", self.url.as_ref()), ("security_url", security_url), ("conda_forge_url", conda_forge_url)]
        {
            let is_url = |url: &String| {
                url.split_once("://")
                    .is_some_and(|(scheme, rest)| ["http", "https"].contains(&scheme) && !rest.is_empty())
                    && !url.contains(char::is_whitespace)
            };
            ensure!(url.is_none_or(is_url), "mirror.{name} must look like {DEBIAN}");
        }
        Ok(())
    }

    /// Returns apt's sources in deb822 format, with the signing keys embedded.
    pub(super) fn sources(&self, suite: &str) -> Result<String> {
        let keys = self.keys()?;
        let keys: String =
            keys.trim().lines().map(|line| format!("\n {}", if line.is_empty() { "." } else { line })).collect();
        let url = self.url.as_deref().unwrap_or(DEBIAN).trim_end_matches('/');
        let security_url = self.security_url.clone().unwrap_or_else(|| format!("{url}-security"));
        // dash is built from its source, with a tracer.
        let archives = [(url, suite), (&security_url, &format!("{suite}-security"))];
        let stanza = |(url, suite)| {
            format!("Types: deb deb-src\nURIs: {url}\nSuites: {suite}\nComponents: main\nSigned-By:{keys}\n\n")
        };
        Ok(archives.into_iter().filter(|(url, _)| !url.is_empty()).map(stanza).collect())
    }

    /// Returns a line for each package of conda-forge, with its address and its hash.
    pub(super) fn downloads(&self, packages: &BTreeMap<String, String>) -> String {
        let url = self.conda_forge_url.as_deref().unwrap_or(CONDA_FORGE).trim_end_matches('/');
        packages.iter().map(|(path, sha256)| format!("{url}/{path} {sha256}\n")).collect()
    }

    fn keys(&self) -> Result<String> {
        let Some(path) = &self.keys else { return Ok(DEBIAN_KEYS.into()) };
        let file = fs::read(path).with_context(|| format!("cannot read mirror.keys, {}", path.display()))?;
        let file = vivarium_model::text::from_bytes(&file);
        let start = file.find("-----BEGIN PGP PUBLIC KEY BLOCK-----").with_context(|| {
            format!("mirror.keys: {} holds no armoured key; `gpg --export --armor` writes one", path.display())
        })?;
        Ok(file[start..].into())
    }
}

/// Returns the network settings of the host's apt, if it has one: its proxies, and whether to check an index's dates.
pub(super) fn network_settings() -> String {
    let dump = Command::new("apt-config").arg("dump").stderr(Stdio::null()).output();
    let settings = dump.map(|output| String::from_utf8_lossy(&output.stdout).into_owned()).unwrap_or_default();
    let is_wanted = |line: &&str| line.starts_with("Acquire::http") || line.starts_with("Acquire::Check-");
    settings.lines().filter(is_wanted).chain(["Acquire::Retries \"3\";\n"]).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn archives(settings: &str) -> Vec<String> {
        let sources = toml::from_str::<Mirror>(settings).unwrap().sources("bookworm").unwrap();
        sources.lines().filter_map(|line| Some(line.strip_prefix("URIs: ")?.to_owned())).collect()
    }

    #[test]
    fn a_mirror_takes_the_place_of_both_of_debians_archives() {
        assert_eq!(archives(""), [DEBIAN, "http://deb.debian.org/debian-security"]);
        assert_eq!(
            archives("url = 'http://m.test/debian/'"),
            ["http://m.test/debian", "http://m.test/debian-security"]
        );
        assert_eq!(
            archives("url = 'http://m.test/d'\nsecurity_url = 'http://s.test'"),
            ["http://m.test/d", "http://s.test"]
        );
        assert_eq!(archives("url = 'http://m.test/d'\nsecurity_url = ''"), ["http://m.test/d"]);
    }

    #[test]
    fn what_is_no_address_is_refused() {
        for url in ["m.test/debian", "", "http://", "http://m.test\\nTrusted: yes"] {
            assert!(toml::from_str::<Mirror>(&format!("url = \"{url}\"")).unwrap().check().is_err(), "{url}");
        }
    }

    #[test]
    fn keys_saved_on_windows_are_the_same_keys() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let mirror = Mirror { keys: Some(file.path().into()), ..Mirror::default() };
        fs::write(&file, format!("\u{feff}{}", DEBIAN_KEYS.replace('\n', "\r\n"))).unwrap();
        assert_eq!(mirror.sources("bookworm").unwrap(), Mirror::default().sources("bookworm").unwrap());
        fs::write(&file, b"\x99\x02\x0d\x04").unwrap();
        assert!(mirror.sources("bookworm").unwrap_err().to_string().contains("--armor"));
    }
}
