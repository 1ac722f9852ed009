//! What the protocols without credentials have in common: a listener of their own, and who may connect to it.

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

/// One that carries no credentials, and so has a listener of its own.
pub struct Protocol {
    /// Also that of its flag, its settings and the source of its submissions.
    pub name: &'static str,
    pub settings: fn(&Gateway) -> &Listener,
    pub(super) wait: Duration,
    pub(super) idle: Duration,
    pub(super) converse: for<'a> fn(&'a mut TcpStream, Gate) -> BoxFuture<'a, ()>,
    /// What a client is sent whose connection is not served.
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
            let converse = |stream, peer| self.attend(stream, peer, gate.clone(), room.clone());
            listen::accept(listener, &service.closing, converse).await;
        })
    }

    async fn attend(&self, mut stream: TcpStream, peer: IpAddr, mut gate: Gate, room: Arc<Semaphore>) {
        let place = if gate.policy().admits(peer) {
            room.try_acquire().map_err(|_| {
                Problem::new(StatusCode::SERVICE_UNAVAILABLE, "too many connections; see gateway.max_connections")
            })
        } else {
            Err(Problem::new(StatusCode::FORBIDDEN, format!("{peer} is not listed in gateway.allow")))
        };
        gate.actor.address = Some(peer);
        match place {
            Ok(_place) => (self.converse)(&mut stream, gate).await,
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
