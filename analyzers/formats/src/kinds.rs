//! Lists the known file types, with how each is recognised, described and launched. `parsers.rs` maps them to their
//! parsers.

use vivarium_model::launcher::Launcher;

/// A type with neither magics nor marks is recognised by the `infer` library, by `filetype` or by its container's parser.
#[derive(Clone, Copy)]
pub struct Kind {
    pub name: &'static str,
    /// Empty where the name, or the media type, says enough.
    pub description: &'static str,
    /// The magic byte strings, each with its offset.
    pub magics: &'static [(usize, &'static [u8])],
    /// The extensions of the type. Only text formats that can run or hold active content list any.
    pub extensions: &'static [&'static str],
    /// Lower-case strings that identify such text when a line near its start begins with one.
    pub marks: &'static [&'static str],
    /// The launcher, if it is the same for every file of the type.
    pub launcher: Option<Launcher>,
}

const fn kind(name: &'static str, description: &'static str) -> Kind {
    Kind { name, description, magics: &[], extensions: &[], marks: &[], launcher: None }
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

    const fn run(self, launcher: Launcher) -> Self {
        Self { launcher: Some(launcher), ..self }
    }
}

/// If two entries match a file, the earlier one wins.
#[rustfmt::skip]
pub const KINDS: &[Kind] = &[
    kind("lnk", "Windows shortcut").magic(&[(0, b"L\0\0\0\x01\x14\x02\0")]).run(Launcher::Shortcut),
    kind("ole", "compound file").magic(&[(0, b"\xd0\xcf\x11\xe0")]),
    kind("chm", "").magic(&[(0, b"ITSF")]),
    kind("onenote", "OneNote section").magic(&[(0, b"\xe4\x52\x5c\x7b\x8c\xd8")]),
    kind("tnef", "Outlook attachments (TNEF)").magic(&[(0, b"\x78\x9f\x3e\x22")]),
    kind("squashfs", "").magic(&[(0, b"hsqs")]),
    kind("vhdx", "").magic(&[(0, b"vhdxfile")]),
    kind("activemime", "").magic(&[(0, b"ActiveMime")]),
    kind("vhd", "").magic(&[(0, b"conectix")]),
    kind("wim", "").magic(&[(0, b"MSWIM\0")]),
    kind("rtf", "RTF document").magic(&[(0, b"{\\rt")]),
    kind("zip", "ZIP archive").magic(&[(0, b"PK\x05\x06"), (0, b"PK\x07\x08")]),
    kind("cpio", "").magic(&[(0, b"07070")]),
    kind("arj", "").magic(&[(0, b"\x60\xea")]),
    kind("lzh", "").magic(&[(2, b"-lh")]),
    kind("lzma", "").magic(&[(0, b"\x5d\0\0")]),
    kind("disk", "disk image").magic(&[
        (0, b"KDMV"), (0, b"QFI\xfb"), (3, b"NTFS    "), (3, b"EXFAT   "), (0x36, b"FAT1"), (0x52, b"FAT32"), (0x200, b"EFI PART"),
    ]),
    kind("ace", "").magic(&[(7, b"**ACE**")]),
    kind("iso", "disc image").magic(&[(0x8001, b"CD001")]),
    kind("udf", "disc image").magic(&[(0x8001, b"BEA01")]),

    kind("php", "PHP script").text(&["php", "phtml"], &["<?php"]),
    kind("svg", "SVG picture").text(&["svg"], &["<svg"]),
    kind("officexml", "Office document as XML")
        .text(&["fodt", "fods", "fodp"], &["<?mso-application", "<office:document ", "<pkg:package", "<w:worddocument"]),
    kind("html", "HTML page").text(
        &["html", "htm", "xhtml", "shtml", "xht", "hta"],
        &["<!doctype html", "<html", "<script", "<meta ", "<body>", "<body ", "<form>", "<form ", "<iframe", "<a href", "<img "],
    ),
    kind("mbox", "mailbox").text(&["mbox"], &[]),
    kind("mail", "mail")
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
    kind("shortcut", "desktop entry or internet shortcut")
        .text(&["desktop", "url"], &["[desktop entry]", "[internetshortcut]"]),
    // Windows or Office hands these files to another program on a double click.
    kind("launcher", "").text(
        &["iqy", "slk", "rdp", "scf", "inf", "wsh", "sct", "msc", "jnlp", "application", "appinstaller", "library-ms",
          "searchconnector-ms", "settingcontent-ms"],
        &["id;p", "<scriptlet", "<mmc_consolefile"],
    ),

    kind("7z", "7z archive"),
    kind("ar", ""),
    kind("cab", "CAB archive"),
    kind("deb", "Debian package"),
    kind("rar", "RAR archive"),
    kind("rpm", "RPM package"),
    kind("tar", "tar archive"),
    kind("gz", "gzip data"),
    kind("bz2", "bzip2 data"),
    kind("xz", "xz data"),
    kind("zst", "zstd data"),
    kind("Z", ""),
    kind("docx", "Word document"),
    kind("xlsx", "Excel workbook"),
    kind("pptx", "PowerPoint slides"),
    kind("odt", "OpenDocument text"),
    kind("ods", "OpenDocument spreadsheet"),
    kind("odp", "OpenDocument slides"),
    kind("apk", "Android package"),
    kind("epub", ""),
    kind("ora", ""),
    kind("xpi", ""),
    kind("pdf", "PDF document"),
    kind("png", ""),
    kind("jpg", ""),
    kind("gif", ""),
    kind("bmp", ""),
    kind("webp", ""),
    kind("elf", ""),
    kind("pe", "Windows program"),
    kind("macho", "macOS program"),
    kind("text", ""),
    kind("jar", "Java archive").run(Launcher::Jar),
    kind("msi", "Windows installer").run(Launcher::Msi),
    kind("msg", "Outlook mail"),
    kind("doc", "Word document"),
    kind("xls", "Excel workbook"),
    kind("ppt", "PowerPoint slides"),
    kind("ooxml", "Office document"),
    kind("hta", "HTML application"),
];
