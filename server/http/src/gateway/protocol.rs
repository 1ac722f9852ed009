//! Accepts connections for the gateway protocols. They have no credentials, so each has its own listener, with an allow
//! list and a limit on connections.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use axum::http::StatusCode;
use futures_util::future::BoxFuture;
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use vivarium_engine::settings::gateway::{Gateway, Listener};

use super::gate::Gate;
use crate::serving::error::Problem;
use crate::serving::{Service, listen};

/// Describes one gateway protocol.
pub struct Protocol {
    /// The name of the protocol, and also of its flag, its settings table and the source of its submissions.
    pub name: &'static str,
    pub settings: fn(&Gateway) -> &Listener,
    pub(super) wait: Duration,
    pub(super) idle: Duration,
    pub(super) handle: for<'a> fn(&'a mut TcpStream, Gate) -> BoxFuture<'a, ()>,
    /// Encodes the error for a client whose connection is refused.
    pub(super) refusal: fn(&Problem) -> Vec<u8>,
}

impl Protocol {
    /// Returns the task that serves it until the service closes. `url` is where the pages are.
    pub async fn serve(
        &'static self,
        listener: TcpListener,
        service: Arc<Service>,
        url: &str,
    ) -> Result<impl Future<Output = ()> + use<>> {
        let settings = &service.store.installation.settings.gateway;
        let Listener { wait_seconds, idle_seconds, .. } = *(self.settings)(settings);
        let gate = Gate {
            actor: service.store.local_actor(self.name).await?,
            wait: wait_seconds.map_or(self.wait, |seconds| Duration::from_secs(seconds.into())),
            idle: idle_seconds.map_or(self.idle, |seconds| Duration::from_secs(seconds.get().into())),
            url: url.into(),
            service: service.clone(),
        };
        let room = Arc::new(Semaphore::new(settings.max_connections as usize));
        Ok(async move {
            let handle = |stream, peer| self.admit(stream, peer, gate.clone(), room.clone());
            listen::accept(listener, &service.closing, handle).await;
        })
    }

    async fn admit(&self, mut stream: TcpStream, peer: IpAddr, mut gate: Gate, room: Arc<Semaphore>) {
        let place = if gate.policy().admits(peer) {
            room.try_acquire().map_err(|_| {
                Problem::new(StatusCode::SERVICE_UNAVAILABLE, "too many connections; see gateway.max_connections")
            })
        } else {
            Err(Problem::new(StatusCode::FORBIDDEN, format!("{peer} is not listed in gateway.allow")))
        };
        gate.actor.address = Some(peer);
        match place {
            Ok(_place) => (self.handle)(&mut stream, gate).await,
            Err(problem) => {
                tracing::warn!(protocol = self.name, error = problem.error, "a connection was refused");
                let _ = stream.write_all(&(self.refusal)(&problem)).await;
            }
        }
        let _ = stream.shutdown().await;
        listen::linger(stream).await;
    }
}

#[cfg(test)]
pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    thread_local!(static RUNTIME: tokio::runtime::Runtime =
        tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap());
    RUNTIME.with(|runtime| runtime.block_on(future))
}
