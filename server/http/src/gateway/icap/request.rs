//! Reads an ICAP request (RFC 3507): its head, the HTTP heads inside it, and its chunked body.

use std::time::Duration;

use axum::http::StatusCode;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt};
use tokio::time::timeout;

use crate::serving::error::{Problem, Reply};
use crate::serving::upload::name_in;

/// The limit on the ICAP head, on each HTTP head inside it, and on the trailer. Squid has the same limit.
const MAX_HEAD_BYTES: usize = 64 << 10;
const MAX_CHUNK_LINE_BYTES: usize = 1024;
/// A body over `service.max_upload_mib` is still read, up to this size, so that the policy can decide the answer.
const MAX_BODY_BYTES: u64 = 2 * vivarium_model::policy::MAX_INPUT_BYTES;
const PIECE_BYTES: u64 = 64 << 10;
/// The content encodings that analysis recognises from the body's bytes, as it would in a file.
const READ_ENCODINGS: [&str; 5] = ["", "identity", "gzip", "x-gzip", "zstd"];

#[derive(Debug)]
pub struct Head {
    /// The raw head, including the empty line that ends it.
    pub bytes: Vec<u8>,
}

#[derive(Debug)]
pub struct Request {
    pub method: String,
    pub service: String,
    pub head: Head,
    pub http_request: Option<Head>,
    pub http_response: Option<Head>,
    pub has_body: bool,
}

#[derive(Debug, PartialEq)]
pub enum Piece {
    Data(Vec<u8>),
    /// The end of the body or of its preview. `is_all` is set if the client says that the preview was the whole body.
    End {
        is_all: bool,
    },
}

pub struct Reader<R> {
    input: R,
    stall: Duration,
    left_in_chunk: u64,
    /// The sum of the chunk sizes that this request has declared so far.
    declared: u64,
}

impl Head {
    fn lines(&self) -> impl Iterator<Item = &[u8]> {
        self.bytes.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii_end)
    }

    fn first_words(&self) -> Vec<String> {
        String::from_utf8_lossy(self.lines().next().unwrap_or_default()).split(' ').map(String::from).collect()
    }

    fn raw(&self, name: &'static str) -> impl Iterator<Item = &[u8]> {
        self.lines().skip(1).filter_map(move |line| {
            let (key, value) = line.split_at(line.iter().position(|byte| *byte == b':')?);
            key.eq_ignore_ascii_case(name.as_bytes()).then(|| value[1..].trim_ascii())
        })
    }

    /// Returns the comma-separated values of all headers with this name.
    pub fn list(&self, name: &'static str) -> Vec<String> {
        let entries = self.raw(name).flat_map(|value| value.split(|byte| *byte == b','));
        entries.map(|entry| String::from_utf8_lossy(entry.trim_ascii()).into()).collect()
    }

    pub fn has(&self, name: &'static str, entry: &str) -> bool {
        self.list(name).iter().any(|given| given.eq_ignore_ascii_case(entry))
    }
}

impl Request {
    /// Fails if the body has an encoding that analysis cannot decode, since it would look like plain data and pass as
    /// clean.
    pub fn check_encoding(&self) -> Reply<()> {
        let mut named = self.http_response.iter().flat_map(|head| head.list("content-encoding"));
        let unread = named.find(|name| !READ_ENCODINGS.iter().any(|known| known.eq_ignore_ascii_case(name)));
        unread.map_or(Ok(()), |name| Err(Problem::invalid(format!("the Content-Encoding {name} is not decoded"))))
    }

    /// Fails if a body of this size is only a part of its file, as the answer to a request for a range is.
    pub fn check_whole(&self, size: u64) -> Reply<()> {
        let Some(head) = &self.http_response else { return Ok(()) };
        let (ranges, all) = (head.list("content-range"), format!("bytes 0-{}/{size}", size.saturating_sub(1)));
        let is_partial = head.first_words().iter().filter(|word| !word.is_empty()).nth(1).is_some_and(|it| it == "206");
        let is_range =
            (is_partial && ranges.is_empty()) || ranges.iter().any(|range| !range.eq_ignore_ascii_case(&all));
        let is_short = head.list("content-length").iter().any(|length| length.parse().is_ok_and(|it: u64| it > size));
        if is_range || is_short { Err(Problem::invalid("the body is only a part of its file")) } else { Ok(()) }
    }

