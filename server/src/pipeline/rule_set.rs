//! The rules, in the form in which jails get them.

use std::sync::{Arc, OnceLock};

use anyhow::{Result, anyhow};
use vivarium_analyzers::rules::{RuleTexts, Rules};

#[derive(Clone)]
pub struct RuleSet {
    pub texts: Arc<RuleTexts>,
    /// Compiling takes longer than examining most files does, so it is done once and not in each jail.
    precompiled: Arc<OnceLock<Result<Vec<u8>, String>>>,
}

impl RuleSet {
    pub fn of(texts: RuleTexts) -> Self {
        Self { texts: texts.into(), precompiled: Arc::default() }
    }

    pub fn precompiled(&self) -> Result<&[u8]> {
        let compile =
            || Rules::compile(&self.texts).and_then(|rules| rules.precompiled()).map_err(|error| format!("{error:#}"));
        self.precompiled.get_or_init(compile).as_deref().map_err(|cause| anyhow!(cause.clone()))
    }
}
