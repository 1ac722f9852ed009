//! Feeds a batch's inputs to the queue a few at a time, and collects each one's row as it finishes.

use std::collections::HashMap;
use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use tokio::time::{sleep, timeout};
use vivarium_engine::refusal::Refusal;
use vivarium_store::Store;
use vivarium_store::actors::Actor;
use vivarium_store::blocking::blocking;
use vivarium_store::notifications::Notification;
use vivarium_store::objects::{Blob, Changed};
use vivarium_store::request::{Handling, Request, described};
use vivarium_store::summary::{Status, Summary};

use super::inputs::{self, Task};
use super::row::Row;

/// This is enough to keep every worker busy, without copying the corpus into the store ahead of time.
const WAITING_PER_GUEST: usize = 2;
const CHECK_INTERVAL: Duration = Duration::from_secs(2);
/// How long to retry while the database or the object store is unreachable.
const OUTAGE: Duration = Duration::from_secs(120);

pub struct Feed {
    pub store: Arc<Store>,
    pub actor: Actor,
    pub batch: i64,
    pub inputs: usize,
    /// The request that each input is submitted with. Its sample is a placeholder.
    pub request: Request,
    pub blobs: Vec<Blob>,
    pub handling: Handling,
}

impl Feed {
    pub async fn run(&self, tasks: &[Task], mut finished: impl FnMut(Row) -> Result<()>) -> Result<()> {
        let (mut notifications, mut waiting) = (self.store.notifications.subscribe(), HashMap::new());
        let (mut tasks, mut checked, mut room) = (tasks.iter().peekable(), None::<Instant>, 0);
        while tasks.peek().is_some() || !waiting.is_empty() {
            if checked.is_none_or(|checked| checked.elapsed() >= CHECK_INTERVAL) {
                // The batch sweeps unneeded objects itself, since no service may be running to do it.
                with_retries(async || self.store.sweep().await).await?;
                // Workers take no jobs when the disk is low, so the batch fails here and does not wait for ever.
                self.store.check_space_to_work()?;
                (room, checked) = (with_retries(async || self.report_and_measure().await).await?, Some(Instant::now()));
            }
            while waiting.len() < room
                && let Some(task) = tasks.next()
            {
                let path = task.text.clone();
                match with_retries(async || self.submit(task, &path).await).await? {
                    Ok(id) => drop(waiting.insert(id, path)),
                    Err(cause) => finished(self.failure(path, &cause).await?)?,
                }
            }
            let ids: Vec<_> = waiting.keys().copied().collect();
            let summaries = with_retries(async || self.store.summaries(&ids).await).await?;
            for id in &ids {
                let summary = summaries.iter().find(|summary| summary.id == *id);
                if summary.is_none_or(|summary| !summary.status.is_pending())
                    && let Some(path) = waiting.remove(id)
                {
                    finished(with_retries(async || self.row(path.clone(), summary).await).await?)?;
                }
            }
            if !waiting.is_empty() && waiting.len() == ids.len() {
                let _ = timeout(
                    CHECK_INTERVAL,
                    notifications.until_any(|notification| matches!(notification, Notification::Settled(_))),
                )
                .await;
            }
        }
        Ok(())
    }

    /// Reports that the batch is alive, and returns how many submissions to keep pending.
    async fn report_and_measure(&self) -> Result<usize> {
        self.store.report_batch(self.batch, self.inputs, false).await?;
        let workers = self.store.workers().await?;
        let able = workers.iter().filter(|worker| worker.only_batch.is_none_or(|batch| batch == self.batch));
        Ok((1 + able.map(|worker| worker.slots as usize).sum::<usize>()) * WAITING_PER_GUEST)
    }

    /// Submits one input. The inner error is a problem with the input, and the outer one a problem with the store.
    async fn submit(&self, task: &Task, path: &str) -> Result<Result<i64>> {
        let file = task.path.clone();
        let blob = match blocking(move || inputs::read(&file)).await {
            Ok(blob) => blob,
            Err(cause) => return Ok(Err(cause)),
        };
        let request = Request {
            sample: described(task.path.file_name().unwrap_or_default().as_bytes(), &blob),
            ..self.request.clone()
        };
        let handling = Handling {
            force: self.handling.force || task.force,
            batch: Some((self.batch, path.into())),
            ..self.handling.clone()
        };
        let blobs: Vec<_> = self.blobs.iter().chain([&blob]).collect();
        match self.store.submit(&self.actor, &request, &blobs, &handling).await {
            Err(cause) if matches!(cause.downcast_ref(), Some(Refusal::Invalid(_))) || cause.is::<Changed>() => {
                Ok(Err(cause))
            }
            submitted => submitted.map(Ok),
        }
    }

    async fn row(&self, path: String, summary: Option<&Summary>) -> Result<Row> {
        match summary {
            Some(summary) if summary.status == Status::Done => match self.store.report(summary).await {
                Err(cause) if cause.is::<Refusal>() => self.failure(path, &cause).await,
                report => Ok(Row::of(path, summary, &report?)),
            },
            _ => self.failure(path, &anyhow!("its analysis was cancelled or deleted")).await,
        }
    }

    async fn failure(&self, path: String, cause: &anyhow::Error) -> Result<Row> {
        let row = Row::failed(path, cause);
        self.store.add_batch_failure(self.batch, &row.path, row.error.as_deref().unwrap_or_default()).await?;
        Ok(row)
    }
}

/// Retries a step for up to `OUTAGE`, because a batch can take days and must survive a restart of the database.
async fn with_retries<T>(step: impl AsyncFn() -> Result<T>) -> Result<T> {
    let started = Instant::now();
    loop {
        match step().await {
            Err(error) if !error.is::<Refusal>() && started.elapsed() < OUTAGE => sleep(CHECK_INTERVAL).await,
            done => return done,
        }
    }
}
