//! The `[templates]` settings, with which an operator adds packages to the built-in recipes.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use vivarium_sandbox::guest::Recipe;

#[derive(Clone, Debug, Default, Deserialize)]
pub struct Templates(BTreeMap<String, Additions>);

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Additions {
    packages: Vec<String>,
}

impl Templates {
    pub fn recipe(&self, name: &str) -> Result<Recipe> {
        let mut recipe = Recipe::named(name)?;
        recipe.root.packages.extend(self.0.get(name).into_iter().flat_map(|added| added.packages.clone()));
        Ok(recipe)
    }

    pub(super) fn check(&self) -> Result<()> {
        // apt would take anything else for a pattern or an option.
        let is_name = |package: &str| {
            package.starts_with(|first: char| first.is_ascii_alphanumeric())
                && package.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'+' | b'-' | b'.' | b':'))
        };
        for (name, added) in &self.0 {
            Recipe::named(name).with_context(|| format!("[templates.{name}]"))?;
            for package in &added.packages {
                ensure!(is_name(package), "templates.{name}.packages: {package:?} is not the name of a Debian package");
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packages_reach_their_own_recipe_and_only_names_are_taken() {
        let parse = |text: &str| toml::from_str::<Templates>(text).unwrap();
        let templates = parse("server.packages = ['ruby', 'libstdc++6:i386']");
        let has_ruby = |name| templates.recipe(name).unwrap().root.packages.contains(&"ruby".into());
        assert!(templates.check().is_ok() && has_ruby("server") && !has_ruby("debian"));
        for bad in ["server.packages = ['--x']", "server.packages = ['a,b']", "other.packages = []"] {
            assert!(parse(bad).check().is_err(), "{bad}");
        }
    }
}
