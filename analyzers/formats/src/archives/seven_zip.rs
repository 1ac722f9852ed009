//! Extracts archives, disk images and compressed streams by running 7-Zip.

use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Result, ensure};

use super::listed::{self, Listed};
use super::{file, inner_name};
use crate::case::Case;
use crate::tool::{Tool, ToolExit};

/// In Debian 12 the package installs `7zz`, and `7z` is the older p7zip. Later releases install only `7z`.
static SEVEN_ZIP: LazyLock<Tool> = LazyLock::new(|| {
    let program = ["7zz", "7z"].into_iter().find(|name| Path::new("/usr/bin").join(name).exists());
    Tool { program: program.unwrap_or("7z"), package: "7zip" }
});
/// The tool would prompt for a password if it were given none.
const NO_PASSWORD: &str = "";

pub struct Archive<'a> {
    pub path: &'a Path,
    /// 7-Zip's name for the format. If it is None, 7-Zip detects it, and also opens partitions and file systems.
    pub format: Option<&'a str>,
}

impl Archive<'_> {
    /// `command` is split at spaces.
    pub fn arguments(&self, command: &str, password: &str, only: &[Listed]) -> Vec<String> {
        let mut words: Vec<_> = command.split(' ').map(String::from).collect();
        words.extend(self.format.map(|format| format!("-t{format}")));
        // `-spd` turns off wildcards in names, and `-y` turns off prompts.
        words.extend([&format!("-p{password}"), "-spd", "-y", "--", &self.path.to_string_lossy()].map(String::from));
        words.extend(only.iter().map(|member| member.name.clone()));
        words
    }

    fn list(&self, password: &str) -> Result<(Vec<Listed>, ToolExit)> {
        let (output, ending) = SEVEN_ZIP.run(self.arguments("l -slt -ba", password, &[]))?;
        let output = String::from_utf8_lossy(&output);
        let member = |(index, block): (usize, &str)| {
            let field = |name: &str| block.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(" = "));
            let attributes = field("Attributes").or(field("Mode")).unwrap_or_default();
            let is_folder = field("Folder") == Some("+") || attributes.starts_with(['D', 'd']);
            let size = field("Size")?.parse().unwrap_or(0);
            (!is_folder || size > 0 && self.format == Some("7z")).then(|| Listed {
                index,
                name: field("Path").unwrap_or_default().into(),
                size,
                is_locked: field("Encrypted") == Some("+"),
                is_link: attributes.rsplit(' ').next().is_some_and(|mode| mode.starts_with('l')),
            })
        };
        Ok((output.split("\n\n").enumerate().filter_map(member).collect(), ending))
    }

    pub fn extract(&self, case: &mut Case) -> Result<()> {
        let ((mut members, mut ending), mut password) = (self.list(NO_PASSWORD)?, String::from(NO_PASSWORD));
        if !ending.is_good() && ending.stderr.contains("encrypted archive") {
            let opens = |password: &str| {
                Ok(Some((self.list(password)?, password.into())).filter(|((_, ending), _)| ending.is_good()))
            };
            let Some(opened) = case.unlock("the archive", opens)? else { return Ok(()) };
            ((members, ending), password) = opened;
        } else if let Some(first) = members.iter().find(|member| member.is_locked && member.size > 0) {
            let opens = |password: &str| {
                let (_, ending) = SEVEN_ZIP.run(self.arguments("t -mmt=1", password, std::slice::from_ref(first)))?;
                Ok((ending.is_good() || ending.stderr.contains("Unsupported Method")).then(|| password.into()))
            };
            match case.unlock(&first.name, opens)? {
                Some(found) => password = found,
                None => {
                    members.retain(|member| !member.is_locked && member.size > 0);
                    let open = self.arguments("x -so -mmt=1", NO_PASSWORD, &members);
                    return if members.is_empty() {
                        Ok(())
                    } else {
                        listed::split(case, &members, SEVEN_ZIP.start(open)?)
                    };
                }
            }
        }
        ensure!(ending.is_good() || !members.is_empty(), "its headers are damaged or missing");
        for member in &mut members {
            // 7-Zip lists an unnamed member under the archive's own file name, which here is a hash.
            let is_unnamed = self.path.file_name().is_some_and(|own| member.name.starts_with(&*own.to_string_lossy()));
            member.name = if is_unnamed || member.name.is_empty() {
                "unnamed".into()
            } else {
                member.name.trim_start_matches("./").into()
            };
        }
        listed::split(case, &members, SEVEN_ZIP.start(self.arguments("x -so -mmt=1", &password, &[]))?)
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

    pub fn test(&self, password: &str) -> Result<ToolExit> {
        Ok(SEVEN_ZIP.run(self.arguments("t -mmt=1", password, &[]))?.1)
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
