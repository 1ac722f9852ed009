//! Parses HTTP/1 requests and their responses from the two directions of a connection.

use std::borrow::Cow;
use std::io::Read;

use httparse::{EMPTY_HEADER, Header, Status};
use memchr::memmem;
use vivarium_model::hash::Sha256;
use vivarium_model::report::HttpExchange;
use vivarium_model::text::{from_bytes, shorten};

use super::stream::Stretch;

const MAX_HEADERS: usize = 200;
const HEADERS_SHOWN: usize = 40;
const MAX_VALUE_CHARACTERS: usize = 1024;
const MAX_URL_CHARACTERS: usize = 8192;
const MAX_BODY_BYTES_SHOWN: usize = 16 << 10;
const METHODS: [&str; 8] = ["GET ", "POST ", "PUT ", "HEAD ", "DELETE ", "PATCH ", "OPTIONS ", "CONNECT "];

/// Returns a connection's exchanges. `server` is the host and port to use if a request names none. Only the first
/// `in_full` exchanges keep their headers and body.
pub fn exchanges(
    sent: &[Stretch],
    received: &[Stretch],
    scheme: &str,
    server: &str,
    in_full: usize,
) -> Vec<HttpExchange> {
    let mut exchanges = Vec::new();
    let mut responses = received.first().map_or(&[][..], |first| &first.bytes);
    for (index, stretch) in sent.iter().enumerate() {
        let mut at = 0;
        while at < stretch.bytes.len() {
            let Some((mut exchange, length)) = request(&stretch.bytes[at..], scheme, server, exchanges.len() < in_full)
            else {
                // After a loss, or in a capture that began late, the next request lies somewhere ahead.
                let Some(next) = next_request(&stretch.bytes, at + 1) else { break };
                (at, responses) = (next, &[]);
                continue;
            };
            exchange.origin = stretch.origin_at(at);
            // Past a loss there is no telling which response belongs to which request.
            responses = if index == 0 { response(responses, &mut exchange).unwrap_or_default() } else { &[] };
            exchanges.push(exchange);
            at += length;
        }
    }
    exchanges
}

fn next_request(bytes: &[u8], from: usize) -> Option<usize> {
    let rest = bytes.get(from..)?;
    let mut searched = 0;
    memmem::find_iter(rest, b" HTTP/1.").find_map(|version| {
        let start = std::mem::replace(&mut searched, version);
        let line = start + memchr::memrchr(b'\n', &rest[start..version]).map_or(0, |end| end + 1);
        METHODS
            .iter()
            .filter_map(|method| memmem::rfind(&rest[line..version], method.as_bytes()))
            .max()
            .map(|at| from + line + at)
    })
}

fn header(headers: &[Header], name: &str) -> Option<String> {
    let found = headers.iter().find(|header| header.name.eq_ignore_ascii_case(name))?;
    Some(shorten(from_bytes(found.value).trim(), MAX_VALUE_CHARACTERS))
}

/// Returns the request and its length. A request with truncated headers still counts.
fn request(bytes: &[u8], scheme: &str, server: &str, is_in_full: bool) -> Option<(HttpExchange, usize)> {
    let mut room = [EMPTY_HEADER; MAX_HEADERS];
    let mut head = httparse::Request::new(&mut room);
    let parsed = head.parse(bytes);
    let (method, target, _) = (head.method?, head.path?, head.version?);
    let head_length = match parsed {
        Ok(Status::Complete(length)) => length,
        Ok(Status::Partial) => bytes.len(),
        // Hand-written clients send invalid headers, and their requests must still be reported.
        Err(_) => memmem::find(bytes, b"\r\n\r\n").map_or(bytes.len(), |end| end + 4),
    };
    let headers: Vec<_> = head.headers.iter().copied().take_while(|header| !header.name.is_empty()).collect();
    let (body, body_length) = body(&bytes[head_length..], &headers, false);
    let host = header(&headers, "host").filter(|host| !host.is_empty()).unwrap_or_else(|| server.into()).to_lowercase();
    let host = host.strip_suffix(if scheme == "https" { ":443" } else { ":80" }).unwrap_or(&host);
    let url = if target.starts_with('/') { format!("{scheme}://{host}{target}") } else { target.into() };
    let shown = |header: &Header| {
        (shorten(header.name, MAX_VALUE_CHARACTERS), shorten(&from_bytes(header.value), MAX_VALUE_CHARACTERS))
    };
    let exchange = HttpExchange {
        method: shorten(method, 32),
        url: shorten(&url, MAX_URL_CHARACTERS),
        headers: headers.iter().take(if is_in_full { HEADERS_SHOWN } else { 0 }).map(shown).collect(),
        body: if is_in_full { readable(&body, &headers) } else { String::new() },
        body_size: body.len() as u64,
        ..HttpExchange::default()
    };
    Some((exchange, head_length + body_length))
}

fn readable(body: &[u8], headers: &[Header]) -> String {
    let mut plain = Vec::new();
    if header(headers, "content-encoding").is_some_and(|encoding| encoding.eq_ignore_ascii_case("gzip")) {
        // What was unpacked before an error is still worth showing.
        let _ = flate2::read::GzDecoder::new(body).take(MAX_BODY_BYTES_SHOWN as u64).read_to_end(&mut plain);
    }
    from_bytes(if plain.is_empty() { &body[..body.len().min(MAX_BODY_BYTES_SHOWN)] } else { &plain })
}

/// Adds the response to its exchange, and returns what follows it.
fn response<'a>(mut bytes: &'a [u8], exchange: &mut HttpExchange) -> Option<&'a [u8]> {
    loop {
        let mut room = [EMPTY_HEADER; MAX_HEADERS];
        let mut head = httparse::Response::new(&mut room);
        let Status::Complete(length) = head.parse(bytes).ok()? else { return None };
        bytes = &bytes[length..];
        let status = head.code?;
        if status == 100 || status == 103 {
            continue;
        }
        (exchange.status, exchange.response_type) = (Some(status), header(head.headers, "content-type"));
        if ["HEAD", "CONNECT"].contains(&exchange.method.as_str()) || [101, 204, 304].contains(&status) {
            return Some(bytes);
        }
        let (body, length) = body(bytes, head.headers, true);
        (exchange.response_size, exchange.response_sha256) =
            (body.len() as u64, (!body.is_empty()).then(|| Sha256::of(&body)));
        return bytes.get(length..);
    }
}

/// Returns as much of the body as is present, and how many bytes of the stream it took up.
fn body<'a>(bytes: &'a [u8], headers: &[Header], lasts_until_close: bool) -> (Cow<'a, [u8]>, usize) {
    if header(headers, "transfer-encoding").is_some_and(|encoding| encoding.to_lowercase().contains("chunked")) {
        let (mut body, mut rest) = (Vec::new(), bytes);
        while let Ok(Status::Complete((line, size))) = httparse::parse_chunk_size(rest) {
            let (chunk, later) = rest[line..].split_at((size as usize).min(rest.len() - line));
            body.extend_from_slice(chunk);
            rest = later.strip_prefix(b"\r\n").unwrap_or(later);
            if size == 0 {
                break;
            }
        }
        return (body.into(), bytes.len() - rest.len());
    }
    let stated = header(headers, "content-length").and_then(|length| length.parse().ok());
    let length = stated.unwrap_or(if lasts_until_close { usize::MAX } else { 0 }).min(bytes.len());
    (bytes[..length].into(), length)
}
