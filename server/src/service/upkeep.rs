//! What `serve` does in the background: retention, sharing rules, building the guest before the first sample needs it, and
//! baking further personas.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use tokio::time::{sleep, timeout};
use vivarium_sandbox::guest::Recipe;
use vivarium_sandbox::persona::STOCK;

use super::blocking;
use super::logs::note_failure;
use crate::installation::Installation;
use crate::store::Store;
use crate::store::news::News;

const INTERVAL: Duration = Duration::from_secs(10);
/// Lets a busy service handle many finished analyses in one pass.
const REST: Duration = Duration::from_millis(500);
/// Adding up the objects reads all their rows, so it gets at most this share of the time.
const SIZE_CHECK_SHARE: u32 = 100;

/// Until the next look at the personas, when all are fresh or one could not be baked.
const AFTER_ROTATION: Duration = Duration::from_secs(3600);
const SNAPSHOT_BYTES: u64 = 2 << 30;

pub async fn retain(store: Arc<Store>) {
    let (mut news, mut next_size_check) = (store.news.subscribe(), Instant::now());
    loop {
        note_failure("apply the retention rules", store.apply_retention().await);
        let started = Instant::now();
        if started >= next_size_check {
            note_failure("apply the size limit", store.apply_size_limit().await);
            next_size_check = Instant::now() + (started.elapsed() * SIZE_CHECK_SHARE).min(6 * INTERVAL);
        }
        sleep(REST).await;
        let _ = timeout(INTERVAL, news.until_any(|news| matches!(news, News::Settled(_)))).await;
    }
}

/// Workers also do this before each job.
pub async fn share_rules(store: Arc<Store>) {
    loop {
        let is_shared = note_failure("share the rules with the other hosts", store.share_rules().await).is_some();
        sleep(if is_shared { REST } else { INTERVAL }).await;
    }
}

pub async fn prepare_guest(store: Arc<Store>) {
    let own = store.clone();
    let build = move || {
        own.check_space(0)?;
        own.installation
            .guests()
            .get(&own.installation.recipe(Recipe::DEFAULT)?, &|step| tracing::info!("{step}"))
            .map(drop)
    };
    if note_failure("build the guest", blocking(build).await).is_some() {
        tracing::info!("the guest is ready");
    }
    let (wanted, mut idle_since) =
        (Duration::from_secs(store.installation.settings.personas.idle_seconds.into()), Instant::now());
    loop {
        sleep(INTERVAL.min(wanted).max(REST)).await;
        if !store.is_idle().await.unwrap_or(false) {
            idle_since = Instant::now();
        } else if idle_since.elapsed() >= wanted {
            let store = store.clone();
            if note_failure("bake a persona", blocking(move || bake_next(&store)).await) != Some(true) {
                sleep(AFTER_ROTATION).await;
            }
        }
    }
}

/// Returns whether there was anything to do, for any guest that has been needed so far.
fn bake_next(store: &Store) -> Result<bool> {
    for name in Recipe::names() {
        let recipe = store.installation.recipe(name)?;
        let is_in_use = name == Recipe::DEFAULT || !store.installation.guests().status(&recipe)?.baked.is_empty();
        if is_in_use && bake_next_of(store, &recipe)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Renews the oldest snapshot if that is due, or else adds one.
fn bake_next_of(store: &Store, recipe: &Recipe) -> Result<bool> {
    let Installation { settings, personas, .. } = &store.installation;
    let guests = store.installation.guests();
    let (mut baked, age) =
        (guests.status(recipe)?.baked, Duration::from_secs(u64::from(settings.personas.renew_days) * 86_400));
    baked.retain(|(name, _)| name != STOCK);
    let stale = baked.iter().filter(|(_, its_age)| *its_age >= age).max_by_key(|(_, age)| *age).map(|(name, _)| name);
    let mut missing =
        personas.all().iter().map(|persona| &persona.name).filter(|name| baked.iter().all(|(it, _)| it != *name));
    let Some(name) = stale.or(missing.next().filter(|_| baked.len() < settings.personas.count)) else {
        return Ok(false);
    };
    store.check_space(SNAPSHOT_BYTES)?;
    guests.renewed(recipe, name, age, &|step| tracing::info!("{step}"))?;
    tracing::info!(template = recipe.name, persona = name, "baked");
    Ok(true)
}