    /// Returns the file name from `Content-Disposition` or else the URL. It is empty if neither gives one.
    pub fn file_name(&self) -> Vec<u8> {
        let given = self.http_response.iter().flat_map(|head| head.raw("content-disposition")).map(name_in).next();
        given.filter(|name| !name.is_empty()).unwrap_or_else(|| {
            let target = self.http_request.as_ref().and_then(|head| head.first_words().get(1).cloned());
            let path = path_of(target.as_deref().unwrap_or_default());
            percent_encoding::percent_decode_str(path.rsplit('/').next().unwrap_or_default()).collect()
        })
    }
}

/// Returns a URL's path without its query and its leading and trailing slashes.
fn path_of(target: &str) -> &str {
    let target = target.split('?').next().unwrap_or_default();
    let path = target.split_once("://").map_or(target, |(_, rest)| rest.split_once('/').unwrap_or_default().1);
    path.trim_matches('/')
}

impl<R: AsyncBufRead + Unpin> Reader<R> {
    pub fn new(input: R, stall: Duration) -> Self {
        Self { input, stall, left_in_chunk: 0, declared: 0 }
    }

    /// Waits for input, and returns whether another request begins. Line ends between requests are skipped.
    pub async fn has_more(&mut self) -> bool {
        loop {
            match self.input.fill_buf().await {
                Ok([b'\r' | b'\n', ..]) => self.input.consume(1),
                begun => return begun.is_ok_and(|bytes| !bytes.is_empty()),
            }
        }
    }

    /// Reads a request up to its body. All of that must arrive within one stall timeout.
    pub async fn request(&mut self) -> Reply<Request> {
        self.declared = 0;
        within(self.stall, async {
            let head = self.head(MAX_HEAD_BYTES).await?;
            let (method, service) = match &head.first_words()[..] {
                [method, target, version] if version == "ICAP/1.0" => (method.clone(), path_of(target).into()),
                [_, _, version] if version.starts_with("ICAP/") => {
                    return Err(Problem::new(StatusCode::HTTP_VERSION_NOT_SUPPORTED, "the version must be ICAP/1.0"));
                }
                _ => return Err(Problem::invalid("the first line must be METHOD URI ICAP/1.0")),
            };
            let mut request =
                Request { method, service, head, http_request: None, http_response: None, has_body: false };
            self.read_sections(&mut request).await?;
            Ok(request)
        })
        .await
    }

    async fn read_sections(&mut self, request: &mut Request) -> Reply<()> {
        let wrong = |why: &str| Problem::invalid(format!("Encapsulated: {why}"));
        let (sections, mut offset) = (request.head.list("encapsulated"), 0);
        if sections.is_empty() && request.method != "RESPMOD" {
            return Ok(());
        }
        for (place, section) in (1..).zip(&sections) {
            let (name, start) = section.split_once('=').ok_or_else(|| wrong("an entry is NAME=OFFSET"))?;
            if start.parse() != Ok(offset) {
                return Err(wrong(&format!("a section begins at {offset}, and not at the offset that is given")));
            }
            let head = match name {
                "req-hdr" if offset == 0 => &mut request.http_request,
                "res-hdr" if request.http_response.is_none() => &mut request.http_response,
                "null-body" | "opt-body" | "req-body" | "res-body" if place == sections.len() => {
                    request.has_body = name != "null-body";
                    return Ok(());
                }
                _ => break,
            };
            offset += head.insert(self.head(MAX_HEAD_BYTES).await?).bytes.len();
        }
        Err(wrong("it lists req-hdr and res-hdr if there are any, and then one body"))
    }

