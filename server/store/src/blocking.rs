//! Runs blocking code from asynchronous code.

use anyhow::Result;

/// Runs `work` on a blocking thread. Use it also to start a jail, because a jail dies with the thread that started it.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await?
}
