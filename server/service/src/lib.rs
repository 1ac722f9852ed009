//! The long-running parts: workers, webhooks and upkeep.

pub mod guests;
mod job;
pub mod logs;
pub mod rule_trials;
pub mod signals;
pub mod upkeep;
pub mod webhooks;
pub mod worker;

use std::sync::Arc;

use anyhow::Result;
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use vivarium_engine::installation::Installation;
use vivarium_store::Store;

/// Runs a command that needs the store, and leaves the store in order however the command ends.
pub fn with_store<T>(command: impl AsyncFnOnce(Arc<Store>) -> Result<T>) -> Result<T> {
    let installation = Installation::open()?;
    let runtime = runtime()?;
    let done = runtime.block_on(async {
        let store = Store::open(installation).await?;
        let done = command(store.clone()).await;
        store.close().await;
        done
    });
    // A thread may still be building a guest that nobody waits for.
    runtime.shutdown_background();
    vivarium_sandbox::home::remove_all_scratch();
    done
}

fn runtime() -> Result<tokio::runtime::Runtime> {
    enable_tls();
    // Each waiting client holds a connection.
    let (_, most) = getrlimit(Resource::RLIMIT_NOFILE)?;
    setrlimit(Resource::RLIMIT_NOFILE, most.min(1 << 16), most)?;
    Ok(tokio::runtime::Builder::new_multi_thread().enable_all().build()?)
}

/// Call this before making an HTTP client.
pub fn enable_tls() {
    // Fails only if it is installed already.
    #[expect(deprecated, reason = "it lacks only post-quantum key exchange, and the database's driver uses it too")]
    let _ = rustls::crypto::ring::default_provider().install_default();
}
