//! The way from asynchronous code to code that may block.

use anyhow::Result;

/// For work that blocks, or that starts a jail, which dies with its thread.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await?
}
