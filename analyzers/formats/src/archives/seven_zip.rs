//! Extracts archives, disk images and compressed streams by running 7-Zip.

use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Result, ensure};
use vivarium_model::report::GapCode;

use super::listed::{self, Extractor, KEEP_ALL, Listed, Screen};
use super::{file, folder, inner_name};
use crate::case::Case;
use crate::tool::{Running, Tool, ToolExit, UnknownMethod};

/// In Debian 12 the package installs `7zz`, and `7z` is the older p7zip. Later releases install only `7z`.
static SEVEN_ZIP: LazyLock<Tool> = LazyLock::new(|| {
    let program = ["7zz", "7z"].into_iter().find(|name| Path::new("/usr/bin").join(name).exists());
    Tool { program: program.unwrap_or("7z"), package: "7zip" }
});
/// The tool would prompt for a password if it were given none.
const NO_PASSWORD: &str = "";
const NOTHING_SELECTED: &str = "\nNo files to process";

pub struct Archive<'a> {
    pub path: &'a Path,
    /// 7-Zip's name for the format. If it is None, 7-Zip detects it, and also opens partitions and file systems.
    pub format: Option<&'a str>,
}

impl Archive<'_> {
    /// `command` is split at spaces.
    fn arguments(&self, command: &str, password: &str, only: &[&Listed]) -> Vec<String> {
        let mut words: Vec<_> = command.split(' ').map(String::from).collect();
        words.extend(self.format.map(|format| format!("-t{format}")));
        // By default, alternate streams are extracted but not listed.
        let streams = if only.is_empty() || only.iter().any(|member| member.is_stream) { "-sns" } else { "-sns-" };
        // `-spd` turns off wildcards in names, and `-y` turns off prompts.
        let path = self.path.to_string_lossy();
        words.extend([streams, &format!("-p{password}"), "-spd", "-y", "--", &path].map(String::from));
        words.extend(only.iter().map(|member| member.key.clone()));
        words
    }

    fn list(&self, password: &str) -> Result<(Vec<Listed>, ToolExit)> {
        let (output, ending) = SEVEN_ZIP.run(self.arguments("l -slt -ba", password, &[]))?;
        let output = String::from_utf8_lossy(&output);
        let member = |(index, block): (usize, &str)| {
            let field = |name: &str| block.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(" = "));
            let attributes = field("Attributes").or(field("Mode")).unwrap_or_default();
            let is_stream = field("Alternate Stream") == Some("+");
            let is_folder = !is_stream && (field("Folder") == Some("+") || attributes.starts_with(['D', 'd']));
            let (size, path) = (field("Size")?.parse().ok(), field("Path").unwrap_or_default());
            // 7-Zip lists an unnamed member under the archive's own file name, which here is a hash.
            let is_unnamed = self.path.file_name().is_some_and(|own| path.starts_with(&*own.to_string_lossy()));
            (!is_folder || size > Some(0) && self.format == Some("7z")).then(|| Listed {
                index,
                key: path.into(),
                name: if is_unnamed || path.is_empty() { "unnamed" } else { path.trim_start_matches("./") }.into(),
                size,
                // LZH's CRC has 16 bits, and is listed like the others.
                crc: field("CRC")
                    .filter(|_| self.format != Some("lzh"))
                    .and_then(|it| u32::from_str_radix(it, 16).ok()),
                is_locked: field("Encrypted") == Some("+"),
                is_link: attributes.rsplit(' ').next().is_some_and(|mode| mode.starts_with('l')),
                is_stream,
            })
        };
        Ok((output.split("\n\n").enumerate().filter_map(member).collect(), ending))
    }

    pub fn extract(&self, case: &mut Case) -> Result<()> {
        self.extract_through(case, KEEP_ALL)
    }

    pub fn extract_through(&self, case: &mut Case, screen: Screen) -> Result<()> {
        let ((mut members, mut ending), mut password) = (self.list(NO_PASSWORD)?, String::from(NO_PASSWORD));
        if !ending.is_good() && ending.stderr.contains("encrypted archive") {
            let opens = |password: &str| {
                Ok(Some((self.list(password)?, password.into())).filter(|((_, ending), _)| ending.is_good()))
            };
            let Some(opened) = case.unlock("the archive", opens)? else { return Ok(()) };
            ((members, ending), password) = opened;
        }
        listed::extract(case, self, &members, password, screen)?;
        ensure!(ending.is_good(), "its headers are damaged or missing");
        Ok(())
    }

    /// Extracts an archive that has one member, whose size need not be known. Returns how 7-Zip exited, or None if the
    /// member was over a limit.
    pub fn extract_one(
        &self,
        case: &mut Case,
        name: &str,
        size: Option<u64>,
        password: &str,
    ) -> Result<Option<ToolExit>> {
        let mut output = SEVEN_ZIP.start(self.arguments("x -so -mmt=1", password, &[]))?;
        case.stream(file(name, size), &mut output)?.then(|| output.finish()).transpose()
    }

    /// Returns whether the password opens these members, or all if none is named.
    pub fn test(&self, only: &[&Listed], password: &str) -> Result<bool> {
        let (log, ending) = SEVEN_ZIP.run(self.arguments("t -mmt=1", password, only))?;
        ensure!(!ending.lacks_method(), UnknownMethod);
        // A name that 7-Zip does not list as it is selects nothing, and that is no proof of the password.
        if !only.is_empty() && String::from_utf8_lossy(&log).contains(NOTHING_SELECTED) {
            return self.test(&[], password);
        }
        Ok(ending.is_good())
    }
}

