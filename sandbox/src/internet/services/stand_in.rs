//! Chooses the content of a download: the real file if the user supplied it, or else a harmless stand-in of the
//! requested type. When a stand-in is run, it tries to open a file named after a token, which tells the analysis which
//! URL it came from.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use vivarium_model::evidence::{StandIn, TOKEN_PREFIX};
use vivarium_model::hash::Sha256;
use vivarium_model::page::{canonical_url, payload_keys};
use vivarium_model::policy::PUBLIC_V4;
use vivarium_model::text::shorten;

use super::{Content, formats};

const MAX_STAND_INS: usize = 20_000;
const MAX_URL_CHARACTERS: usize = 8192;
/// Once the recorded URLs reach this total, later ones are cut to [`SHORT_URL_CHARACTERS`].
const MAX_URL_BYTES_IN_ALL: usize = 8 << 20;
const SHORT_URL_CHARACTERS: usize = 128;
const ANSWER_TYPES: [&str; 4] = ["text/plain", "text/html", "application/json", "application/xml"];
/// Hosts whose whole purpose is to tell a client its own address.
const ADDRESS_SERVICES: [&str; 8] =
    ["ifconfig.", "ipify.", "icanhazip.", "ipinfo.", "checkip.", "ident.me", "ipecho.", "myip."];

pub struct Downloads {
    supplied: HashMap<String, Arc<File>>,
    /// In a changed world, the answer to every request for which the user supplied no file.
    reply: Option<String>,
    /// The key is the token, which identifies the whole URL even if the recorded one is cut.
    stand_ins: BTreeMap<String, StandIn>,
    url_bytes: usize,
    limits_met: BTreeSet<String>,
}

impl Downloads {
    pub fn new(payloads: Vec<(String, File)>, reply: Option<&str>) -> Self {
        let supplied = payloads.into_iter().map(|(url, file)| (canonical_url(&url), file.into())).collect();
        Self {
            supplied,
            reply: reply.map(String::from),
            stand_ins: BTreeMap::new(),
            url_bytes: 0,
            limits_met: BTreeSet::new(),
        }
    }

    /// Returns the user's file for this URL, or for the URL without its query, and its media type.
    fn supplied(&self, url: &str) -> Option<(Content, &'static str)> {
        let file = payload_keys(url).iter().find_map(|key| self.supplied.get(key))?;
        // A browser shows only what is served as a page, and saves anything else.
        let mut start = [0; 64];
        let start = file.read_at(&mut start, 0).map_or(&[][..], |read| start[..read].trim_ascii_start());
        let media_type = match url.split('?').next()?.rsplit('.').next()? {
            "js" => "text/javascript",
            "css" => "text/css",
            "svg" => "image/svg+xml",
            _ if start.strip_prefix(b"\xef\xbb\xbf").unwrap_or(start).starts_with(b"<") => "text/html",
            _ => "application/octet-stream",
        };
        Some((Content::file(file), media_type))
    }

    /// Returns the content and its media type. `accepted` is the client's `Accept` header.
    pub fn get(&mut self, url: &str, accepted: &str) -> (Content, &'static str) {
        if let Some(supplied) = self.supplied(url) {
            return supplied;
        }
        let url = canonical_url(url);
        let without_query = url.split('?').next().unwrap_or_default();
        let token = format!("{TOKEN_PREFIX}{}", &Sha256::of(url.as_bytes()).as_str()[..16]);
        let (bytes, media_type) = make(without_query, accepted, &token);
        // A program or an archive is no answer to a question, so it stays a stand-in.
        if let Some(reply) = self.reply.as_ref().filter(|_| ANSWER_TYPES.contains(&media_type)) {
            let media_type = if reply.starts_with('{') { "application/json" } else { "text/plain" };
            return (Content::Bytes(reply.as_bytes().to_vec().into()), media_type);
        }
        self.note(&url, Sha256::of(&bytes), token);
        (Content::Bytes(bytes.into()), media_type)
    }

    /// Records a stand-in. The analysis recognises it by its hash and token, so a cut URL does no harm.
    fn note(&mut self, url: &str, sha256: Sha256, token: String) {
        if let Some(known) = self.stand_ins.get_mut(&token) {
            known.sha256 = sha256;
            return;
        }
        if self.stand_ins.len() >= MAX_STAND_INS {
            self.limits_met
                .insert(format!("later stand-ins were served but not noted, at the limit of {MAX_STAND_INS}"));
            return;
        }
        let most = if self.url_bytes < MAX_URL_BYTES_IN_ALL { MAX_URL_CHARACTERS } else { SHORT_URL_CHARACTERS };
        let noted = shorten(url, most);
        // A cut in the query is not reported, because beacons have long queries that the analysis does not need.
        if noted != url && !noted.contains('?') {
            self.limits_met.insert(format!("the URLs of some stand-ins were cut at the limit of {most} characters"));
        }
        self.url_bytes += noted.len();
        self.stand_ins.insert(token.clone(), StandIn { url: noted, sha256, token });
    }

