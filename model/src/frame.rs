//! Reads and writes the frames of the guest channel and of a jail's socket. A frame is two little-endian 32-bit
//! lengths, a JSON message and a binary body.

use std::io::{self, Read, Write};

use serde::Serialize;
use serde::de::DeserializeOwned;

/// The size limit for one frame from a guest. The longest command line fits even if every byte is escaped.
pub const MAX_GUEST_FRAME_BYTES: usize = 16 << 20;

#[derive(Debug, thiserror::Error)]
pub enum FrameError {
    #[error("the other side closed the connection")]
    Closed,
    #[error("a frame of {size} bytes is over the limit of {limit}")]
    Oversized { size: u64, limit: usize },
    #[error("a frame holds no valid message")]
    Malformed(#[from] serde_json::Error),
    #[error(transparent)]
    Io(io::Error),
}

impl From<io::Error> for FrameError {
    fn from(error: io::Error) -> Self {
        use io::ErrorKind::{BrokenPipe, ConnectionReset, UnexpectedEof};
        match error.kind() {
            UnexpectedEof | ConnectionReset | BrokenPipe => Self::Closed,
            _ => Self::Io(error),
        }
    }
}

pub fn write(to: &mut impl Write, message: &impl Serialize, body: &[u8]) -> Result<(), FrameError> {
    let mut head = vec![0; 8];
    serde_json::to_writer(&mut head, message)?;
    for (at, size) in [(0, head.len() - 8), (4, body.len())] {
        let oversized = FrameError::Oversized { size: size as u64, limit: u32::MAX as usize };
        head[at..at + 4].copy_from_slice(&u32::try_from(size).or(Err(oversized))?.to_le_bytes());
    }
    to.write_all(&head)?;
    Ok(to.write_all(body)?)
}

/// Reads one frame. The lengths are checked before anything is allocated for them.
pub fn read<T: DeserializeOwned>(from: &mut impl Read, limit: usize) -> Result<(T, Vec<u8>), FrameError> {
    let mut lengths = [[0; 4]; 2];
    from.read_exact(lengths.as_flattened_mut())?;
    let [message_size, body_size] = lengths.map(u32::from_le_bytes);
    let size = u64::from(message_size) + u64::from(body_size);
    if size > limit as u64 {
        return Err(FrameError::Oversized { size, limit });
    }
    let mut message = vec![0; message_size as usize];
    from.read_exact(&mut message)?;
    let message = serde_json::from_slice(&message)?;
    let mut body = vec![0; body_size as usize];
    from.read_exact(&mut body)?;
    Ok((message, body))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::protocol::FromGuest;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_frame_comes_back_whole_or_not_at_all(message: String, body: Vec<u8>, cut: prop::sample::Index) {
            let mut wire = Vec::new();
            write(&mut wire, &message, &body).unwrap();
            prop_assert_eq!(read::<String>(&mut &wire[..], 1 << 20).unwrap(), (message, body));
            let short = read::<String>(&mut &wire[..cut.index(wire.len())], 1 << 20);
            prop_assert!(matches!(short, Err(FrameError::Closed)));
        }

        #[test]
        fn noise_is_never_a_guest_message(size in 0u32..64, noise: Vec<u8>) {
            let wire = [&size.to_le_bytes()[..], &[0; 4], &noise].concat();
            prop_assert!(read::<FromGuest>(&mut &wire[..], 1 << 20).is_err());
        }
    }

    #[test]
    fn an_oversized_frame_is_refused_from_its_lengths_alone() {
        let error = read::<String>(&mut &[0xff; 8][..], 100).unwrap_err();
        assert!(matches!(error, FrameError::Oversized { limit: 100, .. }));
    }
}
