//! Implements the content-addressed object store, on a local folder or on S3.

pub(crate) mod s3;

use std::fs::{self, File};
use std::io::{self, Write};
use std::ops::Range;
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};
use object_store::buffered::BufWriter;
use object_store::local::LocalFileSystem;
use object_store::{GetOptions, ObjectStore, ObjectStoreExt};
use sqlx::PgPool;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use vivarium_engine::installation::Installation;
use vivarium_model::hash::{Hashing, Sha256};

use self::s3::{Bucket, PART_BYTES, Upload};

const CHUNK_BYTES: usize = 1 << 20;

pub type Content = BoxStream<'static, io::Result<Bytes>>;

#[derive(Debug, thiserror::Error)]
#[error("the file changed while it was being read")]
pub struct Changed;

/// A file on this host whose hash is known.
pub struct Blob {
    pub sha256: Sha256,
    pub size: u64,
    path: PathBuf,
    _open: Option<File>,
}

impl Blob {
    pub fn at(path: PathBuf, sha256: Sha256, size: u64) -> Self {
        Self { sha256, size, path, _open: None }
    }

    /// Returns a path that opens the file. For an unlinked file, the path is under `/proc/self/fd`.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn of(file: File, sha256: Sha256, size: u64) -> Self {
        Self { sha256, size, path: format!("/proc/self/fd/{}", file.as_raw_fd()).into(), _open: Some(file) }
    }
}

/// Reads a blob in parts, and fails at the end unless the content still matches its hash. Storing other bytes under
/// that hash would corrupt every later analysis of the real file.
struct Parts<'a> {
    blob: &'a Blob,
    file: tokio::io::Take<tokio::fs::File>,
    hashing: Option<Hashing<io::Sink>>,
}

impl<'a> Parts<'a> {
    async fn of(blob: &'a Blob) -> Result<Self> {
        let file = tokio::fs::File::open(&blob.path).await?;
        ensure!(file.metadata().await?.len() == blob.size, Changed);
        Ok(Self { blob, file: file.take(blob.size), hashing: Some(Hashing::new(io::sink())) })
    }

    async fn next(&mut self) -> Result<Option<Bytes>> {
        let mut part = Vec::with_capacity(PART_BYTES.min(self.file.limit() as usize));
        (&mut self.file).take(PART_BYTES as u64).read_to_end(&mut part).await?;
        if part.is_empty() {
            ensure!(self.hashing.take().is_none_or(|hashing| hashing.finish().1 == self.blob.sha256), Changed);
            return Ok(None);
        }
        self.hashing.iter_mut().try_for_each(|hashing| hashing.write_all(&part))?;
        Ok(Some(part.into()))
    }
}

pub struct Objects {
    pub(crate) store: Arc<dyn ObjectStore>,
    folder: Option<PathBuf>,
    pub(crate) bucket: Option<Bucket>,
}

fn key(sha256: &str) -> object_store::path::Path {
    format!("{}/{sha256}", &sha256[..2]).into()
}

impl Objects {
    pub(super) fn open(installation: &Installation) -> Result<Self> {
        let settings = &installation.settings.storage;
        if let Some(s3) = &settings.s3 {
            let bucket = s3::open(s3).context("cannot use [storage.s3]")?;
            return Ok(Self { store: bucket.clone(), folder: None, bucket: Some(bucket) });
        }
        let folder = installation.home.folder(settings.folder.as_deref().unwrap_or("objects"))?;
        Ok(Self {
            store: Arc::new(LocalFileSystem::new_with_prefix(&folder)?.with_fsync(true)),
            folder: Some(folder),
            bucket: None,
        })
    }

    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    pub async fn read(&self, sha256: &str, range: Option<Range<u64>>) -> Result<Content> {
        if range.as_ref().is_some_and(Range::is_empty) {
            return Ok(stream::empty().boxed());
        }
        let found = self.store.get_opts(&key(sha256), GetOptions::new().with_range(range)).await?;
        Ok(match found.payload {
            // The library's own stream switches threads for every 8 KiB, so this reads larger chunks.
            object_store::GetResultPayload::File(mut file, _) => {
                io::Seek::seek(&mut file, io::SeekFrom::Start(found.range.start))?;
                let part = tokio::fs::File::from_std(file).take(found.range.end - found.range.start);
                tokio_util::io::ReaderStream::with_capacity(part, CHUNK_BYTES / 4).boxed()
            }
            object_store::GetResultPayload::Stream(chunks) => chunks.map_err(io::Error::from).boxed(),
        })
    }

    /// Returns an object's size, or `None` if it is missing. S3 denies access to a missing object if the caller may not
    /// list the bucket, so a denial counts as missing.
    pub(crate) async fn size_of(&self, key: &object_store::path::Path) -> Result<Option<u64>> {
        match self.store.head(key).await {
            Ok(found) => Ok(Some(found.size)),
            Err(object_store::Error::NotFound { .. }) => Ok(None),
            Err(object_store::Error::PermissionDenied { .. }) if self.bucket.is_some() => Ok(None),
            Err(error) => Err(error.into()),
        }
    }

    pub(crate) async fn write(&self, blob: &Blob, pool: &PgPool) -> Result<()> {
        let key = key(blob.sha256.as_str());
        if self.size_of(&key).await? == Some(blob.size) {
            return Ok(());
        }
        if let Some(bucket) = self.bucket.as_ref().filter(|_| blob.size >= PART_BYTES as u64) {
            let mut upload = Upload::start(bucket, pool, blob.sha256.as_str()).await?;
            let mut parts = Parts::of(blob).await?;
            while let Some(part) = parts.next().await? {
                upload.add(part).await?;
            }
            return upload.complete().await;
        }
        let mut writer = BufWriter::with_capacity(self.store.clone(), key, PART_BYTES).with_max_concurrency(1);
        let copied = async {
            let mut parts = Parts::of(blob).await?;
            while let Some(part) = parts.next().await? {
                writer.put(part).await?;
            }
            anyhow::Ok(())
        };
        if let Err(error) = copied.await {
            // Anything that the abort leaves behind is removed when the hold expires.
            let _ = writer.abort().await;
            return Err(error);
        }
        Ok(writer.shutdown().await?)
    }

    pub(crate) async fn remove(&self, sha256: &str) -> Result<()> {
        let key = key(sha256);
        // Killed writers leave temporary files named `KEY#1`, `KEY#2` and so on.
        if let Some(folder) = &self.folder {
            (1..).find(|number| fs::remove_file(folder.join(format!("{key}#{number}"))).is_err());
        }
        match self.store.delete(&key).await {
            Ok(()) | Err(object_store::Error::NotFound { .. }) => Ok(()),
            Err(error) => Err(error.into()),
        }
    }
}
