//! Validates rule files, and compiles them into one bundle.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use data_encoding::BASE64;

use super::built_in::{self, Texts};
use super::bundle::Writer;
use super::file::{Entry, Fault, File, Flaw, Rule};
use super::known_bad::List;
use super::own::CustomRules;
use super::{Contents, extractor, sigma, yara};

#[derive(Default)]
struct Compiler {
    bundle: Writer,
    sigma: sigma::Builder,
    /// This is created on first use, because creating it is slow.
    yara: Option<yara::Builder>,
    detectors: Vec<Rule>,
    extractors: BTreeMap<String, super::Span>,
}

impl Compiler {
    fn add(&mut self, file: File) -> Result<Vec<Entry>, Flaw> {
        let extension = file.path.rsplit('.').next().unwrap_or_default().to_lowercase();
        let entries = match extension.as_str() {
            "yml" | "yaml" => self.sigma.add(file, &mut self.bundle)?,
            "toml" if file.is_built_in => {
                let flaw = |error: toml::de::Error| {
                    (error.span().map(|span| file.line_at(span.start)), error.message().into())
                };
                let rule = Rule { id: file.id(), ..toml::from_str(file.text).map_err(flaw)? };
                self.detectors.push(rule.clone());
                vec![Entry::of(rule, file.path)]
            }
            "wasm" => {
                let module = BASE64.decode(file.text.as_bytes()).unwrap_or_default();
                extractor::check(&module).map_err(|error| (None, format!("{error:#}")))?;
                self.extractors.insert(file.id(), self.bundle.bytes(&module));
                Vec::new()
            }
            _ => self.yara.get_or_insert_default().add(file)?,
        };
        Ok(entries)
    }
}

/// Validates one of the operator's files alone. Its path must begin with its pack, and its extension gives its kind.
pub fn check(path: &str, text: &str) -> Result<Vec<Entry>, Fault> {
    let (file, mut compiler) = (File { path, text, is_built_in: false, is_stored: false }, Compiler::default());
    let mut entries = compiler.add(file).map_err(|flaw| file.fault(flaw))?;
    entries.extend(compiler.yara.map(|yara| yara.finish().1).unwrap_or_default());
    Ok(entries)
}

/// Returns the bundle. An error lists every fault.
pub fn compile(name: &str, built_in: &Texts, own: &CustomRules) -> Result<Vec<u8>> {
    let of_packs = own
        .packs
        .iter()
        .flat_map(|(pack, files)| files.iter().map(move |(path, text)| (format!("{pack}/{path}"), text)));
    let of_packs: Vec<_> = of_packs.collect();
    let files = built_in.iter().map(|(path, text)| File { path, text, is_built_in: true, is_stored: false });
    let files =
        files.chain(of_packs.iter().map(|(path, text)| File { path, text, is_built_in: false, is_stored: true }));
    let (mut compiler, mut entries, mut faults) = (Compiler::default(), Vec::new(), Vec::new());
    for file in files {
        match compiler.add(file) {
            Ok(more) => entries.extend(more),
            Err(flaw) => faults.push(file.fault(flaw).to_string()),
        }
    }
    let Compiler { mut bundle, sigma, yara, detectors, extractors } = compiler;
    let (yara, more) = yara.unwrap_or_default().finish();
    entries.extend(more);
    for entry in entries.iter().filter(|entry| !entry.rule.id.contains('/')) {
        faults.extend(built_in::check(entry).err().map(|error| format!("{}: {error:#}", entry.file)));
    }
    ensure!(faults.is_empty(), "{}", faults.join("\n"));

    entries.retain(|entry| !own.decisions.removed.contains(&entry.rule.id));
    entries.sort_by_cached_key(|entry| (entry.rule.id.contains('/'), entry.rule.id.clone()));
    let contents = Contents {
        name: name.into(),
        sigma: sigma.finish(&mut bundle)?,
        yara: bundle.bytes(&yara.serialize()?),
        detectors,
        extractors,
        lists: own.lists.iter().map(|(name, entries)| List::compile(name, entries, &mut bundle)).collect(),
        decisions: own.decisions.clone(),
        own_domains: own.domains.iter().filter_map(|domain| idna::domain_to_ascii(domain).ok()).collect(),
        catalogue: bundle.value(&entries)?,
    };
    bundle.finish(&contents)
}

#[cfg(test)]
mod tests {
    use super::*;

