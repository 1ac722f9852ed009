//! The launchers, which are the ways to run an item, and the template, command and account that each one needs.

use serde::{Deserialize, Serialize};

use crate::policy::RunAs;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Launcher {
    Elf,
    Shell,
    Python,
    Perl,
    /// A script whose first line names some other interpreter.
    Shebang,
    Crontab,
    Unit,
    DesktopEntry,
    Package,
    /// An ELF program for another CPU.
    Emulated,
    Php,
    Node,
    Jar,
    Exe,
    Dll,
    Msi,
    Batch,
    Vbscript,
    Jscript,
    Powershell,
    /// A WSF file or a scriptlet.
    ScriptFile,
    Hta,
    /// A Control Panel item.
    Applet,
    Shortcut,
    InternetShortcut,
    Registry,
    /// A .NET program under Mono. Only stored evidence has this.
    Dotnet,
    Link,
    Page,
    Document,
    Pdf,
}

/// The platform whose events a run records: Linux, Windows or a browser.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Platform {
    #[default]
    Linux,
    Windows,
    Browser,
}

/// The description of a launcher, which the host and the guest share.
#[derive(Clone, Copy)]
pub struct LauncherSpec {
    /// The VM template that has the launcher's program installed.
    pub template: &'static str,
    pub platform: Platform,
    /// The program that substitutes for the one that the item was made for. A substitute for Windows itself is not
    /// named here, because it depends on the guest.
    pub runtime: Option<&'static str>,
    /// The account that this launcher requires, if any.
    pub account: Option<RunAs>,
    /// The command line before the item's path. On Windows, the first word is a program in the system folder.
    pub command: &'static [&'static str],
    /// The accepted file extensions. Windows relies on them, so an item that has none of them is given the first.
    pub extensions: &'static [&'static str],
    /// Whether it shows the item in a program that never exits, such as a browser.
    pub is_viewer: bool,
}

const fn linux(template: &'static str, command: &'static [&'static str]) -> LauncherSpec {
    LauncherSpec {
        template,
        platform: Platform::Linux,
        runtime: None,
        account: None,
        command,
        extensions: &[],
        is_viewer: false,
    }
}

/// Describes a Windows launcher. It always runs as the ordinary user, who is the administrator on Windows.
const fn windows(extensions: &'static [&'static str], command: &'static [&'static str]) -> LauncherSpec {
    LauncherSpec { platform: Platform::Windows, extensions, ..linux("windows", command).only_as(RunAs::User) }
}

/// Describes a viewer, whose program is already running or is started by the guest's driver.
const fn viewer(platform: Platform, runtime: &'static str, program: &'static [&'static str]) -> LauncherSpec {
    LauncherSpec { platform, is_viewer: true, ..linux("desktop", program).under(runtime).only_as(RunAs::User) }
}

impl LauncherSpec {
    const fn under(self, runtime: &'static str) -> Self {
        Self { runtime: Some(runtime), ..self }
    }

    const fn only_as(self, account: RunAs) -> Self {
        Self { account: Some(account), ..self }
    }
}

const DPKG: &[&str] = &["/usr/bin/dpkg", "--force-depends", "--force-architecture", "--force-confnew", "--install"];
const PHP: &[&str] = &["/usr/bin/php", "-d", "auto_prepend_file=/usr/share/php/request.php", "-d", "short_open_tag=1"];
const JAVA: &[&str] = &["/usr/bin/java", "-XX:-UsePerfData", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-jar"];

impl Launcher {
    pub const fn spec(self) -> LauncherSpec {
        match self {
            Self::Elf | Self::Crontab | Self::DesktopEntry => linux("debian", &[]),
            Self::Shell | Self::Shebang => linux("debian", &["/bin/bash"]),
            Self::Python => linux("debian", &["/usr/bin/python3"]),
            Self::Perl => linux("debian", &["/usr/bin/perl"]),
            Self::Unit => linux("debian", &[]).only_as(RunAs::Root),
            Self::Package => linux("debian", DPKG).only_as(RunAs::Root),
            Self::Emulated => linux("server", &[]).under("QEMU user-mode emulation"),
            Self::Php => linux("server", PHP),
            Self::Node => linux("server", &["/usr/bin/node"]),
            Self::Jar => linux("server", JAVA),
            Self::Exe => windows(&["exe", "scr", "com", "pif"], &[]),
            Self::Dll => windows(&["dll", "ocx", "cpl", "xll"], &["regsvr32", "/s"]),
            Self::Msi => windows(&["msi"], &["msiexec", "/qn", "/i"]),
            Self::Batch => windows(&["bat", "cmd"], &["cmd", "/c"]),
            Self::Vbscript => windows(&["vbs", "vbe"], &["cscript"]),
            Self::Jscript => windows(&["js", "jse"], &["cscript"]),
            Self::Powershell => windows(&["ps1"], &[r"WindowsPowerShell\v1.0\powershell", "-File"]),
            Self::ScriptFile => windows(&["wsf", "sct", "wsc"], &["cscript"]),
            Self::Hta => windows(&["hta"], &["mshta"]),
            Self::Applet => windows(&["cpl"], &["control"]),
            Self::InternetShortcut => windows(&["url"], &["rundll32", "url.dll,OpenURL"]),
            Self::Shortcut => windows(&["lnk"], &["start", "/wait"]),
            Self::Registry => windows(&["reg"], &["reg", "import"]),
            Self::Dotnet => linux("windows", &["/usr/bin/mono"]).under("Mono"),
            Self::Link | Self::Page => viewer(Platform::Browser, "Chromium", &["/usr/lib/chromium/chromium"]),
            Self::Document => viewer(Platform::Linux, "LibreOffice", &["/usr/lib/libreoffice/program/soffice.bin"]),
            Self::Pdf => viewer(Platform::Linux, "MuPDF", &["/usr/bin/mupdf"]),
        }
    }

    pub fn template(self) -> &'static str {
        self.spec().template
    }

    pub fn platform(self) -> Platform {
        self.spec().platform
    }

    pub fn runtime(self) -> Option<&'static str> {
        self.spec().runtime
    }

    pub fn account(self) -> Option<RunAs> {
        self.spec().account
    }

    pub fn is_viewer(self) -> bool {
        self.spec().is_viewer
    }
}
