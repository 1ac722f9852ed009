//! The protocol by which the analyst jail unpacks one item. The jail writes no output file. It sends each member over
//! the socket, and the server counts, names and stores it.

use std::io::{self, Cursor, Read};
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, anyhow};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use vivarium_analyzers::Folder;
use vivarium_formats::{Examined, Member, MemberSink, Sibling, Subject};
use vivarium_model::evidence::{StoredFile, item_path};
use vivarium_sandbox::jail::{Jail, Socket};

use super::EVIDENCE;

const CHUNK_BYTES: u64 = 256 << 10;

#[derive(Serialize, Deserialize)]
pub struct Order {
    pub file: StoredFile,
    pub is_excerpt: bool,
    pub password_time: Duration,
    pub reads_pictures: bool,
}

#[derive(Serialize, Deserialize)]
pub enum AnalystMessage {
    /// Announces a member. The server answers with the number of bytes that it may have, or with `None` to skip it.
    Member(Member),
    /// Carries the member's next chunk in its body. An empty body ends the member.
    Content,
    /// Offers password candidates from the item's own text. The server answers with the passwords to try.
    Passwords(Vec<String>),
    /// Asks for the files that came with the item, and whose names begin like this.
    Siblings(String),
    /// Asks for the files of the operator's trusted roots.
    TrustedRoots,
    Done(Box<Examined>),
}

/// One member's bytes, as they come out of the jail.
pub struct Incoming<'a> {
    jail: &'a mut Jail,
    chunk: Cursor<Vec<u8>>,
    /// How the member ended. If the jail failed, what came before is still worth keeping.
    pub ending: Option<Result<()>>,
}

impl<'a> Incoming<'a> {
    pub fn from(jail: &'a mut Jail) -> Self {
        Self { jail, chunk: Cursor::default(), ending: None }
    }
}

impl Read for Incoming<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.ending.is_none() && self.chunk.position() == self.chunk.get_ref().len() as u64 {
            match self.jail.receive_with_body() {
                Ok((AnalystMessage::Content, chunk)) if chunk.is_empty() => self.ending = Some(Ok(())),
                Ok((AnalystMessage::Content, chunk)) => self.chunk = Cursor::new(chunk),
                Ok(_) => self.ending = Some(Err(anyhow!("the jail broke off within a member"))),
                Err(error) => self.ending = Some(Err(error)),
            }
        }
        self.chunk.read(buffer)
    }
}

/// The jail's side of the protocol. If the socket fails, the server is gone and the jail is about to end.
struct ToServer<'a>(&'a mut Socket);

impl ToServer<'_> {
    fn say(&mut self, said: AnalystMessage, body: &[u8]) -> Result<()> {
        self.0.send_with_body(&Ok::<_, String>(said), body)
    }

    fn ask<T: DeserializeOwned + Default>(&mut self, question: AnalystMessage) -> T {
        self.say(question, &[]).and_then(|()| self.0.receive()).map(|(answer, _)| answer).unwrap_or_default()
    }
}

impl MemberSink for ToServer<'_> {
    fn begin(&mut self, member: Member) -> Option<u64> {
        self.say(AnalystMessage::Member(member), &[]).and_then(|()| self.0.receive()).ok()?.0
    }

    fn write_member(&mut self, content: &mut dyn Read) -> io::Result<u64> {
        let (mut size, mut chunk) = (0, Vec::new());
        let read = loop {
            chunk.clear();
            // Catch a decoder's panic, which would otherwise leave the member without its end marker.
            let read = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
                content.take(CHUNK_BYTES).read_to_end(&mut chunk)
            }));
            let read = read.unwrap_or_else(|_| Err(io::Error::other("it broke its decoder")));
            if !chunk.is_empty() {
                self.say(AnalystMessage::Content, &chunk).map_err(io::Error::other)?;
            }
            size += chunk.len() as u64;
            if read.is_err() || (chunk.len() as u64) < CHUNK_BYTES {
                break read;
            }
        };
        self.say(AnalystMessage::Content, &[]).map_err(io::Error::other)?;
        read.map(|_| size)
    }

    fn passwords(&mut self, own_words: Vec<String>) -> Vec<String> {
        self.ask(AnalystMessage::Passwords(own_words))
    }

    fn siblings(&mut self, stem: &str) -> Vec<Sibling> {
        let files: Vec<(StoredFile, bool)> = self.ask(AnalystMessage::Siblings(stem.into()));
        let place = |file: &StoredFile| Path::new(EVIDENCE).join(item_path(&file.sha256));
        files.into_iter().map(|(file, is_item)| Sibling { path: place(&file), name: file.name, is_item }).collect()
    }

    fn trusted_roots(&mut self) -> Vec<Vec<u8>> {
        self.ask(AnalystMessage::TrustedRoots)
    }
}

pub fn serve(socket: &mut Socket, folder: &Folder, order: &Order) -> Result<()> {
    let &Order { ref file, is_excerpt, password_time, reads_pictures } = order;
    let place = item_path(&file.sha256);
    let examined = folder.read(&place).map(|bytes| {
        let path = &Path::new(EVIDENCE).join(&place);
        let subject = Subject { bytes: &bytes, path, name: &file.name, is_excerpt, password_time, reads_pictures };
        vivarium_formats::examine(subject, &mut ToServer(socket))
    });
    socket.answer(examined.map(|examined| AnalystMessage::Done(examined.into())))
}
