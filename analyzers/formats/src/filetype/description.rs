//! What a reader is told that a type is.

use vivarium_model::evidence::FileType;

/// Types whose name alone would tell a reader little.
const DESCRIPTIONS: [(&str, &str); 48] = [
    ("disk", "disk image"),
    ("mail", "mail"),
    ("mbox", "mailbox"),
    ("msg", "Outlook mail"),
    ("tnef", "Outlook attachments (TNEF)"),
    ("zip", "ZIP archive"),
    ("7z", "7z archive"),
    ("rar", "RAR archive"),
    ("tar", "tar archive"),
    ("cab", "CAB archive"),
    ("gz", "gzip data"),
    ("bz2", "bzip2 data"),
    ("xz", "xz data"),
    ("zst", "zstd data"),
    ("iso", "disc image"),
    ("udf", "disc image"),
    ("deb", "Debian package"),
    ("rpm", "RPM package"),
    ("jar", "Java archive"),
    ("apk", "Android package"),
    ("msi", "Windows installer"),
    ("doc", "Word document"),
    ("docx", "Word document"),
    ("xls", "Excel workbook"),
    ("xlsx", "Excel workbook"),
    ("ppt", "PowerPoint slides"),
    ("pptx", "PowerPoint slides"),
    ("ooxml", "Office document"),
    ("officexml", "Office document as XML"),
    ("odt", "OpenDocument text"),
    ("ods", "OpenDocument spreadsheet"),
    ("odp", "OpenDocument slides"),
    ("ole", "compound file"),
    ("rtf", "RTF document"),
    ("pdf", "PDF document"),
    ("onenote", "OneNote section"),
    ("html", "HTML page"),
    ("svg", "SVG picture"),
    ("hta", "HTML application"),
    ("batch", "Windows batch file"),
    ("vbscript", "VBScript"),
    ("javascript", "JavaScript"),
    ("registry", "Windows registry file"),
    ("php", "PHP script"),
    ("shortcut", "desktop entry or internet shortcut"),
    ("lnk", "Windows shortcut"),
    ("pe", "Windows program"),
    ("macho", "macOS program"),
];

pub fn describe(kind: &str) -> Option<&'static str> {
    DESCRIPTIONS.iter().find(|(known, _)| *known == kind).map(|(_, description)| *description)
}

/// It could act or hold something that does, unless a parser shows otherwise.
pub fn unopened(kind: &str, or_else: &str) -> FileType {
    FileType::unsupported(kind, describe(kind).unwrap_or(or_else))
}
