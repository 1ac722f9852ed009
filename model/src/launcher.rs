//! The ways in which an item is run, and what each needs.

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
    Shortcut,
    Registry,
    Dotnet,
    Link,
    Page,
    Document,
    Pdf,
}

/// Whose terms a run's events are in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Platform {
    #[default]
    Linux,
    Windows,
    Browser,
}

impl Launcher {
    /// The guest that has its program.
    pub fn template(self) -> &'static str {
        match self {
            _ if self.is_viewer() => "desktop",
            _ if self == Self::Dotnet || self.platform() == Platform::Windows => "windows",
            Self::Emulated | Self::Php | Self::Node | Self::Jar => "server",
            _ => "debian",
        }
    }

    pub fn platform(self) -> Platform {
        use Launcher::*;
        match self {
            Exe | Dll | Msi | Batch | Vbscript | Jscript | Shortcut | Registry => Platform::Windows,
            Link | Page => Platform::Browser,
            _ => Platform::Linux,
        }
    }

    /// It shows the item in a program that is already running, and that never exits.
    pub fn is_viewer(self) -> bool {
        matches!(self, Self::Link | Self::Page | Self::Document | Self::Pdf)
    }

    /// What stands in for the system or the program that the item was made for.
    pub fn runtime(self) -> Option<&'static str> {
        match self {
            _ if self.platform() == Platform::Windows => Some("Wine"),
            Self::Dotnet => Some("Mono"),
            Self::Emulated => Some("QEMU user-mode emulation"),
            Self::Link | Self::Page => Some("Chromium"),
            Self::Document => Some("LibreOffice"),
            Self::Pdf => Some("MuPDF"),
            _ => None,
        }
    }

    /// Where it can only be one of them. The user is Windows's administrator.
    pub fn account(self) -> Option<RunAs> {
        match self {
            Self::Unit | Self::Package => Some(RunAs::Root),
            _ => (self.is_viewer() || self.platform() == Platform::Windows).then_some(RunAs::User),
        }
    }
}
