//! Serves the milter protocol for Postfix and Sendmail. The mail server keeps the mail, so Vivarium never has the only
//! copy, and it asks to change nothing but headers.

mod packet;

use std::collections::HashMap;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio::time::timeout;
use vivarium_engine::causes::describe;
use vivarium_engine::settings::gateway::Action;
use vivarium_model::text::from_bytes;
use vivarium_store::Store;
use vivarium_store::mails::{Envelope, MAX_RECIPIENTS, bare};

use self::packet::{Command, write};
use super::gate::{Gate, HEADER_PREFIX, Ruling};
use super::protocol::Protocol;
use crate::serving::arrival;
use crate::serving::error::Reply;
use crate::serving::spool::Spool;

const NAME: &str = "milter";
pub const PROTOCOL: Protocol = Protocol {
    name: NAME,
    settings: |gateway| &gateway.milter,
    // Postfix waits 300 seconds for a milter, and a sending server waits 600.
    wait: Duration::from_secs(120),
    // The connection is silent for as long as a slow sender takes to hand its mail to the server.
    idle: Duration::from_secs(7200),
    handle: |stream, gate| Box::pin(handle(stream, gate)),
    refusal: |_| write(TEMPORARY_FAILURE, &[], &[]),
};

const VERSION: u32 = 6;
/// The actions that this milter needs: adding headers, changing headers and quarantining.
const ACTIONS: u32 = 0x01 | 0x10 | 0x20;
/// The steps that the server may skip: connect, HELO, unknown commands and DATA.
const SKIPPED_STEPS: u32 = 0x01 | 0x02 | 0x100 | 0x200;
const NO_ANSWER_TO_HEADER: u32 = 0x80;
const NO_ANSWER_TO_BODY: u32 = 0x8_0000;
/// With this flag, a header's value includes the space that follows its colon.
const LEADING_SPACE: u32 = 0x10_0000;

const CONTINUE: u8 = b'c';
const TEMPORARY_FAILURE: u8 = b't';
const PROGRESS: u8 = b'p';
const REPLY: u8 = b'y';
const CHANGE_HEADER: u8 = b'm';
const INSERT_HEADER: u8 = b'i';
const QUARANTINE: u8 = b'q';

/// This is shorter than Sendmail's ten-second timeout.
const PROGRESS_INTERVAL: Duration = Duration::from_secs(5);
/// A mail with more forged `X-Vivarium-` headers than this is rejected.
const MAX_FORGED: usize = 1000;

struct Message<'a> {
    spool: Reply<Spool<'a>>,
    envelope: Envelope,
    forged: Vec<Vec<u8>>,
}

impl<'a> Message<'a> {
    fn new(store: &'a Store) -> Self {
        Self { spool: Spool::new(store, 0), envelope: Envelope::default(), forged: Vec::new() }
    }

    async fn add(&mut self, bytes: &[u8]) {
        Spool::add(&mut self.spool, bytes).await;
    }

    /// Appends a header, restoring the carriage returns that the server removed from a folded value.
    async fn add_header(&mut self, name: Vec<u8>, space: &[u8], value: &[u8]) {
        let lines: Vec<_> =
            value.split(|byte| *byte == b'\n').map(|line| line.strip_suffix(b"\r").unwrap_or(line)).collect();
        self.add(&[&name[..], b":", space, &lines.join(&b"\r\n"[..]), b"\r\n"].concat()).await;
        let is_forged =
            name.get(..HEADER_PREFIX.len()).is_some_and(|start| start.eq_ignore_ascii_case(HEADER_PREFIX.as_bytes()));
        if is_forged && self.forged.len() <= MAX_FORGED {
            self.forged.push(name);
        }
    }
}

async fn handle(stream: &mut TcpStream, gate: Gate) {
    if let Err(error) = follow(&mut BufReader::new(&mut *stream), &gate).await {
        tracing::info!(protocol = NAME, error = describe(&error), "a connection broke off");
        let _ = stream.write_all(&write(TEMPORARY_FAILURE, &[], &[])).await;
    }
}

