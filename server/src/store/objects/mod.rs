//! Bytes by their hash, in a folder or in S3.

mod ledger;

use std::fs::{self, File};
use std::io::{self, Write};
use std::ops::Range;
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use bytes::{Bytes, BytesMut};
use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};
use object_store::aws::AmazonS3Builder;
use object_store::buffered::BufWriter;
use object_store::local::LocalFileSystem;
use object_store::prefix::PrefixStore;
use object_store::{ClientOptions, GetOptions, ObjectStore, ObjectStoreExt, RetryConfig};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use vivarium_model::hash::{Hashing, Sha256};

pub use self::ledger::Hold;
use crate::installation::Installation;
use crate::settings::storage::S3;

const CHUNK_BYTES: usize = 1 << 20;
/// The smallest part that S3 takes. An upload has at most two in memory.
const PART_BYTES: usize = 5 << 20;
const S3_PATIENCE: Duration = Duration::from_secs(30);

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

    /// The file may have no name.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn of(file: File, sha256: Sha256, size: u64) -> Self {
        Self { sha256, size, path: format!("/proc/self/fd/{}", file.as_raw_fd()).into(), _open: Some(file) }
    }
}

pub struct Objects {
    store: Arc<dyn ObjectStore>,
    folder: Option<PathBuf>,
}

fn key(sha256: &str) -> object_store::path::Path {
    format!("{}/{sha256}", &sha256[..2]).into()
}

impl Objects {
    pub(super) fn open(installation: &Installation) -> Result<Self> {
        let settings = &installation.settings.storage;
        if let Some(s3) = &settings.s3 {
            return Ok(Self { store: bucket(s3).context("cannot use [storage.s3]")?, folder: None });
        }
        let folder = installation.home.folder(settings.folder.as_deref().unwrap_or("objects"))?;
        Ok(Self { store: Arc::new(LocalFileSystem::new_with_prefix(&folder)?.with_fsync(true)), folder: Some(folder) })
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
            // The library's own stream goes to another thread for every 8 KiB.
            object_store::GetResultPayload::File(mut file, _) => {
                io::Seek::seek(&mut file, io::SeekFrom::Start(found.range.start))?;
                let part = tokio::fs::File::from_std(file).take(found.range.end - found.range.start);
                tokio_util::io::ReaderStream::with_capacity(part, CHUNK_BYTES / 4).boxed()
            }
            object_store::GetResultPayload::Stream(chunks) => chunks.map_err(io::Error::from).boxed(),
        })
    }

    async fn write(&self, blob: &Blob) -> Result<()> {
        let key = key(blob.sha256.as_str());
        match self.store.head(&key).await {
            Ok(found) if found.size == blob.size => return Ok(()),
            Ok(_) | Err(object_store::Error::NotFound { .. }) => {}
            Err(error) => return Err(error.into()),
        }
        let mut file = tokio::fs::File::open(&blob.path).await?;
        let mut writer = BufWriter::with_capacity(self.store.clone(), key, PART_BYTES).with_max_concurrency(1);
        let copied = async {
            let mut hashing = Hashing::new(io::sink());
            loop {
                let mut chunk = BytesMut::with_capacity(CHUNK_BYTES.min(blob.size as usize + 1));
                if file.read_buf(&mut chunk).await? == 0 {
                    break;
                }
                hashing.write_all(&chunk)?;
                writer.put(chunk.freeze()).await?;
            }
            // Other bytes under this hash would spoil every later analysis of the real ones.
            ensure!(hashing.finish().1 == blob.sha256, Changed);
            Ok(())
        };
        if let Err(error) = copied.await {
            // Whatever this leaves goes when the hold expires.
            let _ = writer.abort().await;
            return Err(error);
        }
        Ok(writer.shutdown().await?)
    }

    async fn remove(&self, sha256: &str) -> Result<()> {
        let key = key(sha256);
        // What a killed writer left in a folder is numbered from 1.
        if let Some(folder) = &self.folder {
            (1..).find(|number| fs::remove_file(folder.join(format!("{key}#{number}"))).is_err());
        }
        match self.store.delete(&key).await {
            Ok(()) | Err(object_store::Error::NotFound { .. }) => Ok(()),
            Err(error) => Err(error.into()),
        }
    }
}

fn bucket(settings: &S3) -> Result<Arc<dyn ObjectStore>> {
    ensure!(
        settings.instance_credentials || std::env::var_os("AWS_ACCESS_KEY_ID").is_some(),
        "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or instance_credentials = true"
    );
    let client = ClientOptions::new().with_allow_http(true).with_timeout_disabled().with_read_timeout(S3_PATIENCE);
    let retry = RetryConfig { max_retries: 4, retry_timeout: S3_PATIENCE, ..RetryConfig::default() };
    let mut builder = AmazonS3Builder::from_env().with_client_options(client).with_retry(retry);
    if let Some(endpoint) = &settings.endpoint {
        builder = builder.with_endpoint(endpoint);
    }
    if let Some(region) = &settings.region {
        builder = builder.with_region(region);
    }
    Ok(Arc::new(PrefixStore::new(builder.with_bucket_name(&settings.bucket).build()?, settings.prefix.as_str())))
}
