//! Every type that is known by name: how it is recognised, what it is called, and what reads or runs it.

use anyhow::Result;
use vivarium_model::launcher::Launcher;

use crate::Nature::{self, AsIdentified, Container, Document};
use crate::archives::*;
use crate::case::Case;
use crate::documents::*;
use crate::{mail, programs};

pub type Parser = fn(&mut Case) -> Result<()>;

/// A type with neither magics nor marks is recognised by the `infer` library, by `filetype` or by its container's parser.
#[derive(Clone, Copy)]
pub struct Kind {
    pub name: &'static str,
    /// Empty where the name, or the media type, says enough.
    pub description: &'static str,
    /// Each with its offset.
    pub magics: &'static [(usize, &'static [u8])],
    /// Only text that can act has these.
    pub extensions: &'static [&'static str],
    /// What a line near the start of such text begins with, in lower case.
    pub marks: &'static [&'static str],
    pub parser: Option<(Nature, Parser)>,
    /// Where the content has no say in it.
    pub launcher: Option<Launcher>,
}

const fn kind(name: &'static str, description: &'static str) -> Kind {
    Kind { name, description, magics: &[], extensions: &[], marks: &[], parser: None, launcher: None }
}

impl Kind {
    pub fn named(name: &str) -> Option<&'static Self> {
        KINDS.iter().find(|kind| kind.name == name)
    }

    const fn magic(self, magics: &'static [(usize, &'static [u8])]) -> Self {
        Self { magics, ..self }
    }

    const fn text(self, extensions: &'static [&'static str], marks: &'static [&'static str]) -> Self {
        Self { extensions, marks, ..self }
    }

    const fn read(self, nature: Nature, parser: Parser) -> Self {
        Self { parser: Some((nature, parser)), ..self }
    }

    const fn run(self, launcher: Launcher) -> Self {
        Self { launcher: Some(launcher), ..self }
    }
}

