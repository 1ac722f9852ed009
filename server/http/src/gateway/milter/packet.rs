//! Reads and writes the packets of milter protocol version 6. A packet has a length, a command letter, and then numbers
//! or NUL-terminated strings.

use anyhow::{Context, Result, bail, ensure};
use tokio::io::{AsyncRead, AsyncReadExt};

/// The largest packet size that the protocol can negotiate. Postfix sends 64 KiB.
const MAX_PACKET_BYTES: u32 = 1 << 20;

#[derive(Debug, PartialEq)]
pub enum Command {
    Negotiate {
        version: u32,
        actions: u32,
        steps: u32,
    },
    Sender(Vec<u8>),
    Recipient(Vec<u8>),
    Header {
        name: Vec<u8>,
        value: Vec<u8>,
    },
    EndOfHeaders,
    Body(Vec<u8>),
    /// The end of the message, with the last part of its body.
    End(Vec<u8>),
    /// Discards the current message, and keeps the connection open.
    Abort,
    Quit,
    /// A command that is ignored, but that the server expects an answer to.
    Other,
    Macros,
}

pub async fn read(input: &mut (impl AsyncRead + Unpin)) -> Result<Command> {
    let length = input.read_u32().await?;
    ensure!((1..=MAX_PACKET_BYTES).contains(&length), "a packet has 1 to {MAX_PACKET_BYTES} bytes, not {length}");
    let (letter, mut data) = (input.read_u8().await?, vec![0; length as usize - 1]);
    input.read_exact(&mut data).await?;
    let mut strings = data.split_inclusive(|byte| *byte == 0).map(|string| string.strip_suffix(b"\0"));
    let mut string = || strings.next().flatten().map(<[u8]>::to_vec).context("a string is missing, or has no end");
    Ok(match letter {
        b'O' => match data.as_chunks().0 {
            [version, actions, steps, ..] => {
                let [version, actions, steps] = [*version, *actions, *steps].map(u32::from_be_bytes);
                Command::Negotiate { version, actions, steps }
            }
            _ => bail!("the negotiation is cut short"),
        },
        b'M' => Command::Sender(string()?),
        b'R' => Command::Recipient(string()?),
        b'L' => Command::Header { name: string()?, value: string()? },
        b'N' => Command::EndOfHeaders,
        b'B' => Command::Body(data),
        b'E' => Command::End(data),
        b'A' | b'K' => Command::Abort,
        b'Q' => Command::Quit,
        b'C' | b'H' | b'T' | b'U' => Command::Other,
        b'D' => Command::Macros,
        _ => bail!("there is no command {:?}", char::from(letter)),
    })
}

pub fn write(letter: u8, numbers: &[u32], strings: &[&[u8]]) -> Vec<u8> {
    let numbers = numbers.iter().flat_map(|number| number.to_be_bytes());
    let data: Vec<u8> = numbers.chain(strings.iter().flat_map(|string| string.iter().copied().chain([0]))).collect();
    [&(data.len() as u32 + 1).to_be_bytes()[..], &[letter], &data].concat()
}

#[cfg(test)]
mod tests {
    use vivarium_fuzzing::fuzz;

    use super::*;
    use crate::gateway::protocol::block_on;

    #[test]
    fn a_header_comes_back_as_it_was_written() {
        let packet = write(b'L', &[], &[b"Subject", b" caf\xe9\n folded"]);
        let expected = Command::Header { name: b"Subject".into(), value: b" caf\xe9\n folded".into() };
        assert_eq!(block_on(read(&mut &packet[..])).unwrap(), expected);
        assert!((0..packet.len()).all(|length| block_on(read(&mut &packet[..length])).is_err()));
    }

    #[test]
    fn fuzzed_packets_take_just_their_length() {
        let seeds =
            [write(b'O', &[6, 0x1ff, 0x1f_ffff], &[]), write(b'L', &[], &[b"To", b"a"]), write(b'M', &[], &[b"<>"])];
        fuzz(&seeds.each_ref().map(Vec::as_slice), |bytes| {
            let mut rest = bytes;
            block_on(read(&mut rest)).is_err()
                || bytes.len() - rest.len() == 4 + u32::from_be_bytes(*bytes.first_chunk().unwrap()) as usize
        });
    }
}
