//! Writes an incoming file to disk and hashes it as it arrives, within the limits on size and free space.

use std::io::{self, Write};

use anyhow::Context;
use axum::http::StatusCode;
use tokio::fs::File;
use tokio::io::{AsyncWriteExt, BufWriter};
use vivarium_model::hash::Hashing;
use vivarium_model::policy::mib;
use vivarium_store::Store;
use vivarium_store::objects::Blob;

use super::error::{Problem, Reply};

const SPACE_CHECK_BYTES: u64 = 8 << 20;
const BUFFER_BYTES: usize = 64 << 10;
const WRITING: &str = "cannot write an upload to the home";

/// An upload in an unlinked file, so that nothing is left behind however this process ends.
pub struct Spool<'a> {
    store: &'a Store,
    file: BufWriter<File>,
    hashing: Hashing<io::Sink>,
    size: u64,
    earlier: u64,
}

impl<'a> Spool<'a> {
    /// `earlier` is the size of the submission's other files.
    pub fn new(store: &'a Store, earlier: u64) -> Reply<Self> {
        let file = tempfile::tempfile_in(store.installation.home.folder("uploads")?).context(WRITING)?;
        let (file, hashing) = (BufWriter::with_capacity(BUFFER_BYTES, File::from_std(file)), Hashing::new(io::sink()));
        Ok(Self { store, file, hashing, size: 0, earlier })
    }

    pub async fn write(&mut self, chunk: &[u8]) -> Reply<()> {
        let (total, length) = (self.earlier + self.size, chunk.len() as u64);
        if total / SPACE_CHECK_BYTES != (total + length) / SPACE_CHECK_BYTES {
            self.store.check_space(length)?;
        }
        if total + length > mib(self.store.installation.settings.service.max_upload_mib) {
            return Err(too_large(self.store));
        }
        self.size += length;
        self.hashing.write_all(chunk).context(WRITING)?;
        Ok(self.file.write_all(chunk).await.context(WRITING)?)
    }

    /// Writes a chunk, or discards it after an earlier failure, for protocols whose client reads an answer only at the
    /// end.
    pub async fn add(spool: &mut Reply<Self>, chunk: &[u8]) {
        if let Ok(open) = spool
            && let Err(problem) = open.write(chunk).await
        {
            *spool = Err(problem);
        }
    }

    pub async fn finish(mut self) -> Reply<Blob> {
        self.file.flush().await.context(WRITING)?;
        Ok(Blob::of(self.file.into_inner().into_std().await, self.hashing.finish().1, self.size))
    }
}

pub fn too_large(store: &Store) -> Problem {
    let most = store.installation.settings.service.max_upload_mib;
    Problem::new(StatusCode::PAYLOAD_TOO_LARGE, format!("the upload is too large: the size limit is {most} MiB"))
}
