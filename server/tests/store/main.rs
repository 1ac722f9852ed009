//! The store against a real PostgreSQL.

mod queue;
mod rig;
mod verdicts;
mod visibility;

use std::fs;

use vivarium_model::hash::Sha256;
use vivarium_model::report::Verdict;
use vivarium_store::actors::Actor;
use vivarium_store::objects::Blob;
use vivarium_store::request::{Handling, Request, described};

use self::rig::Rig;

impl Rig {
    /// Submits a file whose content is its name.
    async fn send(&self, actor: &Actor, name: &str, handling: Handling) -> anyhow::Result<i64> {
        let path = tempfile::NamedTempFile::new_in(self.home.path())?.keep()?.1;
        fs::write(&path, name)?;
        let blob = Blob::at(path, Sha256::of(name.as_bytes()), name.len() as u64);
        let (sample, options) = (described(name.as_bytes(), &blob), Default::default());
        let request = Request { sample, companions: Vec::new(), payloads: Vec::new(), options };
        self.submit(actor, &request, &[&blob], &handling).await
    }

    async fn sent(&self, actor: &Actor, name: &str) -> i64 {
        self.send(actor, name, Handling::default()).await.unwrap()
    }

    async fn verdict(&self, actor: &Actor, id: i64) -> Option<Verdict> {
        self.summary(actor, id).await.unwrap().verdict.map(|verdict| verdict.0)
    }
}
