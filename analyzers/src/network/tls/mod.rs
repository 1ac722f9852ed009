//! Finds the TLS session in a reassembled connection, reads its hellos, and decrypts it if the keys are known.

mod decrypt;
mod hello;

use vivarium_model::report::Origin;

pub use self::decrypt::KeyLog;
pub use self::hello::ClientHello;
use super::stream::Stretch;

const CHANGE_CIPHER: u8 = 20;
const HANDSHAKE: u8 = 22;
const APPLICATION_DATA: u8 = 23;
const CLIENT_HELLO: u8 = 1;
const SERVER_HELLO: u8 = 2;
/// How much plaintext, such as SMTP before STARTTLS or a proxy's CONNECT, may precede the handshake.
const MAX_PRELUDE_BYTES: usize = 8192;
const MAX_HELLO_BYTES: usize = 64 << 10;

pub struct Session {
    pub hello: ClientHello,
    pub origin: Origin,
    /// The plaintext that each side sent, both before the handshake and inside TLS. The client's comes first.
    pub plain: [Stretch; 2],
    pub is_decrypted: bool,
}

struct Record<'a> {
    offset: usize,
    header: &'a [u8; 5],
    body: &'a [u8],
}

pub fn session(sent: &Stretch, received: &Stretch, keys: &KeyLog) -> Option<Session> {
    let client_start = start(&sent.bytes, CLIENT_HELLO)?;
    let hello = ClientHello::parse(&first_message(&sent.bytes, client_start)?)?;
    let server_start = start(&received.bytes, SERVER_HELLO);
    let server_hello = server_start.and_then(|start| first_message(&received.bytes, start));
    let openers = server_hello.and_then(|server_hello| keys.openers(&hello.random, &server_hello));

    let mut is_decrypted = false;
    let mut openers = openers.into_iter().flatten();
    let plain =
        [(sent, client_start, true), (received, server_start.unwrap_or(0), false)].map(|(side, start, is_client)| {
            let mut plain = Stretch::default();
            plain.push(&side.bytes[..start], side.origin_at(0));
            if let Some(mut opener) = openers.next() {
                for record in records(&side.bytes, start) {
                    if let Some(data) = opener.open(&record) {
                        plain.push(&data, side.origin_at(record.offset));
                        is_decrypted |= is_client;
                    }
                }
            }
            plain
        });
    Some(Session { hello, origin: sent.origin_at(client_start), plain, is_decrypted })
}

fn start(bytes: &[u8], message: u8) -> Option<usize> {
    let line_starts = memchr::memchr_iter(b'\n', &bytes[..bytes.len().min(MAX_PRELUDE_BYTES)]).map(|end| end + 1);
    [0].into_iter()
        .chain(line_starts)
        .find(|at| matches!(bytes[*at..], [HANDSHAKE, 3, 0..=4, _, _, kind, ..] if kind == message))
}

fn records(bytes: &[u8], mut offset: usize) -> impl Iterator<Item = Record<'_>> {
    std::iter::from_fn(move || {
        let (header, rest) = bytes[offset..].split_first_chunk::<5>()?;
        let record = Record { offset, header, body: rest.get(..u16::from_be_bytes([header[3], header[4]]).into())? };
        offset += header.len() + record.body.len();
        Some(record)
    })
}

/// Returns the body of the first handshake message, which may span several records.
fn first_message(bytes: &[u8], start: usize) -> Option<Vec<u8>> {
    let mut joined = Vec::new();
    for record in records(bytes, start).take_while(|record| record.header[0] == HANDSHAKE) {
        joined.extend_from_slice(record.body);
        if let [_, high, middle, low, body @ ..] = &joined[..] {
            let length = u32::from_be_bytes([0, *high, *middle, *low]) as usize;
            if length <= body.len() || length > MAX_HELLO_BYTES {
                return body.get(..length).map(<[u8]>::to_vec);
            }
        }
    }
    None
}
