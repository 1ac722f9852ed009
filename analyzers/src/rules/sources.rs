//! Lists the Sigma categories that the sensors provide, and the fields of each. `docs/rules.md` explains them.

use vivarium_model::launcher::Platform::{self, Browser, Linux, Windows};

const PROCESS: &str = "ProcessId Image ImageOrigin Program Args CommandLine DecodedCommand User \
                       ParentProcessId ParentImage ParentProgram ParentCommandLine ParentUser Refused Error";
/// On Windows, each of these may be a list of spellings of one value, of which the first is as it was recorded.
pub const SPELT_SEVERAL_WAYS: [&str; 6] =
    ["TargetObject", "Details", "CurrentDirectory", "User", "ParentUser", "SourceUser"];
const ITEM: &str = "Type Name";
const BOTH: &[Platform] = &[Linux, Windows];
const ALL: &[Platform] = &[Linux, Windows, Browser];

/// Categories, the platforms that have them, and their own fields.
const OF_RUNS: [(&str, &[Platform], &str); 30] = [
    ("process_creation", BOTH, "CurrentDirectory StandardInput"),
    (
        "file_event file_access file_delete file_rename file_change",
        BOTH,
        "Action TargetFilename TargetOrigin SourceFilename SourceOrigin Mode SetId Hidden Existed TargetType Content Random",
    ),
    ("network_connection", BOTH, "Action Initiated Protocol DestinationIp DestinationPort SocketPath"),
    ("executable_memory", BOTH, "Size Writable MadeLater"),
    ("driver_load", BOTH, "Name"),
    ("memory_file monitor_tamper", &[Linux], "Name"),
    ("process_access", &[Linux], "Action TargetName Foreign"),
    ("process_signal", &[Linux], "Signal TargetName Foreign"),
    ("privilege_change", &[Linux], "FromUser ToUser"),
    ("bpf_load", &[Linux], "ProgramType Name"),
    ("process_creation", &[Windows], "IntegrityLevel OriginalFileName Description Product Company FileVersion Hashes"),
    ("file_access", &[Windows], "FileName"),
    (
        "network_connection",
        &[Windows],
        "SourceIp SourcePort SourceHostname SourceIsIpv6 DestinationIsIpv6 DestinationHostname",
    ),
    (
        "process_access create_remote_thread",
        &[Windows],
        "SourceProcessId SourceUser SourceCommandLine SourceParentImage TargetProcessId",
    ),
    ("registry_event registry_add registry_set registry_delete", &[Windows], "Action EventType TargetObject Details"),
    ("registry_read", &[Windows], "Action TargetObject Details"),
    ("mutex", &[Windows], "Name Created"),
    ("service_install scheduled_task", &[Windows], "Name Command"),
    ("process_access create_remote_thread", &[Windows], "Action SourceImage TargetImage Foreign"),
    ("api_call", &[Windows], "Api Arguments"),
    ("ps_script", &[Windows], "ScriptBlockText Path"),
    ("page_navigation", &[Browser], "Url Cause HasAddress PageUrl"),
    ("page_request", &[Browser], "Url Method Kind Body PageUrl HasPassword SameSite HasAddress"),
    ("page_content", &[Browser], "Url Title Text AsksForPassword Fields"),
    ("page_clipboard", &[Browser], "Text IsCommand Shown PageText"),
    ("page_dialog", &[Browser], "Text"),
    ("page_download", &[Browser], "Url Name Built"),
    ("dns_query", ALL, "Peer QueryName QueryType"),
    ("http_request", ALL, "Peer Method Url Host UserAgent ContentType Body BodySize"),
    (
        "network_flow",
        ALL,
        "Peer Protocol Service DestinationIp DestinationPort DestinationHostname Sent Received Preview",
    ),
];
const LINK: &str = "Url Scheme Host Domain Port Path Query Text HostIsAddress HasUser TextNamesOtherDomain InMail \
                    Imitates Misspells Borrows";
const MAIL: &str = "From FromName FromDomain ReplyTo ReplyToDomain ReplyToDiffers NameHasOtherAddress NameClaims \
                    Subject Authentication Imitates Misspells Borrows Spf Dkim Dmarc Disowned Proven ReturnPath \
                    ReturnPathDiffers SendingIp SendingHost SentFromElsewhere FromOwnDomain FromReadersDomain \
                    FromBrand NameHasReader NameIsRole ViaList Lures LureClaims Words";
const OF_ITEMS: [(&str, &[&str]); 6] = [
    ("file_feature", &["Kind Detail HasAddress"]),
    ("item", &["Extension Size Description Runnable Features Links Depth ParentType Ancestors Siblings WasLocked"]),
    ("link", &[LINK]),
    ("mail", &[MAIL]),
    ("mail_request", &[MAIL, LINK, "Owner InQrCode Invites HasRecipient HostHasName SenderResembles"]),
    ("script_statement", &["Statement Language Does ScriptDoes"]),
];

/// Returns whether the category describes a file's structure, which is the same on every platform.
pub fn is_structure(category: &str) -> bool {
    OF_ITEMS.iter().any(|(name, _)| *name == category)
}

/// Returns the category's fields, or none if no sensor provides the category.
pub fn fields(platform: Option<Platform>, category: &str) -> Vec<&'static str> {
    let of_runs = OF_RUNS.iter().filter(|(names, platforms, _)| {
        names.split(' ').any(|name| name == category) && platform.is_none_or(|wanted| platforms.contains(&wanted))
    });
    let of_items =
        OF_ITEMS.iter().filter(|(name, _)| *name == category).flat_map(|(_, own)| own.iter().copied().chain([ITEM]));
    of_runs.flat_map(|(.., own)| [PROCESS, *own]).chain(of_items).flat_map(str::split_whitespace).collect()
}
