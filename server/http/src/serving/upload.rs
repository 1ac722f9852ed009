//! Reads a multipart body as a stream. Files go to disk as they arrive, within limits on size and stalling.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use axum::body::Body;
use axum::extract::multipart::{Field, MultipartError};
use axum::extract::{DefaultBodyLimit, FromRequest, Multipart, Request};
use axum::http::{StatusCode, header};
use futures_util::{StreamExt, stream};
use vivarium_model::policy::mib;
use vivarium_store::Store;
use vivarium_store::objects::Blob;

use super::error::{Problem, Reply};
use super::spool::{Spool, too_large};

/// The limit on all text fields together.
const MAX_TEXT_BYTES: u64 = 2 << 20;
/// How much the parser may buffer while it looks for a boundary or the end of a part's headers.
const MAX_UNPARSED_BYTES: u64 = 4 << 20;
const MAX_PARTS: u32 = 10_000;
const MAX_FILES: u32 = 256;

/// The limit that made the server cut a body short.
#[derive(Clone, Copy, Debug, thiserror::Error)]
enum Cut {
    #[error("the upload stalled: nothing arrived for {0} seconds")]
    Stalled(u32),
    #[error("the multipart body is broken: no boundary or end of headers in {MAX_UNPARSED_BYTES} bytes")]
    Unparsed,
}

pub enum Value {
    Text(Vec<u8>),
    File { name: Vec<u8>, blob: Blob },
}

pub struct Upload<'a> {
    store: &'a Store,
    /// None if the request has no body.
    parts: Option<Multipart>,
    unparsed: Arc<AtomicU64>,
    used: Used,
}

#[derive(Default)]
struct Used {
    parts: u32,
    files: u32,
    text_bytes: u64,
    file_bytes: u64,
}

impl<'a> Upload<'a> {
    pub async fn start(store: &'a Store, request: Request) -> Reply<Self> {
        let (settings, unparsed) = (&store.installation.settings.service, Arc::new(AtomicU64::new(0)));
        let declared =
            request.headers().get(header::CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse::<u64>().ok());
        if declared > Some(mib(settings.max_upload_mib) + MAX_TEXT_BYTES + MAX_UNPARSED_BYTES) {
            return Err(too_large(store));
        }
        if axum::body::HttpBody::is_end_stream(request.body()) {
            return Ok(Self { store, parts: None, unparsed, used: Used::default() });
        }
        store.check_space(declared.unwrap_or_default())?;
        let mut request = request.map(|body| guarded(body, settings.upload_stall_seconds, unparsed.clone()));
        DefaultBodyLimit::disable().apply(&mut request);
        let parts = Multipart::from_request(request, &()).await.map_err(|_| {
            Problem::invalid("send the body as multipart/form-data with a boundary, as `curl -F file=@FILE` does")
        })?;
        Ok(Self { store, parts: Some(parts), unparsed, used: Used::default() })
    }

    /// Returns the next part and its field name. A part for which `is_file` holds is written to disk.
    pub async fn next(&mut self, is_file: impl Fn(&str) -> bool) -> Reply<Option<(String, Value)>> {
        let Some(parts) = &mut self.parts else { return Ok(None) };
        let Some(mut field) = parts.next_field().await.map_err(broken)? else { return Ok(None) };
        let name = field
            .name()
            .ok_or_else(|| Problem::invalid("a part of the multipart body has no readable name"))?
            .to_owned();
        self.used.parts += 1;
        self.used.files += u32::from(is_file(&name));
        if self.used.parts > MAX_PARTS || self.used.files > MAX_FILES {
            let said = format!("a submission has at most {MAX_FILES} files and {MAX_PARTS} fields");
            return Err(Problem::new(StatusCode::PAYLOAD_TOO_LARGE, said));
        }
        self.unparsed.store(0, Ordering::Relaxed);
        if is_file(&name) {
            let file_name = file_name(&field);
            let mut spool = Spool::new(self.store, self.used.file_bytes)?;
            while let Some(chunk) = field.chunk().await.map_err(broken)? {
                self.unparsed.store(0, Ordering::Relaxed);
                spool.write(&chunk).await?;
            }
            let blob = spool.finish().await?;
            self.used.file_bytes += blob.size;
            return Ok(Some((name, Value::File { name: file_name, blob })));
        }
        let mut text = Vec::new();
        while let Some(chunk) = field.chunk().await.map_err(broken)? {
            self.used.text_bytes += chunk.len() as u64;
            if self.used.text_bytes > MAX_TEXT_BYTES {
                let said = format!(
                    "the field {name:?} takes the options over {MAX_TEXT_BYTES} bytes; the sample goes in the field `file`"
                );
                return Err(Problem::new(StatusCode::PAYLOAD_TOO_LARGE, said));
            }
            text.extend(chunk);
        }
        Ok(Some((name, Value::Text(text))))
    }
}

