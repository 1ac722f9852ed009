//! Generates the decoy credentials in the guest user's home from `vm-templates/decoys.toml`.

use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use data_encoding::BASE64;
use fastrand::Rng;
use ring::signature::{Ed25519KeyPair, KeyPair};
use serde::Deserialize;
use vivarium_model::evidence::Decoy;
use vivarium_model::protocol::HomeFile;

use super::pattern;
use crate::templates::TEMPLATES;

const FILE: &str = "decoys.toml";
const AGE_SECONDS: std::ops::Range<u64> = 20 * 86_400..500 * 86_400;
const KEY_LINE_CHARACTERS: usize = 70;
/// In an OpenSSH Ed25519 key, the private half lies in the first characters of this line. The public half follows it.
const PRIVATE_LINE: usize = 3;
const PRIVATE_CHARACTERS: usize = 47;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Templates {
    password: String,
    decoy: Vec<Template>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Template {
    what: String,
    path: String,
    /// The path at which Windows programs keep the file, if that differs.
    windows_path: Option<String>,
    secrets: Vec<String>,
    content: String,
}

/// Returns the decoy files, the user's password and a list of all secrets. If a Windows `profile` is given, the files
/// are placed in it.
pub fn draw(profile: Option<&str>, rng: &mut Rng) -> Result<(Vec<HomeFile>, String, Vec<Decoy>)> {
    let text = TEMPLATES
        .get_file(FILE)
        .and_then(|file| file.contents_utf8())
        .context("vm-templates/decoys.toml is missing")?;
    let templates: Templates = toml::from_str(text).context(FILE)?;
    let password = pattern::draw(&templates.password, rng)?.0;
    let mut decoys = vec![Decoy { what: "login password".into(), path: None, secret: password.clone() }];
    let mut files = Vec::new();
    let mut place = |what: &str, path: &str, content: String, secrets: Vec<String>, rng: &mut Rng| {
        decoys.extend(secrets.into_iter().map(|secret| Decoy { what: what.into(), path: Some(path.into()), secret }));
        let path = profile.map_or(path.into(), |profile| format!("{profile}/{path}"));
        files.push(HomeFile { path, content, age: Duration::from_secs(rng.u64(AGE_SECONDS)) });
    };
    for Template { what, path, windows_path, secrets, content } in templates.decoy {
        let path = windows_path.filter(|_| profile.is_some()).unwrap_or(path);
        let secrets = secrets.iter().map(|secret| Ok(pattern::draw(secret, rng)?.0)).collect::<Result<Vec<_>>>()?;
        let content = secrets.iter().fold(content, |content, secret| content.replacen("SECRET", secret, 1));
        place(&what, &path, content, secrets, rng);
    }
    let lines = ssh_key(rng)?;
    let content =
        ["BEGIN", "END"].map(|edge| format!("-----{edge} OPENSSH PRIVATE KEY-----\n")).join(&(lines.join("\n") + "\n"));
    place("SSH key", ".ssh/id_ed25519", content, vec![lines[PRIVATE_LINE][..PRIVATE_CHARACTERS].into()], rng);
    Ok((files, password, decoys))
}

/// Generates a key that ssh accepts, since a sample may test it before stealing it. Returns its lines of base64.
fn ssh_key(rng: &mut Rng) -> Result<Vec<String>> {
    let seed: [u8; 32] = std::array::from_fn(|_| rng.u8(..));
    let pair = Ed25519KeyPair::from_seed_unchecked(&seed).map_err(|error| anyhow!("no key: {error}"))?;
    let counted = |parts: &[&[u8]]| -> Vec<u8> {
        parts.iter().flat_map(|part| [&(part.len() as u32).to_be_bytes(), *part].concat()).collect()
    };
    let (public, check) = (counted(&[b"ssh-ed25519", pair.public_key().as_ref()]), rng.u32(..).to_be_bytes());
    let mut private =
        [&check[..], &check, &public, &counted(&[&[&seed, pair.public_key().as_ref()].concat(), b"work"])].concat();
    private.extend((1..=7).take(private.len().next_multiple_of(8) - private.len()));
    let key =
        [b"openssh-key-v1\0", &counted(&[b"none", b"none", b""])[..], &[0, 0, 0, 1], &counted(&[&public, &private])]
            .concat();
    Ok(BASE64
        .encode(&key)
        .as_bytes()
        .chunks(KEY_LINE_CHARACTERS)
        .map(|line| String::from_utf8_lossy(line).into())
        .collect())
}
