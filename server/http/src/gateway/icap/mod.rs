//! Serves the ICAP service `scan`. Clients cache a 204 as clean, so only content that is clean gets one.

mod request;

use std::time::Duration;

use anyhow::Result;
use axum::http::StatusCode;
use tokio::fs::File;
use tokio::io::{self, AsyncWrite, AsyncWriteExt, BufReader, BufWriter};
use tokio::net::TcpStream;
use tokio::net::tcp::{ReadHalf, WriteHalf};
use tokio::time::timeout;
use vivarium_engine::settings::gateway::Action;
use vivarium_model::report::Verdict;
use vivarium_model::text::{escape, name_of};
use vivarium_store::mails::Envelope;
use vivarium_store::objects::Blob;

use self::request::{Piece, Reader, Request};
use super::gate::{Gate, Ruling};
use super::protocol::Protocol;
use crate::serving::error::{Problem, Reply};
use crate::serving::spool::Spool;

const NAME: &str = "icap";
pub const PROTOCOL: Protocol = Protocol {
    name: NAME,
    settings: |gateway| &gateway.icap,
    // rspamd allows eight seconds for a whole message.
    wait: Duration::from_secs(6),
    idle: Duration::from_secs(120),
    handle: |stream, gate| Box::pin(handle(stream, gate)),
    refusal,
};

const SERVICE: &str = "scan";
const PREVIEW_BYTES: u32 = 1024;
const BUFFER_BYTES: usize = 64 << 10;

struct Connection<'a> {
    gate: Gate,
    reader: Reader<BufReader<ReadHalf<'a>>>,
    writer: BufWriter<WriteHalf<'a>>,
}

/// Serves a connection's requests. An error closes it, because the position in the stream is then unknown.
async fn handle(stream: &mut TcpStream, gate: Gate) {
    let (input, output) = stream.split();
    let (reader, closing, idle) = (
        Reader::new(BufReader::with_capacity(BUFFER_BYTES, input), gate.stall()),
        gate.service.closing.clone(),
        gate.idle,
    );
    let mut connection = Connection { gate, reader, writer: BufWriter::with_capacity(BUFFER_BYTES, output) };
    while closing.run_until_cancelled(timeout(idle, connection.reader.has_more())).await == Some(Ok(true)) {
        let goes_on = match connection.serve_one().await {
            Ok(goes_on) => goes_on,
            Err(problem) => {
                tracing::info!(protocol = NAME, error = problem.error, "a request was refused");
                let _ = connection.writer.write_all(&refusal(&problem)).await;
                false
            }
        };
        if connection.writer.flush().await.is_err() || !goes_on {
            return;
        }
    }
}