impl Extractor for Archive<'_> {
    fn start(&self, only: Option<&[&Listed]>, password: &str) -> Result<Running> {
        SEVEN_ZIP.start(self.arguments("x -so -mmt=1 -bso2 -bsp0 -scrcCRC32", password, only.unwrap_or_default()))
    }

    fn is_opened_by(&self, member: &Listed, password: &str) -> Result<bool> {
        self.test(&[member][..usize::from(!member.key.is_empty())], password)
    }

    /// The log ends with the sum of the CRCs of the files, cut where 7-Zip itself cut them. It leaves out the streams.
    fn confirms(&self, ending: &ToolExit, written: &[(&Listed, u32)], _: &str) -> Result<bool> {
        let files = written.iter().filter(|(member, _)| !member.is_stream);
        let sum = files.fold(0_u32, |sum, (_, crc)| sum.wrapping_add(*crc));
        let logged = ending.stderr.lines().rev().find_map(|line| line.strip_prefix("CRC32  for data:"));
        let is_sum = logged.is_some_and(|logged| logged.trim_start().starts_with(&format!("{sum:08X}")));
        Ok(is_sum && !ending.stderr.contains(NOTHING_SELECTED))
    }

    /// 7-Zip writes them to files of their own, without their folders, and numbers those that have the same name.
    fn tell_apart(&self, case: &mut Case, members: &[&Listed], password: &str) -> Result<()> {
        let scratch = tempfile::tempdir()?;
        let command = format!("e -mmt=1 -aou -o{}", scratch.path().display());
        let (_, ending) = SEVEN_ZIP.run(self.arguments(&command, password, members))?;
        let name = &members[0].name;
        if !ending.is_good() && members.iter().any(|member| member.is_locked) {
            case.gap(GapCode::Encrypted, format!("{name} is damaged, or has another password"));
            return Ok(());
        }
        let is_one_name = members.iter().all(|member| member.name == *name);
        let count = folder::add_files(case, scratch.path(), |own| if is_one_name { name.clone() } else { own })?;
        if !ending.is_good() || count < members.len() {
            case.damaged(format!("not all of its members named {name} could be extracted"));
        }
        Ok(())
    }
}

pub fn open(case: &mut Case) -> Result<()> {
    let format = match case.file_type.kind.as_str() {
        "deb" | "ar" => Some("ar"),
        "vhd" | "vhdx" | "disk" => None,
        kind => Some(kind),
    };
    Archive { path: case.subject.path, format: format.map(String::from).as_deref() }.extract(case)
}

pub fn open_stream(case: &mut Case) -> Result<()> {
    let format = match case.file_type.kind.as_str() {
        "bz2" => "bzip2",
        "zst" => "zstd",
        "xz" => "xz",
        "lzma" => "lzma",
        _ => "z",
    };
    let archive = Archive { path: case.subject.path, format: Some(format) };
    let ending = archive.extract_one(case, &inner_name(case.subject.name), None, NO_PASSWORD)?;
    ensure!(ending.is_none_or(|ending| ending.is_good()), "it is damaged or cut short, or other data follows it");
    Ok(())
}
