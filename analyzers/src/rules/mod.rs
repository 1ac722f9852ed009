//! Compiles and loads rule sets. The built-in rules from `signatures/` and the operator's own are compiled into one
//! bundle, which a jail maps into memory. The jail reads only the parts that its evidence needs, so thousands of rules
//! cost little more than a few.

pub mod attack;
pub mod built_in;
mod bundle;
pub(crate) mod channels;
mod compile;
pub(crate) mod extractor;
mod file;
pub mod known_bad;
pub mod own;
pub(crate) mod sigma;
mod sources;
mod yara;

use std::collections::BTreeMap;
use std::ops::Deref;

use anyhow::Result;
use serde::{Deserialize, Serialize};

pub use self::bundle::is_whole;
use self::bundle::{Bundle, Span};
pub use self::compile::{check, compile};
use self::extractor::Extractors;
pub use self::file::{Entry, Fault, Rule};
use self::known_bad::List;
use self::own::{CustomRules, Decisions};
use self::sigma::Sigma;
pub(crate) use self::yara::{Scanner, Scope};

/// The bundle's table of contents, which is read whenever a bundle is opened.
#[derive(Serialize, Deserialize)]
struct Contents {
    name: String,
    sigma: sigma::Index,
    yara: Span,
    detectors: Vec<Rule>,
    /// The extractors' modules, keyed by `PACK/NAME`.
    extractors: BTreeMap<String, Span>,
    lists: Vec<List>,
    decisions: Decisions,
    own_domains: Vec<String>,
    catalogue: Span,
}

pub struct Rules {
    pub name: String,
    pub(crate) decisions: Decisions,
    pub(crate) own_domains: Vec<String>,
    pub(crate) sigma: Sigma,
    pub(crate) extractors: Extractors,
    yara: yara::Yara,
    detectors: Vec<Rule>,
    lists: Vec<List>,
    bundle: Bundle,
}

impl Rules {
    pub fn built_in() -> Result<Self> {
        Self::open(compile("built-in", &built_in::texts(), &CustomRules::default())?)
    }

    /// Opens a bundle. The bytes must come from [`compile`] in this same program, because they contain machine code.
    pub fn open(bytes: impl Deref<Target = [u8]> + 'static) -> Result<Self> {
        let bundle = Bundle::new(bytes);
        let Contents { name, sigma, yara, detectors, extractors, lists, decisions, own_domains, .. } =
            bundle.contents()?;
        let (sigma, yara) = (Sigma::new(sigma, bundle.clone()), yara::Yara::load(bundle.bytes(yara))?);
        let extractors = Extractors::new(extractors, bundle.clone());
        Ok(Self { name, decisions, own_domains, sigma, extractors, yara, detectors, lists, bundle })
    }

    pub(crate) fn detector(&self, id: &str) -> &Rule {
        self.detectors.iter().find(|rule| rule.id == id).expect("every detector has a folder in signatures/detectors")
    }

    pub(crate) fn scanner(&self) -> Scanner<'_> {
        Scanner::new(&self.yara)
    }

    /// Returns the name of a known-bad list that holds this hash, host or URL.
    pub(crate) fn listed_in(&self, value: &str) -> Option<&str> {
        self.lists.iter().find(|list| list.holds(value, &self.bundle)).map(|list| list.name.as_str())
    }
}

/// Returns the description of every rule in a bundle.
pub fn catalogue(bytes: impl Deref<Target = [u8]> + 'static) -> Result<Vec<Entry>> {
    let bundle = Bundle::new(bytes);
    bundle.value(bundle.contents::<Contents>()?.catalogue)
}