impl Connection<'_> {
    /// Serves one request. Returns whether the connection can be used for another.
    async fn serve_one(&mut self) -> Reply<bool> {
        let request = self.reader.request().await?;
        let sent = match request.method.as_str() {
            "OPTIONS" | "RESPMOD" if request.service != SERVICE => {
                return Err(Problem::new(StatusCode::NOT_FOUND, format!("the service is named {SERVICE}")));
            }
            "OPTIONS" => {
                while request.has_body && matches!(self.reader.piece().await?, Piece::Data(_)) {}
                self.writer.write_all(&head(StatusCode::OK, &self.options(), "null-body=0")).await
            }
            "RESPMOD" => self.scan(&request).await?,
            "REQMOD" => return Err(Problem::new(StatusCode::METHOD_NOT_ALLOWED, "this service takes RESPMOD")),
            _ => return Err(Problem::new(StatusCode::NOT_IMPLEMENTED, "the methods are OPTIONS and RESPMOD")),
        };
        Ok(sent.is_ok() && !request.head.has("connection", "close"))
    }

    fn options(&self) -> Vec<(String, String)> {
        let all = [
            ("Methods", "RESPMOD".into()),
            ("Service", "Vivarium".into()),
            ("Allow", "204".into()),
            ("Preview", PREVIEW_BYTES.to_string()),
            ("Transfer-Preview", "*".into()),
            ("Max-Connections", self.gate.policy().max_connections.to_string()),
            ("Options-TTL", "600".into()),
        ];
        all.map(|(name, value)| (name.into(), value)).into()
    }

    /// Reads and scans a RESPMOD body. The outer error is a bad request, and the inner one a failure to send the
    /// answer.
    async fn scan(&mut self, request: &Request) -> Reply<io::Result<()>> {
        let mut may_omit = request.head.has("allow", "204");
        let mut is_preview = !request.head.list("preview").is_empty();
        let original = request.http_response.as_ref().map_or(&[][..], |head| &head.bytes);
        if !request.has_body {
            return Ok(self.send_unchanged(&[], may_omit || is_preview, original, None).await);
        }
        let store = self.gate.service.store.clone();
        let mut spool = Spool::new(&store, 0);
        loop {
            match self.reader.piece().await? {
                Piece::Data(data) => Spool::add(&mut spool, &data).await,
                Piece::End { is_all: false } if is_preview => {
                    is_preview = false;
                    // If the client has disconnected, the next read reports it.
                    let _ =
                        self.writer.write_all(b"ICAP/1.0 100 Continue\r\n\r\n").await.and(self.writer.flush().await);
                }
                Piece::End { .. } => break,
            }
        }
        may_omit |= is_preview;
        let blob = match async { spool?.finish().await }.await {
            Ok(blob) => blob,
            // The body was not stored, so it cannot be sent back, whatever the action. The headers tell a mail gateway
            // what to do.
            Err(problem) => return Ok(self.send_notice(&self.gate.unexamined(&problem)).await),
        };
        let body = reopen(&blob).await?;
        let envelope = Envelope {
            message_id: None,
            sender: request.head.list("x-mail-from").pop(),
            recipients: request.head.list("x-rcpt-to"),
        };
        let whole = request.check_whole(blob.size);
        let mut ruling = self.gate.judge(request.file_name(), request.check_encoding().map(|()| blob), envelope).await;
        // A part can show that a file is bad, but not that it is clean.
        if let (Err(problem), Some(Verdict::Clean)) = (whole, ruling.verdict) {
            ruling = self.gate.unexamined(&problem);
        }
        if ruling.action.delivers() {
            let is_clean = ruling.verdict == Some(Verdict::Clean);
            return Ok(self.send_unchanged(&headers(&ruling), may_omit && is_clean, original, Some(body)).await);
        }
        Ok(self.send_notice(&ruling).await)
    }

    /// Sends an HTTP error page in place of the content.
    async fn send_notice(&mut self, ruling: &Ruling) -> io::Result<()> {
        let is_refused = matches!(ruling.action, Action::Hold | Action::Reject);
        let (status, page) = (if is_refused { "403 Forbidden" } else { "503 Service Unavailable" }, ruling.notice());
        let http = format!(
            "HTTP/1.1 {status}\r\nContent-Type: text/plain\r\nCache-Control: no-store\r\nContent-Length: {}\r\n\r\n",
            page.len()
        );
        send(&mut self.writer, &headers(ruling), http.as_bytes(), Some((page.len() as u64, page.as_bytes()))).await
    }

    async fn send_unchanged(
        &mut self,
        headers: &[(String, String)],
        is_omitted: bool,
        http: &[u8],
        body: Option<(u64, File)>,
    ) -> io::Result<()> {
        if is_omitted {
            return self.writer.write_all(&head(StatusCode::NO_CONTENT, headers, "null-body=0")).await;
        }
        send(&mut self.writer, headers, http, body).await
    }
}

/// Opens the body a second time, because submitting closes the file and the answer may have to send it back.
async fn reopen(blob: &Blob) -> Result<(u64, File)> {
    Ok((blob.size, File::open(blob.path()).await?))
}

/// Returns the answer's headers. In `X-Infection-Found`, type 0 is a detection. Type 2 is a failed scan, which rspamd
/// neither caches nor counts as clean.
fn headers(ruling: &Ruling) -> Vec<(String, String)> {
    let kind = match ruling.verdict {
        None | Some(Verdict::Inconclusive) => 2,
        _ if ruling.action == Action::Pass => return ruling.headers(),
        _ => 0,
    };
    let threat = format!("Vivarium.{}.{}", ruling.verdict_name(), name_of(&ruling.action));
    let found = ("X-Infection-Found".into(), format!("Type={kind}; Resolution=2; Threat={threat};"));
    [vec![found], ruling.headers()].concat()
}

async fn send(
    writer: &mut (impl AsyncWrite + Unpin),
    headers: &[(String, String)],
    http: &[u8],
    body: Option<(u64, impl io::AsyncRead + Unpin)>,
) -> io::Result<()> {
    let (first, last) = (if http.is_empty() { "" } else { "res-hdr=0, " }, if body.is_some() { "res" } else { "null" });
    writer.write_all(&head(StatusCode::OK, headers, &format!("{first}{last}-body={}", http.len()))).await?;
    writer.write_all(http).await?;
    let Some((size, mut content)) = body else { return Ok(()) };
    if size > 0 {
        writer.write_all(format!("{size:x}\r\n").as_bytes()).await?;
        io::copy(&mut content, writer).await?;
        writer.write_all(b"\r\n").await?;
    }
    writer.write_all(b"0\r\n\r\n").await
}

fn head(status: StatusCode, headers: &[(String, String)], encapsulated: &str) -> Vec<u8> {
    let lines: String = headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
    // An analyst can override a verdict at any time, so the ISTag changes every second to invalidate clients' caches.
    let tag = chrono::Utc::now().timestamp();
    format!("ICAP/1.0 {status}\r\nISTag: \"vivarium-{tag}\"\r\n{lines}Encapsulated: {encapsulated}\r\n\r\n").into()
}

fn refusal(problem: &Problem) -> Vec<u8> {
    let headers = [("X-Response-Desc".into(), escape(&problem.error)), ("Connection".into(), "close".into())];
    head(problem.status, &headers, "null-body=0")
}
