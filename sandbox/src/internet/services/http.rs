//! The simulated HTTP/1 server. It answers every well-formed request with success.

use std::hash::BuildHasher;

use super::{Exchange, Next, Service};

const MAX_REMEMBERED_REQUESTS: usize = 1_000_000;
const MAX_HEADERS: usize = 200;

struct Request {
    method: String,
    url: String,
    accepted: String,
    closes: bool,
    body: Body,
}

/// What is left of a request's body. Its bytes are in the capture, so here they are only skipped.
enum Body {
    Counted(u64),
    ChunkSize,
    Chunk(u64),
    Trailers,
}

#[derive(Default)]
pub struct Http {
    request: Option<Request>,
}

impl Service for Http {
    fn advance(&mut self, exchange: &mut Exchange) -> Next {
        loop {
            let mut request = match self.request.take().map_or_else(|| read_head(exchange), |request| Ok(Some(request)))
            {
                Ok(Some(request)) => request,
                Ok(None) => return Next::Continue,
                Err(_) => {
                    exchange.reply("HTTP/1.1 400 Bad Request\r\nContent-Length: 0\r\nConnection: close\r\n");
                    return Next::Close;
                }
            };
            if !skip_body(&mut request.body, exchange) {
                self.request = Some(request);
                return Next::Continue;
            }
            if request.method == "CONNECT" {
                exchange.reply("HTTP/1.1 200 Connection established\r\n");
                return Next::StartOver;
            }
            respond(&request, exchange);
            if request.closes {
                return Next::Close;
            }
        }
    }

    fn held_bytes(&self) -> usize {
        self.request.as_ref().map_or(0, |request| request.method.len() + request.url.len() + request.accepted.len())
    }
}

fn read_head(exchange: &mut Exchange) -> Result<Option<Request>, httparse::Error> {
    if exchange.input.is_empty() || !exchange.may_answer() {
        return Ok(None);
    }
    let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
    let mut head = httparse::Request::new(&mut headers);
    let httparse::Status::Complete(length) = head.parse(exchange.input)? else { return Ok(None) };
    let header = |name: &str| {
        let found = head.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name));
        found.map(|header| String::from_utf8_lossy(header.value).trim().to_lowercase()).unwrap_or_default()
    };
    let (place, target) = (exchange.place, head.path.unwrap_or_default());
    let host = Some(header("host"))
        .filter(|host| !host.is_empty())
        .unwrap_or_else(|| format!("{}:{}", place.host, place.address.port()));
    let scheme = if place.is_encrypted { "https" } else { "http" };
    let is_chunked = header("transfer-encoding").contains("chunked");
    let request = Request {
        method: head.method.unwrap_or_default().to_uppercase(),
        url: if target.starts_with('/') { format!("{scheme}://{host}{target}") } else { target.into() },
        accepted: header("accept"),
        closes: header("connection") == "close" || (head.version == Some(0) && header("connection") != "keep-alive"),
        body: if is_chunked { Body::ChunkSize } else { Body::Counted(header("content-length").parse().unwrap_or(0)) },
    };
    if header("expect") == "100-continue" {
        exchange.reply("HTTP/1.1 100 Continue\r\n");
    }
    exchange.input.drain(..length);
    Ok(Some(request))
}

/// Returns whether the body has ended.
fn skip_body(body: &mut Body, exchange: &mut Exchange) -> bool {
    loop {
        match body {
            Body::Counted(0) => return true,
            Body::Chunk(0) => *body = Body::ChunkSize,
            Body::Counted(_) | Body::Chunk(_) if exchange.input.is_empty() => return false,
            Body::Counted(left) | Body::Chunk(left) => {
                let skipped = (*left).min(exchange.input.len() as u64);
                exchange.input.drain(..skipped as usize);
                *left -= skipped;
            }
            Body::ChunkSize => {
                let Some(line) = exchange.line() else { return false };
                // httparse refuses a bare line feed and leading blanks, which home-made clients send.
                *body = match httparse::parse_chunk_size(format!("{}\r\n", line.trim()).as_bytes()) {
                    // A line end follows each chunk.
                    Ok(httparse::Status::Complete((_, size @ 1..))) => Body::Chunk(size.saturating_add(2)),
                    _ => Body::Trailers,
                };
            }
            Body::Trailers => match exchange.line() {
                Some(line) if !line.is_empty() => {}
                line => return line.is_some(),
            },
        }
    }
}

fn respond(request: &Request, exchange: &mut Exchange) {
    // A client that uploads is probably talking to an API, so it gets JSON.
    let accepted =
        if ["GET", "HEAD"].contains(&request.method.as_str()) { &request.accepted } else { "application/json" };
    let (content, media_type) = exchange.world.downloads.get(&request.url, accepted);
    let (size, connection) = (content.size(), if request.closes { "close" } else { "keep-alive" });
    let date = httpdate::fmt_http_date(exchange.world.now());
    if exchange.world.requests.len() < MAX_REMEMBERED_REQUESTS {
        let hash = exchange.world.requests.hasher().hash_one(&request.url);
        exchange.world.requests.insert(hash);
    }
    exchange.reply(&format!(
        "HTTP/1.1 200 OK\r\nServer: nginx\r\nDate: {date}\r\nContent-Type: {media_type}\r\nContent-Length: {size}\r\n\
         Connection: {connection}\r\n"
    ));
    if request.method != "HEAD" {
        exchange.output.add(content);
    }
}