    const HEAD: &str = "title: t\nlogsource: {product: linux, category: process_creation}\ndetection:\n    a:\n";

    #[test]
    fn a_retired_technique_is_refused_by_name() {
        let text = "title='t'\ndescription='d'\nseverity='low'\nattack=['T1562.001']\ntactic='x'\nauthor='a'\nfalsepositives=['f']";
        let error = compile("", &[("detectors/old/rule.toml".into(), text.into())].into(), &CustomRules::default())
            .unwrap_err();
        assert_eq!(error.to_string(), "detectors/old/rule.toml: T1562.001 is not in signatures/attack.tsv");
    }

    #[test]
    fn a_fault_has_its_line() {
        for (rest, line, word) in [
            ("        Image: [a\n", 6, "YAML"),
            ("        Image|sideways: a\n    condition: a\n", 5, "sideways"),
            ("        User: a\n        Image|re: '(open'\n    condition: a\n", 6, "unclosed"),
            ("        Image: a\n    condition: a and nothing\n", 6, "nothing"),
            ("        Image: a\n    condition: a and (\n", 6, "ondition"),
            ("        Image: a\n    condition: a\nlevel: dire\n", 7, "dire"),
        ] {
            let fault = check("p/r.yml", &format!("{HEAD}{rest}")).err().unwrap();
            assert!(fault.line == Some(line) && fault.cause.contains(word), "{fault}");
        }
        let fault = check("p/r.yar", "rule a {\n condition:\n  $missing\n}").err().unwrap();
        assert!(fault.line == Some(3) && fault.cause.contains("$missing"), "{fault}");
    }

    #[test]
    fn a_fault_is_not_blamed_on_another_line_with_the_same_word() {
        let good = format!("{HEAD}        Image: sideways nothing dire (open\n    condition: a\n---\n");
        let second = HEAD.replace("title: t", "title: Second\ndescription: The condition of any level");
        for (rest, line) in [
            ("        Image|sideways: a\n    condition: a\n", Some(13)),
            ("        User: nothing\n    condition: a and nothing\n", Some(14)),
            ("        User: a\n    condition: all of as*\n", Some(14)),
            ("        User: dire\n    condition: a\nlevel: dire\n", Some(15)),
            ("        User: (open\n        Image|re: (open\n    condition: a\n", None),
            ("        User: a\n", None),
        ] {
            let fault = check("p/r.yml", &format!("{good}{second}{rest}")).err().unwrap();
            assert!(fault.line == line && fault.cause.contains("Second") == line.is_none(), "{fault}");
        }
    }

    #[test]
    fn a_pattern_that_matches_no_block_is_refused_and_a_stored_one_never_fires() {
        let text = |condition| format!("{HEAD}        Image: a\n    condition: {condition}\n");
        for condition in ["all of selections_*", "1 of b*", "a and not 1 of filter*", "2 of *b"] {
            let fault = check("p/r.yml", &text(condition)).err().unwrap();
            assert!(fault.line == Some(6) && fault.cause.contains("matches no block"), "{fault}");
        }
        for (condition, matches) in [("all of selections_*", 0), ("a and not 1 of filter*", 1)] {
            let packs = [("p".into(), [("r.yml".into(), text(condition))].into())].into();
            let bundle = compile("", &Texts::new(), &CustomRules { packs, ..Default::default() }).unwrap();
            assert!(crate::rules::catalogue(bundle.clone()).unwrap()[0].unfilled[0].contains("matches no block"));
            let (rules, event) = (crate::rules::Rules::open(bundle).unwrap(), serde_json::json!({ "Image": "a" }));
            assert_eq!(rules.sigma.matches(Default::default(), "process_creation", &event).len(), matches);
        }
    }

    #[test]
    fn what_no_sensor_fills_is_named() {
        let text = format!("{HEAD}        Image: a\n        Hashes: b\n    condition: a\n");
        assert_eq!(check("p/r.yml", &text).unwrap()[0].unfilled, ["no sensor fills Hashes"]);
        let other = check("p/r.yml", &text.replace("category: process_creation", "service: auditd")).unwrap();
        assert_eq!(other[0].unfilled, ["no sensor gives linux auditd"]);
        let script = HEAD.replace("linux, category: process_creation", "windows, category: ps_script");
        let script = format!("{script}        ScriptBlockText: a\n        Path: b\n    condition: a\n");
        assert!(check("p/r.yml", &script).unwrap()[0].unfilled.is_empty());
    }
}
