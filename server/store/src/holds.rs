//! Writes objects and garbage-collects them. An object gets a temporary hold before it is written, and is removed only
//! when it has neither a hold nor a reference. A crash therefore cannot lose a needed object or leak an unneeded one.

use anyhow::{Context, Result, ensure};
use futures_util::{StreamExt, TryStreamExt, stream};
use object_store::ObjectStoreExt;

use super::Store;
use super::objects::{Blob, s3};

const UPLOADS_AT_ONCE: usize = 8;
const REMOVALS_AT_ONCE: i64 = 64;

/// Protects new objects from garbage collection until an analysis refers to them.
#[derive(Clone, Copy)]
pub struct Hold(pub(crate) i64);

impl Store {
    /// Fails unless the object store is reachable and is the one that holds this database's evidence.
    pub async fn check_objects(&self) -> Result<()> {
        self.check_mark(true).await
    }

    /// Does the same check for a worker, which must use the store that another process chose even if that is still
    /// empty.
    pub async fn check_objects_as_worker(&self) -> Result<()> {
        self.check_mark(false).await
    }

    async fn check_mark(&self, may_move: bool) -> Result<()> {
        let asked =
            sqlx::query_as("SELECT id::text, EXISTS (SELECT FROM evidence) OR is_marked AND NOT $1 FROM installation");
        let (id, is_bound): (String, bool) = asked.bind(may_move).fetch_one(&self.pool).await?;
        let mark = format!("installation-{id}").into();
        if self.objects.size_of(&mark).await.context("cannot use the object store")?.is_some() {
            return Ok(());
        }
        ensure!(
            !is_bound,
            "this object store does not hold the database's evidence (it lacks {mark}, or refuses to show it); \
             give every host the same [storage] settings and keys, and copy the objects when you change them"
        );
        self.objects.store.put(&mark, "".into()).await.context("cannot write to the object store")?;
        self.objects.store.head(&mark).await.context("cannot read from the object store")?;
        sqlx::query("UPDATE installation SET is_marked = true").execute(&self.pool).await?;
        Ok(())
    }

    /// Writes the blobs under a new hold, and returns once all of them are durable.
    pub async fn put(&self, blobs: &[&Blob]) -> Result<Hold> {
        let mut blobs = blobs.to_vec();
        // Every writer locks the rows in the same order, which prevents deadlocks.
        blobs.sort_by(|a, b| a.sha256.cmp(&b.sha256));
        blobs.dedup_by(|a, b| a.sha256 == b.sha256);
        let hold = Hold(fastrand::i64(1..));
        sqlx::query(
            "WITH locked AS (
                INSERT INTO objects SELECT * FROM unnest($1, $2)
                ON CONFLICT (sha256) DO UPDATE SET size = excluded.size RETURNING sha256
            )
            INSERT INTO holds SELECT $3, sha256, now() + interval '6 hours' FROM locked",
        )
        .bind(blobs.iter().map(|blob| blob.sha256.as_str()).collect::<Vec<_>>())
        .bind(blobs.iter().map(|blob| blob.size.cast_signed()).collect::<Vec<_>>())
        .bind(hold.0)
        .execute(&self.pool)
        .await?;
        let writes: Vec<_> = blobs.into_iter().map(|blob| self.objects.write(blob, &self.pool)).collect();
        let written = stream::iter(writes).buffer_unordered(UPLOADS_AT_ONCE).try_collect::<()>().await;
        if written.is_err() {
            self.release_hold(hold).await;
        }
        written.map(|()| hold).context("cannot write to the object store")
    }

    /// Releases the hold on objects that turned out not to be needed. If this fails, the hold still expires.
    pub(crate) async fn release_hold(&self, hold: Hold) {
        let expire = sqlx::query("UPDATE holds SET expires = '-infinity' WHERE holder = $1").bind(hold.0);
        let _ = expire.execute(&self.pool).await;
    }

    /// Ends the multipart uploads whose processes have died.
    pub async fn abort_abandoned_uploads(&self) -> Result<()> {
        let Some(bucket) = &self.objects.bucket else { return Ok(()) };
        s3::abort_abandoned(bucket, &self.pool).await
    }

    /// Removes the objects that nothing needs any more.
    pub async fn sweep(&self) -> Result<()> {
        loop {
            let mut transaction = self.pool.begin().await?;
            let questioned: Vec<String> = sqlx::query_scalar(
                "SELECT sha256 FROM objects WHERE sha256 IN (SELECT sha256 FROM holds WHERE expires < now())
                LIMIT $1 FOR UPDATE SKIP LOCKED",
            )
            .bind(REMOVALS_AT_ONCE)
            .fetch_all(&mut *transaction)
            .await?;
            if questioned.is_empty() {
                return Ok(());
            }
            let answer = sqlx::query("DELETE FROM holds WHERE sha256 = ANY($1) AND expires < now()").bind(&questioned);
            answer.execute(&mut *transaction).await?;
            let unneeded: Vec<String> = sqlx::query_scalar(
                "DELETE FROM objects o WHERE sha256 = ANY($1)
                    AND NOT EXISTS (SELECT FROM holds WHERE sha256 = o.sha256)
                    AND NOT EXISTS (SELECT FROM evidence WHERE sha256 = o.sha256)
                RETURNING sha256",
            )
            .bind(&questioned)
            .fetch_all(&mut *transaction)
            .await?;
            // Until the commit, a writer of one of these objects waits for its row, so the removal cannot race with it.
            sqlx::query("SET LOCAL idle_in_transaction_session_timeout = '10min'").execute(&mut *transaction).await?;
            futures_util::future::try_join_all(unneeded.iter().map(|sha256| self.objects.remove(sha256))).await?;
            transaction.commit().await?;
        }
    }
}
