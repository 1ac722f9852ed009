//! Lets in only those with a token, and only so often.

use std::collections::HashMap;
use std::hash::Hash;
use std::net::IpAddr;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use axum::Extension;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;
use vivarium_store::actors::{Actor, hashed};

use super::error::{Problem, Reply};
use super::listen::Peer;
use super::{App, Service};

/// A revocation is notifications at once. This bounds how long a token outlives one if the notifications is lost.
const REMEMBERED: Duration = Duration::from_secs(1);
/// Above this many, those that are full again are forgotten.
const MAX_ALLOWANCES: usize = 10_000;

pub type Caller = Extension<Actor>;

/// The valid tokens that were used lately, by hash.
#[derive(Default)]
pub struct Tokens(Mutex<HashMap<String, (Actor, u64, Instant)>>);

pub async fn require_token(
    State(service): App,
    Extension(Peer(address)): Extension<Peer>,
    mut request: Request,
    next: Next,
) -> Reply<Response> {
    if request.uri().path() == "/healthz" {
        return Ok(next.run(request).await);
    }
    let actor = Actor { address: Some(address), ..authenticate(&service, request.headers()).await? };
    request.extensions_mut().insert(actor.clone());
    let mut response = next.run(request).await;
    response.extensions_mut().insert(actor);
    Ok(response)
}

async fn authenticate(service: &Service, headers: &HeaderMap) -> Reply<Actor> {
    let refuse = |why| Problem::new(StatusCode::UNAUTHORIZED, why);
    let given = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let (_, token) = given.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).ok_or_else(|| {
        refuse("send the header `Authorization: Bearer TOKEN`; `vivarium token create` makes a token")
    })?;
    let (hash, version) = (hashed(token.trim()), service.store.notifications.access_version());
    let remembered = || service.tokens.0.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((actor, ..)) =
        remembered().get(&hash).filter(|(_, then, since)| *then == version && since.elapsed() < REMEMBERED)
    {
        return Ok(actor.clone());
    }
    let actor = service.store.token_holder(&hash).await?.ok_or_else(|| refuse("this token is unknown or revoked"))?;
    remembered().insert(hash, (actor.clone(), version, Instant::now()));
    Ok(actor)
}

/// A rate limit for each key: a burst of `most`, which comes back evenly over the period.
pub struct Allowances<K> {
    pub most: u32,
    period: Duration,
    /// When each key's allowance is whole again.
    whole_at: Mutex<HashMap<K, Instant>>,
}

impl<K: Hash + Eq> Allowances<K> {
    pub fn new(most: u32, period: Duration) -> Self {
        Self { most, period, whole_at: Mutex::default() }
    }

    pub fn per_minute(most: u32) -> Self {
        Self::new(most, Duration::from_secs(60))
    }

    pub fn restore(&self, key: &K) {
        self.whole_at.lock().unwrap_or_else(PoisonError::into_inner).remove(key);
    }

    /// The error is the number of seconds until there is one to take.
    pub fn take(&self, key: K) -> Result<(), u64> {
        let (mut all, now) = (self.whole_at.lock().unwrap_or_else(PoisonError::into_inner), Instant::now());
        if all.len() > MAX_ALLOWANCES {
            all.retain(|_, whole_at| *whole_at > now);
        }
        let whole_at = all.entry(key).or_insert(now);
        let later = now.max(*whole_at) + self.period / self.most;
        match (later - now).checked_sub(self.period).filter(|over| !over.is_zero()) {
            Some(over) => Err(over.as_secs() + 1),
            None => {
                *whole_at = later;
                Ok(())
            }
        }
    }
}

const THROTTLE_PERIOD: Duration = Duration::from_secs(300);

/// The tightest limit is on a name from one address, so that a stranger cannot easily lock its owner out.
pub struct Logins {
    pub by_both: Allowances<(String, IpAddr)>,
    pub by_name: Allowances<String>,
    pub by_address: Allowances<IpAddr>,
}

impl Default for Logins {
    fn default() -> Self {
        Self {
            by_both: Allowances::new(5, THROTTLE_PERIOD),
            by_name: Allowances::new(30, THROTTLE_PERIOD),
            by_address: Allowances::new(100, THROTTLE_PERIOD),
        }
    }
}
