//! `vivarium serve` and `vivarium worker`.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use tokio::net::{TcpListener, TcpSocket};

use crate::api::{self, Service};
use crate::service::worker::Worker;
use crate::service::{capacity, logs, upkeep, webhooks, with_store};
use crate::signals::{self, Stop};
use crate::store::{self, Store};
use crate::terminal;

const BACKLOG: u32 = 4096;

#[derive(clap::Args)]
pub struct Arguments {
    /// Address and port [default: 127.0.0.1:8080].
    #[arg(long, value_name = "ADDR")]
    listen: Option<String>,
    #[command(flatten)]
    capacity: Capacity,
}

#[derive(clap::Args)]
pub struct Capacity {
    /// Guests at once [default: one for each core, as far as memory allows].
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=capacity::MAX_GUESTS))]
    workers: Option<u32>,
}

pub fn serve(arguments: &Arguments) -> Result<()> {
    logs::start()?;
    with_store(async |store| {
        let settings = &store.installation.settings;
        let address = arguments.listen.as_ref().unwrap_or(&settings.service.listen);
        let listener = bind(address)
            .await
            .with_context(|| format!("cannot listen on {address}; choose another ADDRESS:PORT with --listen"))?;
        store.check_objects().await?;
        store.adopt_retention().await?;
        store.adopt_webhooks().await?;
        tokio::spawn(upkeep::retain(store.clone()));
        tokio::spawn(upkeep::share_rules(store.clone()));
        for webhook in &settings.webhooks {
            tokio::spawn(webhooks::deliver(store.clone(), webhooks::client()?, webhook.clone()));
        }

        let stop = signals::stop_in_steps();
        let (service, worker) = (Service::new(store.clone(), stop.clone()), worker(&store, &arguments.capacity).await);
        let url = format!("http://{}", listener.local_addr()?);
        // On standard output, apart from the log.
        if let Some(secret) = store.offer_setup().await? {
            let public = settings.service.public_url.as_ref().map_or(&*url, |url| url.as_str().trim_end_matches('/'));
            terminal::print(&format!(
                "Open this link to create the administrator. It works once:\n\n    {public}/setup/{secret}\n\n"
            ))?;
        }
        tracing::info!(url, "listening");
        let requests = tokio::spawn(api::listen::serve(listener, service.clone()));
        drain(worker, stop).await;
        service.closing.cancel();
        Ok(requests.await?)
    })
}

pub fn work(capacity: &Capacity) -> Result<()> {
    logs::start()?;
    with_store(async |store| {
        ensure!(
            capacity.workers.or(store.installation.settings.service.workers) != Some(0),
            "a worker needs --workers 1 or more"
        );
        store.check_objects_as_worker().await?;
        if store::outside_url().is_none() {
            tracing::warn!("DATABASE_URL is not set, so this worker serves only the private database of its own home");
        }
        drain(worker(&store, capacity).await, signals::stop_in_steps()).await;
        Ok(())
    })
}

async fn bind(address: &str) -> Result<TcpListener> {
    let address = tokio::net::lookup_host(address).await?.next().context("it has no address")?;
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    Ok(socket.listen(BACKLOG)?)
}

async fn worker(store: &Arc<Store>, capacity: &Capacity) -> Worker {
    let guests = capacity.workers.or(store.installation.settings.service.workers).unwrap_or_else(capacity::guests);
    if guests > 0 {
        tokio::spawn(upkeep::prepare_guest(store.clone()));
    }
    let mut worker = Worker::new(store.clone(), guests);
    worker.heartbeat().await;
    tracing::info!(guests, "taking work");
    worker
}

async fn drain(worker: Worker, stop: Stop) {
    let announce = async {
        stop.drain.cancelled().await;
        tracing::info!("finishing the runs under way; a second signal hands them back to the queue");
    };
    tokio::join!(worker.run(stop.clone()), announce);
    tracing::info!("stopped");
}