    pub async fn piece(&mut self) -> Reply<Piece> {
        within(self.stall, async {
            if self.left_in_chunk == 0 {
                let line = self.line(MAX_CHUNK_LINE_BYTES).await?;
                let mut parts = line.split(|byte| *byte == b';').map(<[u8]>::trim_ascii);
                let digits = parts.next().filter(|digits| digits.iter().all(u8::is_ascii_hexdigit));
                let size = digits.and_then(|digits| u64::from_str_radix(str::from_utf8(digits).ok()?, 16).ok());
                self.left_in_chunk = size.ok_or_else(|| Problem::invalid("a chunk must begin with its size in hex"))?;
                self.declared = self.declared.saturating_add(self.left_in_chunk);
                if self.declared > MAX_BODY_BYTES {
                    let said = format!("the body is over {} GiB", MAX_BODY_BYTES >> 30);
                    return Err(Problem::new(StatusCode::PAYLOAD_TOO_LARGE, said));
                }
                if self.left_in_chunk == 0 {
                    self.head(MAX_HEAD_BYTES).await?;
                    return Ok(Piece::End { is_all: parts.any(|extension| extension == b"ieof") });
                }
            }
            let arrived = self.input.fill_buf().await.ok().filter(|bytes| !bytes.is_empty()).ok_or_else(broken_off)?;
            let data = arrived[..self.left_in_chunk.min(PIECE_BYTES).min(arrived.len() as u64) as usize].to_vec();
            self.input.consume(data.len());
            self.left_in_chunk -= data.len() as u64;
            if self.left_in_chunk == 0 && !self.line(2).await.is_ok_and(|rest| rest.trim_ascii().is_empty()) {
                return Err(Problem::invalid("a chunk does not end where its size says"));
            }
            Ok(Piece::Data(data))
        })
        .await
    }

    /// Reads up to and including an empty line.
    async fn head(&mut self, most: usize) -> Reply<Head> {
        let mut bytes = Vec::new();
        loop {
            let line = self.line(most - bytes.len()).await?;
            bytes.extend(&line);
            if matches!(&line[..], b"\r\n" | b"\n") {
                return Ok(Head { bytes });
            }
        }
    }

    async fn line(&mut self, most: usize) -> Reply<Vec<u8>> {
        let mut line = Vec::new();
        (&mut self.input).take(most as u64).read_until(b'\n', &mut line).await.map_err(|_| broken_off())?;
        match line.last() {
            Some(b'\n') => Ok(line),
            _ if line.len() < most => Err(broken_off()),
            _ => Err(Problem::invalid(format!(
                "a head is over {MAX_HEAD_BYTES} bytes, or a chunk's first line over {MAX_CHUNK_LINE_BYTES}"
            ))),
        }
    }
}

fn broken_off() -> Problem {
    Problem::invalid("the request broke off")
}

async fn within<T>(stall: Duration, reading: impl Future<Output = Reply<T>>) -> Reply<T> {
    let late =
        || Problem::new(StatusCode::REQUEST_TIMEOUT, format!("the request stalled for {} seconds", stall.as_secs()));
    timeout(stall, reading).await.map_err(|_| late())?
}

#[cfg(test)]
mod tests {
    use vivarium_fuzzing::fuzz;

    use super::*;
    use crate::gateway::protocol::block_on;

    const WHOLE: &str = "RESPMOD icap://h/scan?x ICAP/1.0\r\nEncapsulated: req-hdr=0, res-hdr=37, res-body=56\r\n\r\n\
        GET http://h/d/a%20b.sh?q HTTP/1.1\r\n\nHTTP/1.1 200 OK\r\n\r\n2\r\nab\r\nA;x=y\r\n0123456789\r\n0; ieof\r\n\r\n";

    fn read(bytes: &[u8]) -> Reply<(Request, Vec<u8>, bool)> {
        block_on(async {
            let (mut reader, mut body) = (Reader::new(bytes, Duration::from_secs(600)), Vec::new());
            let request = reader.request().await?;
            loop {
                match reader.piece().await? {
                    Piece::Data(data) => body.extend(data),
                    Piece::End { is_all } => return Ok((request, body, is_all)),
                }
            }
        })
    }

    #[test]
    fn a_request_gives_its_service_name_and_body() {
        let (request, body, is_all) = read(WHOLE.as_bytes()).unwrap();
        assert_eq!((&*request.service, &request.file_name()[..]), ("scan", &b"a b.sh"[..]));
        assert_eq!((&body[..], is_all), (&b"ab0123456789"[..], true));
    }

    #[test]
    fn a_request_that_is_cut_anywhere_is_an_error() {
        assert!((0..WHOLE.len()).all(|length| read(&WHOLE.as_bytes()[..length]).is_err()));
    }

    #[test]
    fn fuzzed_requests_give_no_more_than_they_hold() {
        fuzz(&[WHOLE.as_bytes()], |bytes| match read(bytes) {
            Ok((request, body, _)) => request.file_name().len() + body.len() < bytes.len() * 3,
            Err(problem) => [400, 413, 505].contains(&problem.status.as_u16()),
        });
    }
}