/// Where two fit a file, the earlier one counts.
#[rustfmt::skip]
pub const KINDS: &[Kind] = &[
    kind("lnk", "Windows shortcut").magic(&[(0, b"L\0\0\0\x01\x14\x02\0")]).read(AsIdentified, lnk::open).run(Launcher::Shortcut),
    kind("ole", "compound file").magic(&[(0, b"\xd0\xcf\x11\xe0")]).read(Document, compound::open),
    kind("chm", "").magic(&[(0, b"ITSF")]),
    kind("onenote", "OneNote section").magic(&[(0, b"\xe4\x52\x5c\x7b\x8c\xd8")]).read(Document, onenote::open),
    kind("tnef", "Outlook attachments (TNEF)").magic(&[(0, b"\x78\x9f\x3e\x22")]).read(Container, mail::tnef::open),
    kind("squashfs", "").magic(&[(0, b"hsqs")]).read(Container, seven_zip::open),
    kind("vhdx", "").magic(&[(0, b"vhdxfile")]).read(Container, seven_zip::open),
    kind("activemime", "").magic(&[(0, b"ActiveMime")]).read(Container, compound::open_active_mime),
    kind("vhd", "").magic(&[(0, b"conectix")]).read(Container, seven_zip::open),
    kind("wim", "").magic(&[(0, b"MSWIM\0")]).read(Container, seven_zip::open),
    kind("rtf", "RTF document").magic(&[(0, b"{\\rt")]).read(Document, rtf::open),
    kind("zip", "ZIP archive").magic(&[(0, b"PK\x05\x06"), (0, b"PK\x07\x08")]).read(Container, zip::open),
    kind("cpio", "").magic(&[(0, b"07070")]).read(Container, seven_zip::open),
    kind("arj", "").magic(&[(0, b"\x60\xea")]).read(Container, seven_zip::open),
    kind("lzh", "").magic(&[(2, b"-lh")]).read(Container, seven_zip::open),
    kind("lzma", "").magic(&[(0, b"\x5d\0\0")]).read(Container, seven_zip::open_stream),
    kind("disk", "disk image").read(Container, seven_zip::open).magic(&[
        (0, b"KDMV"), (0, b"QFI\xfb"), (3, b"NTFS    "), (3, b"EXFAT   "), (0x36, b"FAT1"), (0x52, b"FAT32"), (0x200, b"EFI PART"),
    ]),
    kind("ace", "").magic(&[(7, b"**ACE**")]),
    kind("iso", "disc image").magic(&[(0x8001, b"CD001")]).read(Container, iso::open),
    kind("udf", "disc image").magic(&[(0x8001, b"BEA01")]).read(Container, iso::open),

    kind("php", "PHP script").text(&["php", "phtml"], &["<?php"]),
    kind("svg", "SVG picture").text(&["svg"], &["<svg"]).read(Document, page::open),
    kind("officexml", "Office document as XML").read(Document, package::open_flat)
        .text(&["fodt", "fods", "fodp"], &["<?mso-application", "<office:document ", "<pkg:package", "<w:worddocument"]),
    kind("html", "HTML page").read(Document, page::open).text(
        &["html", "htm", "xhtml", "shtml", "xht", "hta"],
        &["<!doctype html", "<html", "<script", "<meta ", "<body>", "<body ", "<form>", "<form ", "<iframe", "<a href", "<img "],
    ),
    kind("mbox", "mailbox").text(&["mbox"], &[]).read(Container, mail::open_mailbox),
    kind("mail", "mail").read(Container, mail::open)
        .text(&["eml", "mht", "mhtml"], &["mime-version: ", "received: from ", "message-id: <", "return-path: <"]),
    kind("powershell", "").text(&["ps1", "psm1"], &["write-host ", "invoke-expression", "invoke-webrequest", "iex(", "iex ("]),
    kind("batch", "Windows batch file").text(&["bat", "cmd"], &["@echo off"]).run(Launcher::Batch),
    kind("vbscript", "VBScript")
        .text(&["vbs", "vbe", "wsf"], &["wscript.echo \"", "wscript.sleep ", "on error resume next", "createobject(\"wscript."]),
    kind("javascript", "JavaScript").text(
        &["js", "jse", "mjs", "cjs"],
        &["wscript.", "new activexobject(", "console.log(", "require(\"child_process", "require('child_process"],
    ),
    kind("ruby", "").text(&["rb"], &[]),
    kind("lua", "").text(&["lua"], &[]),
    kind("registry", "Windows registry file").text(&["reg"], &["windows registry editor", "regedit4"]).run(Launcher::Registry),
    kind("shortcut", "desktop entry or internet shortcut").read(AsIdentified, plain::open)
        .text(&["desktop", "url"], &["[desktop entry]", "[internetshortcut]"]),
    // What Windows or Office hands to some program on a double click.
    kind("launcher", "").text(
        &["iqy", "slk", "rdp", "scf", "inf", "wsh", "sct", "msc", "jnlp", "application", "appinstaller", "library-ms",
          "searchconnector-ms", "settingcontent-ms"],
        &["id;p", "<scriptlet", "<mmc_consolefile"],
    ),

    kind("7z", "7z archive").read(Container, seven_zip::open),
    kind("ar", "").read(Container, seven_zip::open),
    kind("cab", "CAB archive").read(Container, seven_zip::open),
    kind("deb", "Debian package").read(Container, seven_zip::open),
    kind("rar", "RAR archive").read(Container, rar::open),
    kind("rpm", "RPM package").read(Container, rpm::open),
    kind("tar", "tar archive").read(Container, streams::open_tar),
    kind("gz", "gzip data").read(Container, streams::open_gzip),
    kind("bz2", "bzip2 data").read(Container, seven_zip::open_stream),
    kind("xz", "xz data").read(Container, seven_zip::open_stream),
    kind("zst", "zstd data").read(Container, seven_zip::open_stream),
    kind("Z", "").read(Container, seven_zip::open_stream),
    kind("docx", "Word document").read(Container, zip::open),
    kind("xlsx", "Excel workbook").read(Container, zip::open),
    kind("pptx", "PowerPoint slides").read(Container, zip::open),
    kind("odt", "OpenDocument text").read(Container, zip::open),
    kind("ods", "OpenDocument spreadsheet").read(Container, zip::open),
    kind("odp", "OpenDocument slides").read(Container, zip::open),
    kind("apk", "Android package").read(Container, zip::open),
    kind("epub", "").read(Container, zip::open),
    kind("ora", "").read(Container, zip::open),
    kind("xpi", "").read(Container, zip::open),
    kind("pdf", "PDF document").read(Document, pdf::open),
    kind("png", "").read(AsIdentified, picture::open),
    kind("jpg", "").read(AsIdentified, picture::open),
    kind("gif", "").read(AsIdentified, picture::open),
    kind("bmp", "").read(AsIdentified, picture::open),
    kind("webp", "").read(AsIdentified, picture::open),
    kind("elf", "").read(AsIdentified, programs::elf::open),
    kind("pe", "Windows program").read(AsIdentified, programs::pe::open),
    kind("macho", "macOS program").read(AsIdentified, programs::macho::open),
    kind("text", "").read(AsIdentified, plain::open),
    kind("jar", "Java archive").run(Launcher::Jar),
    kind("msi", "Windows installer").run(Launcher::Msi),
    kind("msg", "Outlook mail"),
    kind("doc", "Word document"),
    kind("xls", "Excel workbook"),
    kind("ppt", "PowerPoint slides"),
    kind("ooxml", "Office document"),
    kind("hta", "HTML application"),
];