async fn follow(stream: &mut BufReader<&mut TcpStream>, gate: &Gate) -> Result<()> {
    let (mut steps, mut message) = (0, None::<Message>);
    let begin = || Message::new(&gate.service.store);
    loop {
        let next = gate.service.closing.run_until_cancelled(timeout(gate.idle, stream.fill_buf())).await;
        if next.context("the service is closing")?.context("it was idle for too long")??.is_empty() {
            return Ok(());
        }
        let command = timeout(gate.stall(), packet::read(stream)).await.context("a packet stalled")??;
        let (space, go_on) =
            (if steps & LEADING_SPACE == 0 { [&b" "[..], b""] } else { [b"", &b" "[..]] }, write(CONTINUE, &[], &[]));
        let ([missing_space, own_space], unless) =
            (space, |step| if steps & step == 0 { go_on.clone() } else { Vec::new() });
        let answer = match command {
            Command::Negotiate { version, actions, steps: offered } => {
                ensure!(actions & ACTIONS == ACTIONS, "the server must let a milter change headers and hold mail");
                steps = offered & (SKIPPED_STEPS | NO_ANSWER_TO_HEADER | NO_ANSWER_TO_BODY | LEADING_SPACE);
                write(b'O', &[version.min(VERSION), ACTIONS, steps], &[])
            }
            Command::Sender(address) => {
                message.insert(begin()).envelope.sender = Some(from_bytes(&address));
                go_on
            }
            Command::Recipient(address) => {
                let recipients = &mut message.get_or_insert_with(begin).envelope.recipients;
                recipients.extend((recipients.len() < MAX_RECIPIENTS).then(|| bare(&from_bytes(&address))));
                go_on
            }
            Command::Header { name, value } => {
                message.get_or_insert_with(begin).add_header(name, missing_space, &value).await;
                unless(NO_ANSWER_TO_HEADER)
            }
            Command::EndOfHeaders => {
                message.get_or_insert_with(begin).add(b"\r\n").await;
                go_on
            }
            Command::Body(part) => {
                message.get_or_insert_with(begin).add(&part).await;
                unless(NO_ANSWER_TO_BODY)
            }
            Command::End(part) => {
                let mut whole = message.take().unwrap_or_else(begin);
                whole.add(&part).await;
                conclude(stream, gate, whole, own_space).await?
            }
            Command::Abort => {
                message = None;
                continue;
            }
            Command::Macros => continue,
            Command::Other => go_on,
            Command::Quit => return Ok(()),
        };
        stream.write_all(&answer).await?;
    }
}

async fn conclude(
    stream: &mut BufReader<&mut TcpStream>,
    gate: &Gate,
    message: Message<'_>,
    space: &[u8],
) -> Result<Vec<u8>> {
    let Message { spool, envelope, forged } = message;
    if forged.len() > MAX_FORGED {
        return Ok(write(
            REPLY,
            &[],
            &[format!("550 5.6.0 Over {MAX_FORGED} headers begin with {HEADER_PREFIX}").as_bytes()],
        ));
    }
    let judged = async { gate.judge(arrival::NAME.into(), async { spool?.finish().await }.await, envelope).await };
    tokio::pin!(judged);
    loop {
        match timeout(PROGRESS_INTERVAL, &mut judged).await {
            Ok(ruling) => return Ok(answer(&ruling, &forged, space)),
            Err(_) => stream.write_all(&write(PROGRESS, &[], &[])).await?,
        }
    }
}

fn answer(ruling: &Ruling, forged: &[Vec<u8>], space: &[u8]) -> Vec<u8> {
    let reply = |code: &str| write(REPLY, &[], &[format!("{code} {}", ruling.notice()).as_bytes()]);
    let holding = match ruling.action {
        Action::Defer => return reply("451 4.7.1"),
        Action::Reject => return reply("550 5.7.1"),
        Action::Hold => write(QUARANTINE, &[], &[ruling.notice().as_bytes()]),
        Action::Pass | Action::Tag => Vec::new(),
    };
    // A header is addressed by its index among those of the same name, so they are deleted from last to first.
    let (mut counts, mut packets) = (HashMap::new(), Vec::new());
    for name in forged {
        let place = counts.entry(name.to_ascii_lowercase()).and_modify(|count| *count += 1).or_insert(1);
        packets.insert(0, write(CHANGE_HEADER, &[*place], &[name, b""]));
    }
    for (name, value) in ruling.headers().iter().rev() {
        packets.push(write(INSERT_HEADER, &[0], &[name.as_bytes(), &[space, value.as_bytes()].concat()]));
    }
    [packets.concat(), holding, write(CONTINUE, &[], &[])].concat()
}