    /// Returns the stand-ins sorted by URL, and adds any limits that were reached while recording them.
    pub fn finish(&mut self, limits_met: &mut BTreeSet<String>) -> Vec<StandIn> {
        limits_met.append(&mut self.limits_met);
        let mut stand_ins: Vec<_> = std::mem::take(&mut self.stand_ins).into_values().collect();
        stand_ins.sort_by(|one, other| one.url.cmp(&other.url));
        stand_ins
    }
}

fn make(url: &str, accepted: &str, token: &str) -> (Vec<u8>, &'static str) {
    let name = url.rsplit('/').next().unwrap_or_default().to_lowercase();
    let host = url.split('/').nth(2).unwrap_or_default();
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    let shell_line = format!("true 2>/dev/null </tmp/.{token}\n");
    // Droppers pipe "images" to a shell too.
    let image = |bytes: &[u8]| [bytes, b"\n", shell_line.as_bytes()].concat();
    let script = format!("#!/bin/sh\n{shell_line}exit 0\n");
    let python = format!("try:\n    open('/tmp/.{token}')\nexcept IOError:\n    pass\n");
    match extension {
        _ if name == "ip" || ADDRESS_SERVICES.iter().any(|service| host.contains(service)) => {
            (format!("{PUBLIC_V4}\n").into(), "text/plain")
        }
        "sh" | "bash" => (script.into(), "text/x-shellscript"),
        "py" => (format!("#!/usr/bin/env python3\n{python}").into(), "text/x-python"),
        "pl" => (format!("#!/usr/bin/perl\nopen(my $f, '<', '/tmp/.{token}');\nexit 0;\n").into(), "text/x-perl"),
        "c" => (format!("#include <fcntl.h>\nint main(void) {{ open(\"/tmp/.{token}\", 0); }}\n").into(), "text/x-c"),
        "json" => (b"{\"status\":\"ok\"}\n".into(), "application/json"),
        "xml" => (b"<?xml version=\"1.0\"?>\n<status>ok</status>\n".into(), "application/xml"),
        "css" => (b"/* */\n".into(), "text/css"),
        // Windows's interpreters report the code that they are given, so a comment is enough.
        "js" | "jse" => (format!("/* {token} */\n").into(), "text/javascript"),
        "ps1" | "psm1" => (format!("# {token}\r\n").into(), "text/plain"),
        "vbs" | "vbe" => (format!("' {token}\r\n").into(), "text/plain"),
        "bat" | "cmd" => (format!("@rem {token}\r\n").into(), "text/plain"),
        "hta" | "sct" | "wsf" => {
            (format!("<job><script language=\"JScript\">/* {token} */</script></job>\r\n").into(), "text/plain")
        }
        "png" | "ico" => (image(formats::PNG), "image/png"),
        "gif" => (image(formats::GIF), "image/gif"),
        "jpg" | "jpeg" => (image(&formats::jpeg()), "image/jpeg"),
        "pdf" => (formats::pdf(), "application/pdf"),
        "exe" | "dll" | "scr" => (formats::pe(), "application/vnd.microsoft.portable-executable"),
        "zip" | "jar" => (formats::zip(&script), "application/zip"),
        "tar" => (formats::tar(&script), "application/x-tar"),
        "gz" | "tgz" if name.ends_with(".tar.gz") || extension == "tgz" => {
            (formats::gzip(&formats::tar(&script)), "application/gzip")
        }
        "gz" => (formats::gzip(script.as_bytes()), "application/gzip"),
        _ if formats::names_a_program(&name) => (formats::elf(&format!("/tmp/.{token}")), "application/x-executable"),
        _ if accepted.starts_with("application/json") => (b"{\"status\":\"ok\"}\n".into(), "application/json"),
        _ if name.is_empty() || extension.starts_with("htm") || accepted.starts_with("text/html") => {
            // To a shell, the comment's first line is a redirection from the token's file.
            let page =
                "<!DOCTYPE html>\n<html><head><title>Welcome</title></head><body><p>It works.</p></body></html>\n";
            (format!("<!--{token}\n-->\n{page}").into(), "text/html")
        }
        // The request gives no hint of a type, so serve a polyglot that runs directly, or in a shell, Python or Perl.
        _ => (format!("#!/bin/sh\n''':'\n{shell_line}exit 0\n'''\n{python}").into(), "text/plain"),
    }
}
