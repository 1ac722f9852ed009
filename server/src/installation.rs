//! What every command starts from: the home, its settings, and its guests.

use anyhow::Result;
use vivarium_analyzers::rules::{RuleTexts, built_in_texts};
use vivarium_analyzers::strings;
use vivarium_sandbox::guest::{Guests, StringFinder};
use vivarium_sandbox::home::Home;
use vivarium_sandbox::internet::Authority;

use crate::settings::Settings;

static MONITOR: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/monitor"));

#[derive(Clone)]
pub struct Installation {
    pub home: Home,
    pub settings: Settings,
    pub authority: Authority,
    pub rules: RuleTexts,
}

impl Installation {
    pub fn open() -> Result<Self> {
        let home = Home::open()?;
        Ok(Self { settings: Settings::load(&home)?, authority: Authority::of(&home)?, rules: built_in_texts(), home })
    }

    pub fn guests(&self) -> Guests<'_> {
        let strings = StringFinder { find: strings::all, version: strings::VERSION };
        Guests { home: &self.home, monitor: MONITOR, strings, authority: &self.authority }
    }
}