fn guarded(body: Body, stall_seconds: u32, unparsed: Arc<AtomicU64>) -> Body {
    Body::from_stream(stream::unfold((body.into_data_stream(), unparsed), move |(mut chunks, unparsed)| async move {
        // The parser buffers every chunk that is ready before it returns any, so this yields between chunks.
        tokio::task::yield_now().await;
        let chunk = match tokio::time::timeout(Duration::from_secs(stall_seconds.into()), chunks.next()).await {
            Err(_) => Err(io::Error::other(Cut::Stalled(stall_seconds))),
            Ok(chunk) => chunk?.map_err(io::Error::other).and_then(|chunk| {
                let before = unparsed.fetch_add(chunk.len() as u64, Ordering::Relaxed);
                if before > MAX_UNPARSED_BYTES { Err(io::Error::other(Cut::Unparsed)) } else { Ok(chunk) }
            }),
        };
        Some((chunk, (chunks, unparsed)))
    }))
}

fn broken(error: MultipartError) -> Problem {
    let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |cause| cause.source());
    match causes.filter_map(|cause| cause.downcast_ref::<io::Error>()?.get_ref()?.downcast_ref::<Cut>()).next() {
        Some(cut @ Cut::Stalled(_)) => Problem::new(StatusCode::REQUEST_TIMEOUT, cut.to_string()),
        Some(cut) => Problem::invalid(cut.to_string()),
        None => Problem::invalid(format!("the multipart body is broken: {}", error.body_text())),
    }
}

fn file_name(field: &Field) -> Vec<u8> {
    field.headers().get(header::CONTENT_DISPOSITION).map(|value| name_in(value.as_bytes())).unwrap_or_default()
}

/// Returns the file name in a `Content-Disposition` header. The multipart parser handles only UTF-8 names, and not
/// `filename*`, which mail software sends.
pub fn name_in(mut disposition: &[u8]) -> Vec<u8> {
    let mut name = Vec::new();
    while let Some(equals) = disposition.iter().position(|byte| *byte == b'=') {
        let key = disposition[..equals]
            .rsplit(|byte| *byte == b';')
            .next()
            .unwrap_or_default()
            .trim_ascii()
            .to_ascii_lowercase();
        let mut rest = disposition[equals + 1..].trim_ascii_start().iter();
        let is_quoted = rest.as_slice().starts_with(b"\"") && rest.next().is_some();
        let mut value = Vec::new();
        while let Some(byte) = rest.next().filter(|byte| **byte != if is_quoted { b'"' } else { b';' }) {
            let is_escape = *byte == b'\\' && matches!(rest.as_slice(), [b'"' | b'\\', _, ..]);
            value.extend(if is_escape { rest.next() } else { Some(byte) });
        }
        match (&key[..], value.splitn(3, |byte| *byte == b'\'').nth(2)) {
            (b"filename*", Some(encoded @ [_, ..])) => return percent_encoding::percent_decode(encoded).collect(),
            (b"filename", _) => name = value,
            _ => {}
        }
        disposition = rest.as_slice();
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_come_through_as_clients_send_them() {
        assert_eq!(name_in(b"form-data; name=\"file\"; filename=\"a;b=\\\"c\xff.sh\""), b"a;b=\"c\xff.sh");
        assert_eq!(name_in(b"form-data; FileName=plain.sh; name=file"), b"plain.sh");
        assert_eq!(name_in(br#"form-data; filename="C:\dir\a.sh""#), br"C:\dir\a.sh");
        assert_eq!(name_in(b"form-data; filename=\"x\"; filename*=\"UTF-8''caf%C3%A9\""), "café".as_bytes());
        assert_eq!(name_in(b"form-data; filename*=; filename=x"), b"x");
    }
}
