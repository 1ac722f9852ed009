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
    /// Whether a file of this type can be clean without a run: it cannot act, or its parser reports all that can, and
    /// it is read whole. Stored evidence is judged by the name too, so a name must not be reused for something else.
    pub is_passive: bool,
}

const fn kind(name: &'static str, description: &'static str) -> Kind {
    Kind { name, description, magics: &[], extensions: &[], marks: &[], launcher: None, is_passive: false }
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

    const fn passive(self) -> Self {
        Self { is_passive: true, ..self }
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
    kind("chm", "Windows help file").passive().magic(&[(0, b"ITSF")]),
    kind("onenote", "OneNote section").passive().magic(&[(0, b"\xe4\x52\x5c\x7b\x8c\xd8")]),
    kind("tnef", "Outlook attachments (TNEF)").passive().magic(&[(0, b"\x78\x9f\x3e\x22")]),
    kind("squashfs", "").passive().magic(&[(0, b"hsqs")]),
    kind("vhdx", "").passive().magic(&[(0, b"vhdxfile")]),
    kind("activemime", "").passive().magic(&[(0, b"ActiveMime")]),
    kind("vhd", "").passive().magic(&[(0, b"conectix")]),
    kind("wim", "").passive().magic(&[(0, b"MSWIM\0")]),
    kind("rtf", "RTF document").passive().magic(&[(0, b"{\\rt")]),
    kind("zip", "ZIP archive").passive().magic(&[(0, b"PK\x05\x06"), (0, b"PK\x07\x08")]),
    kind("cpio", "").passive().magic(&[(0, b"07070")]),
    kind("arj", "").passive().magic(&[(0, b"\x60\xea")]),
    kind("lzh", "").passive().magic(&[(2, b"-lh")]),
    kind("lzma", "").passive().magic(&[(0, b"\x5d\0\0")]),
    kind("disk", "disk image").passive().magic(&[
        (0, b"KDMV"), (0, b"QFI\xfb"), (3, b"NTFS    "), (3, b"EXFAT   "), (0x36, b"FAT1"), (0x52, b"FAT32"), (0x200, b"EFI PART"),
    ]),
    kind("ace", "").magic(&[(7, b"**ACE**")]),
    kind("iso", "disc image").passive().magic(&[(0x8001, b"CD001")]),
    kind("udf", "disc image").passive().magic(&[(0x8001, b"BEA01")]),

    kind("php", "PHP script").text(&["php", "phtml"], &["<?php"]),
    kind("svg", "SVG picture").passive().text(&["svg"], &["<svg"]),
    kind("officexml", "Office document as XML").passive()
        .text(&["fodt", "fods", "fodp"], &["<?mso-application", "<office:document ", "<pkg:package", "<w:worddocument"]),
    kind("html", "HTML page").passive().text(
        &["html", "htm", "xhtml", "shtml", "xht", "hta"],
        &["<!doctype html", "<html", "<script", "<meta ", "<body>", "<body ", "<form>", "<form ", "<iframe", "<a href", "<img "],
    ),
    kind("mbox", "mailbox").passive().text(&["mbox"], &[]),
    kind("mail", "mail").passive()
        .text(&["eml", "mht", "mhtml"], &["mime-version: ", "received: from ", "message-id: <", "return-path: <"]),
    kind("powershell", "PowerShell script").text(&["ps1", "psm1"], &["write-host ", "invoke-expression", "invoke-webrequest", "iex(", "iex ("])
        .run(Launcher::Powershell),
    kind("batch", "Windows batch file").text(&["bat", "cmd"], &["@echo off"]).run(Launcher::Batch),
    kind("vbscript", "VBScript")
        .text(&["vbs"], &["wscript.echo \"", "wscript.sleep ", "on error resume next", "createobject(\"wscript."])
        .run(Launcher::Vbscript),
    kind("javascript", "JavaScript").text(
        &["js", "mjs", "cjs"],
        &["wscript.", "new activexobject(", "console.log(", "require(\"child_process", "require('child_process"],
    ),
    kind("vbe", "encoded VBScript").text(&["vbe"], &[]).run(Launcher::Vbscript),
    kind("jse", "encoded JScript").text(&["jse"], &[]).run(Launcher::Jscript),
    kind("wsf", "Windows script file").text(&["wsf"], &[]).run(Launcher::ScriptFile),
    kind("sct", "Windows scriptlet").text(&["sct", "wsc"], &[]).run(Launcher::ScriptFile),
    kind("ruby", "").text(&["rb"], &[]),
    kind("lua", "").text(&["lua"], &[]),
    kind("registry", "Windows registry file").text(&["reg"], &["windows registry editor", "regedit4"]).run(Launcher::Registry),
    kind("shortcut", "desktop entry or internet shortcut")
        .text(&["desktop", "url"], &["[desktop entry]", "[internetshortcut]"]),
    // Windows or Office hands these files to another program on a double click.
    kind("launcher", "").text(
        &["iqy", "slk", "rdp", "scf", "inf", "wsh", "msc", "jnlp", "application", "appinstaller", "library-ms",
          "searchconnector-ms", "settingcontent-ms", "search-ms", "osdx", "appref-ms", "vsto", "theme", "website",
          "diagcfg", "diagpkg", "dqy", "oqy", "rqy"],
        &["id;p", "<scriptlet", "<mmc_consolefile", "full address:s:", "<appinstaller", "<librarydescription",
          "<searchconnectordescription", "<pcsettings", "<jnlp"],
    ),

    kind("7z", "7z archive").passive(),
    kind("ar", "").passive(),
    kind("cab", "CAB archive").passive(),
    kind("deb", "Debian package"),
    kind("rar", "RAR archive").passive(),
    kind("rpm", "RPM package").passive(),
    kind("tar", "tar archive").passive(),
    kind("gz", "gzip data").passive(),
    kind("bz2", "bzip2 data").passive(),
    kind("xz", "xz data").passive(),
    kind("zst", "zstd data").passive(),
    kind("Z", "").passive(),
    kind("docx", "Word document").passive(),
    kind("xlsx", "Excel workbook").passive(),
    kind("pptx", "PowerPoint slides").passive(),
    kind("odt", "OpenDocument text").passive(),
    kind("ods", "OpenDocument spreadsheet").passive(),
    kind("odp", "OpenDocument slides").passive(),
    kind("apk", "Android package"),
    kind("msix", "Windows app package").passive(),
    kind("volume", "one volume of a split archive").passive(),
    kind("autoit", "compiled AutoIt script"),
    kind("epub", ""),
    kind("ora", ""),
    kind("xpi", ""),
    kind("pdf", "PDF document").passive(),
    kind("png", "").passive(),
    kind("jpg", "").passive(),
    kind("gif", "").passive(),
    kind("bmp", "").passive(),
    kind("webp", "").passive(),
    kind("elf", ""),
    kind("pe", "Windows program"),
    kind("macho", "macOS program"),
    kind("text", "").passive(),
    kind("jar", "Java archive").run(Launcher::Jar),
    kind("msi", "Windows installer").run(Launcher::Msi),
    kind("signed", "signed content (CMS)").passive(),
    kind("calendar", "invitation or contact card").passive(),
    kind("msg", "Outlook mail").passive(),
    kind("doc", "Word document").passive(),
    kind("xls", "Excel workbook").passive(),
    kind("ppt", "PowerPoint slides").passive(),
    kind("ooxml", "Office document").passive(),
    kind("hta", "HTML application").passive().run(Launcher::Hta),
    kind("odg", "OpenDocument drawing").passive(),
    kind("vsdx", "Visio drawing").passive(),
    kind("thumbs", "Windows's thumbnails").passive(),
    kind("vba", "").passive(),
    kind("empty", "").passive(),
    kind("pcap", "").passive(),
    kind("evtx", "Windows event log"),

    // `filetype/passive.rs` checks the structure of these.
    kind("blank", "padding").passive(),
    kind("settings", "a document's printer or layout settings").passive(),
    kind("appledouble", "a Mac's notes on a file").passive(),
    kind("dsstore", "a Mac's notes on a folder").passive(),
    kind("der", "certificate, key or signature").passive(),
    kind("pgp", "PGP key or signature").passive(),
    kind("sqlite", "SQLite database").passive(),
    kind("mo", "gettext catalogue").passive(),
    kind("icc", "colour profile").passive(),
    kind("emf", "Windows metafile").passive(),
    kind("wmf", "Windows metafile").passive(),
    kind("svm", "LibreOffice metafile").passive(),
    kind("tif", "TIFF picture").passive(),
    kind("ico", "icon").passive(),
    kind("cr2", "picture").passive(),
    kind("jxr", "picture").passive(),
    kind("psd", "picture").passive(),
    kind("heif", "picture").passive(),
    kind("avif", "picture").passive(),
    kind("jp2", "picture").passive(),
    kind("djvu", "picture").passive(),
    kind("ttf", "font").passive(),
    kind("otf", "font").passive(),
    kind("woff", "font").passive(),
    kind("woff2", "font").passive(),
    kind("eot", "font").passive(),
    kind("mp3", "sound").passive(),
    kind("m4a", "sound").passive(),
    kind("aac", "sound").passive(),
    kind("wav", "sound").passive(),
    kind("aiff", "sound").passive(),
    kind("ogg", "sound").passive(),
    kind("opus", "sound").passive(),
    kind("flac", "sound").passive(),
    kind("midi", "sound").passive(),
    kind("mp4", "video").passive(),
    kind("m4v", "video").passive(),
    kind("mov", "video").passive(),
    kind("avi", "video").passive(),
    kind("mkv", "video").passive(),
    kind("webm", "video").passive(),
    kind("wmv", "video").passive(),
    kind("mpg", "video").passive(),
];
