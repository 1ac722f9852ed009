//! Reads Outlook's MSG format: a compound file with a stream for each long property and a storage for each attachment.

use std::collections::BTreeMap;
use std::io::{Cursor, Write};
use std::time::SystemTime;

use anyhow::Result;

use super::mapi::{ATTACHMENT_DATA, Mail, OBJECT, Properties, TIME};
use crate::case::Case;
use crate::documents::compound::{MAIL_PROPERTY, Streams};

const SHORT_PROPERTIES: &str = "__properties_version1.0";
/// The storage that holds an attached mail or object, inside the attachment's storage.
const ATTACHED: &str = "__substg1.0_3701000D/";
const INTEGER: u16 = 3;

pub fn open(case: &mut Case, streams: &Streams) -> Result<()> {
    let mut storages = BTreeMap::<&str, (Properties, Vec<_>)>::new();
    for (path, content) in streams.iter() {
        let (storage, name) = path.split_once('/').unwrap_or(("", path));
        let (properties, attached) = storages.entry(storage).or_default();
        match name.strip_prefix(ATTACHED) {
            Some(inner) => attached.push((inner, content)),
            None => add(properties, name, content),
        }
    }
    let rebuilt = storages.values().map(|(_, attached)| rebuild(attached)).collect::<Result<Vec<_>>>()?;
    let mut mail = Mail::default();
    for ((storage, (mut properties, _)), attached) in storages.into_iter().zip(&rebuilt) {
        properties.0.extend(attached.as_deref().map(|attached| (ATTACHMENT_DATA, (OBJECT, attached))));
        match storage {
            "" => mail.own = properties,
            _ if storage.starts_with("__recip") => mail.recipients.push(properties),
            _ if storage.starts_with("__attach") => mail.attachments.push(properties),
            _ => {}
        }
    }
    mail.report(case)
}

fn add<'a>(properties: &mut Properties<'a>, name: &str, content: &'a [u8]) {
    if name == SHORT_PROPERTIES {
        // The stream's header varies in length, so the fixed-size entries are read from the end.
        for entry in content.rchunks_exact(16) {
            let [kind, id] = [0, 2].map(|at| u16::from_le_bytes([entry[at], entry[at + 1]]));
            if [INTEGER, TIME].contains(&kind) {
                properties.0.entry(id).or_insert((kind, &entry[8..if kind == TIME { 16 } else { 12 }]));
            }
        }
    } else if let Some(Ok(tag)) = name.strip_prefix(MAIL_PROPERTY).map(|tag| u32::from_str_radix(tag, 16)) {
        properties.0.insert((tag >> 16) as u16, (tag as u16, content));
    }
}

/// Rebuilds a storage as a standalone compound file. Its timestamps are fixed, so that its hash is reproducible.
fn rebuild(streams: &[(&str, &[u8])]) -> Result<Option<Vec<u8>>> {
    if streams.is_empty() {
        return Ok(None);
    }
    let mut file = cfb::CompoundFile::create_with_version(cfb::Version::V3, Cursor::new(Vec::new()))?;
    for (path, content) in streams {
        path.rsplit_once('/').map(|(storage, _)| file.create_storage_all(storage)).transpose()?;
        let mut stream = file.create_stream(path)?;
        stream.write_all(content)?;
        stream.flush()?;
    }
    let storages: Vec<_> =
        file.walk().filter(|entry| entry.is_storage()).map(|entry| entry.path().to_owned()).collect();
    for storage in storages {
        file.set_created_time(&storage, SystemTime::UNIX_EPOCH)?;
        file.set_modified_time(&storage, SystemTime::UNIX_EPOCH)?;
    }
    file.flush()?;
    Ok(Some(file.into_inner().into_inner()))
}
