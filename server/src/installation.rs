//! What every command starts from: the home, its settings, and its guests.

use anyhow::Result;
use vivarium_analyzers::rules::built_in_texts;
use vivarium_analyzers::strings;
use vivarium_model::hash::Sha256;
use vivarium_sandbox::guest::{Guests, Recipe, StringFinder};
use vivarium_sandbox::home::Home;
use vivarium_sandbox::internet::Authority;
use vivarium_sandbox::persona::Personas;

use crate::pipeline::rule_set::RuleSet;
use crate::settings::Settings;

static MONITOR: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/monitor"));

#[derive(Clone)]
pub struct Installation {
    pub home: Home,
    pub settings: Settings,
    pub authority: Authority,
    pub personas: Personas,
    pub rules: RuleSet,
}

/// The same on every host with this program. A stored result is reused only while they stay the same.
pub struct Fingerprints {
    /// What decides how a run goes: the recipes, the monitor and the sandbox's code.
    pub templates: String,
    /// What decides how its evidence is judged: the rules, and the analyzers' code.
    pub rules: String,
}

impl Installation {
    pub fn open() -> Result<Self> {
        let home = Home::open()?;
        let (settings, authority) = (Settings::load(&home)?, Authority::of(&home)?);
        Ok(Self {
            personas: Personas::load(&home, authority.secret())?,
            settings,
            authority,
            rules: RuleSet::of(built_in_texts()),
            home,
        })
    }

    pub fn fingerprints(&self) -> Fingerprints {
        let built_in = [env!("VIVARIUM_TEMPLATES"), env!("VIVARIUM_SANDBOX")];
        let templates = format!("{built_in:?} {} {:?}", Sha256::of(MONITOR), self.settings.templates);
        let rules = format!("{:?} {} {}", self.rules.texts, env!("VIVARIUM_ANALYZERS"), env!("VIVARIUM_FORMATS"));
        let [templates, rules] = [templates, rules].map(|text| Sha256::of(text.as_bytes()).to_string());
        Fingerprints { templates, rules }
    }

    /// With the packages that the operator has added.
    pub fn recipe(&self, name: &str) -> Result<Recipe> {
        self.settings.templates.recipe(name)
    }

    pub fn guests(&self) -> Guests<'_> {
        let strings = StringFinder { find: strings::all, version: strings::VERSION };
        Guests { home: &self.home, monitor: MONITOR, strings, authority: &self.authority, personas: &self.personas }
    }
}
