//! Finds and groups similar samples by their content (TLSH), their behaviour and their imports (imphash).

use std::collections::{BTreeSet, HashMap};

use serde::Serialize;
use tlsh::{FuzzyHashType, Tlsh};
use utoipa::ToSchema;
use vivarium_model::hash::Sha256;
use vivarium_model::report::{FeatureKind, Item, Report, Severity};

/// The largest TLSH distances within a group and between neighbours. Programs that share only their compiler's start-up
/// code come close to the first.
const GROUP_DISTANCE: u32 = 40;
const NEIGHBOUR_DISTANCE: u32 = 100;
/// A packer's stub, or any .NET program, has fewer imports than this.
const MIN_IMPORTS: usize = 10;
/// Any short script shows a few behaviours, so fewer than this say nothing.
const MIN_ACTS: usize = 4;

#[derive(Clone)]
pub struct SimilarityKeys {
    pub sha256: String,
    pub kind: String,
    pub size: i64,
    pub tlsh: Option<String>,
    pub imports: Option<String>,
    pub behaviour: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Way {
    Content,
    Behaviour,
    Imports,
}

pub struct Group<T> {
    pub members: Vec<T>,
    pub alike_in: BTreeSet<Way>,
}

/// Returns the item that represents a submission: the one that decided its verdict or, if that is an archive with one
/// member, the member.
fn subject(report: &Report) -> Option<&Item> {
    let mut item = report.verdict_path.iter().rev().filter_map(|id| report.item(*id)).find(|item| !item.is_excerpt)?;
    while ["zip", "7z", "rar", "gz", "bz2", "xz", "zst", "tar"].contains(&item.kind.as_str()) {
        let mut members = report.items.iter().filter(|member| member.parent == Some(item.id) && member.id > item.id);
        let (Some(only), None) = (members.next(), members.next()) else { break };
        item = only;
    }
    Some(item)
}

/// Returns what the item's runs did, without the names and addresses that vary within a family.
fn acts(report: &Report, item: &Item) -> BTreeSet<String> {
    let runs = || report.runs.iter().filter(|run| run.item == item.id);
    let images = runs()
        .flat_map(|run| run.processes.iter().skip(1))
        .filter(|process| !process.forked)
        .map(|process| &process.image);
    let programs =
        images.map(|image| if image.starts_with("/usr/") { format!("start {image}") } else { "start its own".into() });
    let ports =
        runs().flat_map(|run| &run.network.connections).map(|to| format!("connect {:?} {}", to.protocol, to.port));
    let changed = runs().flat_map(|run| &run.files).filter(|file| crate::outline::is_change(file));
    let folders = changed.map(|file| format!("change {}", file.path.split('/').nth(1).unwrap_or_default()));
    let telling =
        report.findings.iter().filter(|finding| finding.item == item.id && finding.severity > Severity::Informational);
    programs
        .chain(ports)
        .chain(folders)
        .chain(telling.filter(|_| runs().next().is_some()).map(|finding| finding.rule.clone()))
        .collect()
}

impl SimilarityKeys {
    pub fn of(report: &Report) -> Option<Self> {
        let item = subject(report)?;
        let is_packed = item.details.features.iter().any(|feature| feature.kind == FeatureKind::Packed);
        // A packed program is compared by its unpacked form.
        let unpacked =
            report.items.iter().find(|member| is_packed && member.parent == Some(item.id) && member.kind == item.kind);
        let (shown, acts) = (unpacked.unwrap_or(item), acts(report, item));
        let is_telling = shown
            .details
            .program
            .as_ref()
            .is_some_and(|program| program.imports.len() >= MIN_IMPORTS && program.dotnet.is_none());
        Some(Self {
            sha256: item.sha256.to_string(),
            kind: item.kind.clone(),
            size: shown.size.cast_signed(),
            tlsh: shown.other_hashes.tlsh.clone(),
            imports: shown.other_hashes.imphash.clone().filter(|_| is_telling && (!is_packed || unpacked.is_some())),
            behaviour: (acts.len() >= MIN_ACTS).then(|| Sha256::of(format!("{acts:?}").as_bytes()).to_string()),
        })
    }

    fn fuzzy(&self) -> Option<Tlsh> {
        self.tlsh.as_ref()?.parse().ok()
    }

    /// Returns the ways in which two samples are alike, and their TLSH distance.
    pub fn compare(&self, other: &Self) -> (Vec<Way>, Option<u32>) {
        let distance = self.fuzzy().zip(other.fuzzy()).map(|(own, other)| own.compare(&other));
        let ways = [
            (Way::Content, self.kind == other.kind && distance.is_some_and(|distance| distance <= NEIGHBOUR_DISTANCE)),
            (Way::Behaviour, self.behaviour.is_some() && self.behaviour == other.behaviour),
            (Way::Imports, self.imports.is_some() && self.imports == other.imports),
        ];
        (ways.into_iter().filter_map(|(way, holds)| holds.then_some(way)).collect(), distance)
    }
}

/// Returns the groups of two or more samples, largest first. Each sample is compared with a group's first member, so
/// that a chain of small differences does not join unrelated samples.
pub fn groups<T>(mut samples: Vec<(T, SimilarityKeys)>) -> Vec<Group<T>> {
    samples.sort_by(|(_, a), (_, b)| (&a.kind, a.size, &a.sha256).cmp(&(&b.kind, b.size, &b.sha256)));
    let (mut groups, mut by_key) = (Vec::<Group<T>>::new(), HashMap::new());
    let mut firsts = Vec::<(usize, Tlsh, SimilarityKeys)>::new();
    for (member, own) in samples {
        let keys = [
            (Way::Content, Some(own.sha256.clone())),
            (Way::Behaviour, own.behaviour.clone()),
            (Way::Imports, own.imports.clone()),
        ];
        let (keys, fuzzy) = (keys.into_iter().filter(|(_, key)| key.is_some()).collect::<Vec<_>>(), own.fuzzy());
        let of_its_size =
            firsts.iter().rev().take_while(|(.., first)| first.kind == own.kind && first.size * 2 >= own.size);
        let nearest =
            fuzzy.and_then(|fuzzy| of_its_size.map(|(group, first, _)| (first.compare(&fuzzy), *group)).min());
        let by_content =
            nearest.filter(|(distance, _)| *distance <= GROUP_DISTANCE).map(|(_, group)| (Way::Content, group));
        let mut links: Vec<_> =
            keys.iter().filter_map(|key| Some((key.0, *by_key.get(key)?))).chain(by_content).collect();
        links.sort();
        let group = links.first().map_or(groups.len(), |(_, group)| *group);
        if group == groups.len() {
            groups.push(Group { members: Vec::new(), alike_in: BTreeSet::new() });
        }
        firsts.extend(fuzzy.filter(|_| by_content.is_none()).map(|fuzzy| (group, fuzzy, own)));
        keys.into_iter().for_each(|key| _ = by_key.entry(key).or_insert(group));
        groups[group].members.push(member);
        groups[group].alike_in.extend(links.into_iter().filter(|(_, other)| *other == group).map(|(way, _)| way));
    }
    groups.retain(|group| group.members.len() > 1);
    groups.sort_by_key(|group| std::cmp::Reverse(group.members.len()));
    groups
}
