//! Recognises the activity that Wine causes for every program, so that it is left out of the report.

use vivarium_model::event::{RegistryAction, RegistryActivity};

/// Wine starts these for itself. Their children are attributed to the process that caused them to start.
const PROGRAMS: [&str; 8] = [
    "conhost.exe",
    "start.exe",
    "svchost.exe",
    "rpcss.exe",
    "plugplay.exe",
    "winedevice.exe",
    "wineboot.exe",
    "winemenubuilder.exe",
];
const POWERSHELL_SERVER: &str = r"c:\windows\system32\windowspowershell\v1.0\wsmprovhost.exe";
/// The prefixes of the keys that hold Wine's own state, without `Wow6432Node`. The template's recipe renames Wine's own
/// key to `wcfg`.
const OWN_KEYS: &[&str] = &[
    r"hkcu\software\wcfg\",
    r"hklm\software\wcfg\",
    r"hklm\software\microsoft\windows nt\currentversion\fonts\",
    r"hklm\software\microsoft\windows\currentversion\fonts\",
    r"hklm\system\currentcontrolset\control\video\",
    r"hklm\system\currentcontrolset\control\timezoneinformation\",
    r"hklm\system\currentcontrolset\hardware profiles\",
    r"hkcu\software\microsoft\windows\currentversion\internet settings\cache\",
    r"hkcu\software\microsoft\windows\currentversion\explorer\shell folders\",
    r"hklm\software\microsoft\windows\currentversion\explorer\shell folders\",
    r"hkcu\keyboard layout\preload\",
    r"hklm\software\microsoft\systemcertificates\root\",
    r"hklm\software\classes\interface\",
    r"hklm\software\classes\typelib\",
];
/// Parts of keys that libraries read as they start, or as they look for a class.
const READ_KEYS: &[&str] = &[
    r"\software\classes",
    r"\wow6432node\classes",
    r"\control\nls",
    r"\control\session manager",
    r"\control panel\",
    r"\image file execution options",
    r"\time zones",
    r"\keyboard layout",
    r"\control\class\",
    r"\control\deviceclasses\",
    r"\currentcontrolset\enum\",
    r"\hardware\devicemap",
    r"\thememanager",
    r"\internet settings",
    r"\user shell folders",
    r"\folderdescriptions",
    r"\profilelist",
    r"\systemcertificates",
    r"\cryptography\defaults",
    r"\cryptography\oid",
    r"\cryptography\providers",
    r"\fontsubstitutes",
    r"\fontlink",
    r"\securityproviders",
    r"\control\lsa",
    r"\internet explorer",
    r"\microsoft\ole",
    r"\microsoft\rpc",
    r"\currentversion\app paths",
    r"\currentversion\installer",
    r"\winsock",
    r"\appcompatflags",
    r"\control\productoptions",
    r"\currentversion\inifilemapping",
    r"\currentversion\drivers32",
    r"\currentversion\windows",
    r"\explorer\advanced",
    r"\networkprovider\order",
    r"\control\fontassoc",
    r"\vxd\mstcp",
    r"\currentversion\programfilesdir",
    r"\currentversion\commonfilesdir",
    r"\currentversion\currentversion",
    r"\currentversion\currentbuildnumber",
    r"\currentversion\currentmajorversionnumber",
    r"\currentversion\currentminorversionnumber",
    r"\csdversion",
    r"\microsoft\powershell",
    r"\windows\powershell",
    r"\microsoft\.netframework",
];
/// The suffixes of the files that a loader searches for in one folder after another.
const SEARCHED: [&str; 7] = [r"\desktop.ini", ".dll", ".drv", ".manifest", ".mui", ".local", ".tlb"];

pub fn is_program(image: &str, command_line: &str) -> bool {
    let image = image.to_lowercase();
    let Some((folder, name)) = image.rsplit_once('\\') else { return false };
    if image == POWERSHELL_SERVER {
        return true;
    }
    let is_stock =
        [r"c:\windows", r"c:\windows\system32", r"c:\windows\syswow64", r"c:\windows\command"].contains(&folder);
    // Samples also start svchost.exe for process hollowing, but then without a service group (`-k`), and
    // conhost.exe to hide a command.
    let is_own = match name {
        "svchost.exe" => command_line.contains(" -k "),
        "conhost.exe" => command_line.contains(" --server "),
        _ => true,
    };
    is_stock && is_own && (PROGRAMS.contains(&name) || (name == "explorer.exe" && command_line.ends_with("/desktop")))
}

pub fn is_registry(RegistryActivity { action, key, value, data, .. }: &RegistryActivity) -> bool {
    let path = format!("{key}\\{value}").to_lowercase();
    let is_default = match action {
        RegistryAction::CreateKey => path.contains(r"\systemcertificates\") && !path.contains(r"\certificates\"),
        RegistryAction::Write => path.ends_with(r"\internet settings\proxyenable") && data == "0",
        RegistryAction::Open => path.ends_with(r"\wow6432node\"),
        // Wine reads this value in capitals when it builds the environment.
        _ => value == "COMPUTERNAME",
    };
    let own = format!("{key}\\").to_lowercase().replace(r"\wow6432node", "");
    let is_read =
        action.is_reading() && READ_KEYS.iter().any(|part| path.contains(part)) && !is_missing_class(*action, &own);
    is_default || is_read || !own.starts_with("hk") || OWN_KEYS.iter().any(|start| own.starts_with(start))
}

/// Returns whether this is a failed lookup of a COM class such as `Excel.Application`. A script can swallow that error,
/// so the lookup is the only trace of it.
fn is_missing_class(action: RegistryAction, key: &str) -> bool {
    let class = key.strip_prefix(r"hklm\software\classes\").map(|rest| rest.trim_end_matches('\\'));
    let class = class.map(|class| class.strip_suffix(r"\clsid").unwrap_or(class));
    action == RegistryAction::Open && class.is_some_and(|name| name.find('.') > Some(0) && !name.contains('\\'))
}

pub fn is_file(path: &str, is_reading: bool, has_failed: bool) -> bool {
    let path = path.to_lowercase();
    let is_system = super::names::below(&path, r"c:\windows").is_some()
        && ![r"\drivers\", r"\config\", r"\temp\"].iter().any(|part| path.contains(part));
    let is_search = has_failed && SEARCHED.iter().any(|ending| path.ends_with(ending));
    let is_web_index = path.contains(r"\appdata\local\microsoft\windows\")
        && path.rsplit('\\').next().is_some_and(|name| {
            name == "index.dat" || ["content.ie5", "history.ie5", "history", "inetcache", "inetcookies"].contains(&name)
        });
    (is_reading && (is_system || is_search || path.trim_end_matches('\\') == "c:")) || is_web_index
}

/// Returns whether a mutex is unnamed or Wine's own. WinINet names one after each folder of its cache.
pub fn is_mutex(name: &str) -> bool {
    let name = name.to_lowercase();
    name.is_empty() || name.contains("__wine") || name.starts_with("c:!") || name.ends_with("display_device_init")
}
