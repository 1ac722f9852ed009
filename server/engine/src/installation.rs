//! Opens an installation: the home with its settings, personas, rules and guests. Every command starts from one.

use std::sync::LazyLock;

use anyhow::Result;
use vivarium_analyzers::strings;
use vivarium_model::hash::Sha256;
use vivarium_sandbox::guest::{Guests, Recipe, StringFinder};
use vivarium_sandbox::home::Home;
use vivarium_sandbox::internet::Authority;
use vivarium_sandbox::persona::{Personas, user_name};

use crate::rules::Library;
use crate::settings::Settings;

static MONITOR: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/monitor"));

#[derive(Clone)]
pub struct Installation {
    pub home: Home,
    pub settings: Settings,
    pub authority: Authority,
    pub personas: Personas,
    pub rules: Library,
}

impl Installation {
    pub fn open() -> Result<Self> {
        Self::in_home(Home::open()?)
    }

    pub fn in_home(home: Home) -> Result<Self> {
        let (settings, authority) = (Settings::load(&home)?, Authority::of(&home)?);
        settings.jail.parsers.choose_for_parsers();
        Ok(Self {
            personas: Personas::load(&home, authority.secret())?,
            rules: Library::of(&home, &settings.own_domains),
            settings,
            authority,
            home,
        })
    }

    /// Returns a hash of what determines a run: the recipes, the monitor and the sandbox's code. It is the same on
    /// every host with this program, and a stored run is reused only while the hash stays the same.
    pub fn fingerprint(&self) -> String {
        static MONITORS: LazyLock<Sha256> = LazyLock::new(|| Sha256::of(MONITOR));
        let built_in = [env!("VIVARIUM_TEMPLATES"), env!("VIVARIUM_SANDBOX")];
        Sha256::of(format!("{built_in:?} {} {:?}", *MONITORS, self.settings.templates).as_bytes()).to_string()
    }

    /// Returns the recipe, with this installation's user and the packages that the operator has added.
    pub fn recipe(&self, name: &str) -> Result<Recipe> {
        let user = self.settings.guest_user.clone().unwrap_or_else(|| user_name::draw(self.authority.secret()));
        Ok(self.settings.templates.recipe(name)?.for_user(&user))
    }

    pub fn guests(&self) -> Guests<'_> {
        let strings = StringFinder { find: strings::all, version: strings::VERSION };
        Guests {
            home: &self.home,
            monitor: MONITOR,
            strings,
            authority: &self.authority,
            personas: &self.personas,
            mirror: &self.settings.mirror,
            wanted_accelerator: self.settings.accelerator,
            warn: crate::notice::warn,
        }
    }
}
