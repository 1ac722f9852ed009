//! Configures the S3 client, and tracks multipart uploads so that an interrupted one is always aborted.

use std::env;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use bytes::Bytes;
use object_store::aws::{AmazonS3, AmazonS3Builder, AmazonS3ConfigKey};
use object_store::multipart::{MultipartStore, PartId};
use object_store::prefix::PrefixStore;
use object_store::{ClientOptions, RetryConfig};
use sqlx::PgPool;
use vivarium_engine::settings::storage::S3;

use super::key;

/// The smallest part that S3 takes. A smaller object goes up in one request.
pub const PART_BYTES: usize = 5 << 20;
const TIMEOUT: Duration = Duration::from_secs(30);
/// An upload that adds no part for this long counts as abandoned. One part takes less, even with all its retries.
const UPLOAD_LEASE: Duration = Duration::from_secs(300);

pub type Bucket = Arc<PrefixStore<AmazonS3>>;

pub fn open(settings: &S3) -> Result<Bucket> {
    ensure!(
        settings.instance_credentials || env::var_os("AWS_ACCESS_KEY_ID").is_some(),
        "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or instance_credentials = true"
    );
    let mut client = ClientOptions::new().with_allow_http(true).with_timeout_disabled().with_read_timeout(TIMEOUT);
    // These options replace those that the builder read from the environment, such as AWS_PROXY_URL.
    for (name, value) in env::vars_os() {
        let name = name.to_string_lossy().to_lowercase();
        if let (true, Ok(AmazonS3ConfigKey::Client(option))) = (name.starts_with("aws_"), name.parse()) {
            client = client.with_config(option, value.to_string_lossy());
        }
    }
    let retry = RetryConfig { max_retries: 4, retry_timeout: TIMEOUT, ..RetryConfig::default() };
    let mut builder = AmazonS3Builder::from_env().with_client_options(client).with_retry(retry);
    if let Some(endpoint) = &settings.endpoint {
        builder = builder.with_endpoint(endpoint);
    }
    if let Some(region) = &settings.region {
        builder = builder.with_region(region);
    }
    Ok(Arc::new(PrefixStore::new(builder.with_bucket_name(&settings.bucket).build()?, settings.prefix.as_str())))
}

/// A multipart upload, which is aborted if it is dropped unfinished. If its process dies, [`abort_abandoned`] finds it
/// in the database.
pub struct Upload {
    bucket: Bucket,
    pool: PgPool,
    sha256: String,
    id: String,
    parts: Vec<PartId>,
    is_complete: bool,
}

impl Upload {
    pub async fn start(bucket: &Bucket, pool: &PgPool, sha256: &str) -> Result<Self> {
        let id = bucket.create_multipart(&key(sha256)).await?;
        let (bucket, pool) = (bucket.clone(), pool.clone());
        Ok(Self { bucket, pool, sha256: sha256.into(), id, parts: Vec::new(), is_complete: false })
    }

    pub async fn add(&mut self, part: Bytes) -> Result<()> {
        let renew =
            "INSERT INTO uploads VALUES ($1, $2, now() + $3) ON CONFLICT (id) DO UPDATE SET expires = now() + $3";
        sqlx::query(renew).bind(&self.id).bind(&self.sha256).bind(UPLOAD_LEASE).execute(&self.pool).await?;
        let added = self.bucket.put_part(&key(&self.sha256), &self.id, self.parts.len(), part.into()).await?;
        self.parts.push(added);
        Ok(())
    }

    pub async fn complete(mut self) -> Result<()> {
        self.bucket.complete_multipart(&key(&self.sha256), &self.id, std::mem::take(&mut self.parts)).await?;
        self.is_complete = true;
        forget(&self.pool, &self.id).await
    }
}

impl Drop for Upload {
    fn drop(&mut self) {
        if !self.is_complete {
            let (bucket, pool, sha256, id) =
                (self.bucket.clone(), self.pool.clone(), self.sha256.clone(), self.id.clone());
            // If this fails, `abort_abandoned` tries again when the lease expires.
            tokio::spawn(async move { abort(&bucket, &pool, &sha256, &id).await });
        }
    }
}

pub async fn abort_abandoned(bucket: &Bucket, pool: &PgPool) -> Result<()> {
    // Renewing the lease delays the next attempt if S3 refuses to abort an upload.
    let take = "UPDATE uploads SET expires = now() + $1 WHERE expires < now() RETURNING sha256, id";
    let abandoned: Vec<(String, String)> = sqlx::query_as(take).bind(UPLOAD_LEASE).fetch_all(pool).await?;
    let aborts = abandoned.iter().map(|(sha256, id)| abort(bucket, pool, sha256, id));
    futures_util::future::join_all(aborts).await.into_iter().collect()
}

async fn abort(bucket: &Bucket, pool: &PgPool, sha256: &str, id: &String) -> Result<()> {
    match bucket.abort_multipart(&key(sha256), id).await {
        Ok(()) | Err(object_store::Error::NotFound { .. }) => forget(pool, id).await,
        Err(error) => Err(error.into()),
    }
}

async fn forget(pool: &PgPool, id: &str) -> Result<()> {
    sqlx::query("DELETE FROM uploads WHERE id = $1").bind(id).execute(pool).await?;
    Ok(())
}
