//! Maps the channels and event IDs of Windows's event logs to Sigma's services and categories.

use vivarium_model::event_log::Record;

/// Every record belongs to this source, which is that of a rule that names only the product.
pub const ANY: &str = "windows";
pub const SYSMON: &str = "sysmon";
pub const SECURITY: &str = "security";
pub const SYSTEM: &str = "system";
pub const POWERSHELL: &str = "powershell";
const CLASSIC_POWERSHELL: &str = "powershell-classic";

/// Each service and its channel, without `Microsoft-Windows-`. A name also stands for the channels below it.
const SERVICES: &[(&str, &str)] = &[
    (SYSMON, "Sysmon"),
    (SECURITY, "Security"),
    (SYSTEM, "System"),
    (POWERSHELL, "PowerShell"),
    (POWERSHELL, "PowerShellCore"),
    (CLASSIC_POWERSHELL, "Windows PowerShell"),
    ("application", "Application"),
    ("applocker", "AppLocker"),
    ("appmodel-runtime", "AppModel-Runtime"),
    ("appxdeployment-server", "AppXDeploymentServer"),
    ("appxpackaging-om", "AppxPackaging"),
    ("bitlocker", "BitLocker"),
    ("bits-client", "Bits-Client"),
    ("capi2", "CAPI2"),
    ("certificateservicesclient-lifecycle-system", "CertificateServicesClient-Lifecycle-System"),
    ("codeintegrity-operational", "CodeIntegrity"),
    ("diagnosis-scripted", "Diagnosis-Scripted"),
    ("dns-client", "DNS-Client"),
    ("dns-client", "DNS Client Events"),
    ("dns-server", "DNS Server"),
    ("driver-framework", "DriverFrameworks-UserMode"),
    ("firewall-as", "Windows Firewall With Advanced Security"),
    ("iis-configuration", "Microsoft-IIS-Configuration"),
    ("ldap", "LDAP-Client"),
    ("lsa-server", "LSA"),
    ("microsoft-servicebus-client", "Microsoft-ServiceBus-Client"),
    ("msexchange-management", "MSExchange Management"),
    ("ntlm", "NTLM"),
    ("openssh", "OpenSSH"),
    ("printservice-admin", "PrintService/Admin"),
    ("printservice-operational", "PrintService/Operational"),
    ("security-mitigations", "Security-Mitigations"),
    ("shell-core", "Shell-Core"),
    ("smbclient-connectivity", "SmbClient/Connectivity"),
    ("smbclient-security", "SmbClient/Security"),
    ("smbserver-connectivity", "SMBServer/Connectivity"),
    ("taskscheduler", "TaskScheduler"),
    ("terminalservices-localsessionmanager", "TerminalServices-LocalSessionManager"),
    ("windefend", "Windows Defender"),
    ("wmi", "WMI-Activity"),
];

/// Categories with their service and event IDs. A record also has those of the activity that it is read as.
const CATEGORIES: &[(&str, &str, &[u32])] = &[
    ("sysmon_status", SYSMON, &[4, 16]),
    ("process_termination", SYSMON, &[5]),
    ("driver_load", SYSMON, &[6]),
    ("image_load", SYSMON, &[7]),
    ("raw_access_thread", SYSMON, &[9]),
    ("process_access", SYSMON, &[10]),
    ("registry_event", SYSMON, &[12, 13, 14]),
    ("registry_rename", SYSMON, &[14]),
    ("create_stream_hash", SYSMON, &[15]),
    ("pipe_created", SYSMON, &[17, 18]),
    ("wmi_event", SYSMON, &[19, 20, 21]),
    ("dns_query", SYSMON, &[22]),
    ("clipboard_capture", SYSMON, &[24]),
    ("process_tampering", SYSMON, &[25]),
    ("file_delete_detected", SYSMON, &[26]),
    ("file_block_executable", SYSMON, &[27]),
    ("file_block_shredding", SYSMON, &[28]),
    ("file_executable_detected", SYSMON, &[29]),
    ("sysmon_error", SYSMON, &[255]),
    ("create_remote_thread", SYSMON, &[8]),
    ("network_connection", SYSMON, &[3]),
    ("ps_module", POWERSHELL, &[4103]),
    ("ps_classic_start", CLASSIC_POWERSHELL, &[400]),
    ("ps_classic_provider_start", CLASSIC_POWERSHELL, &[600]),
    ("ps_classic_script", CLASSIC_POWERSHELL, &[800]),
];

/// Returns the record's service, which is empty if Sigma has no name for its channel.
pub fn service(record: &Record) -> &'static str {
    let channel = record.channel.trim_start_matches("Microsoft-Windows-");
    let top = channel.split('/').next().unwrap_or_default();
    let is_its = |(_, name): &&(&str, &str)| name.eq_ignore_ascii_case(top) || name.eq_ignore_ascii_case(channel);
    SERVICES.iter().find(is_its).map_or("", |(service, _)| service)
}

pub fn categories(service: &str, id: u32) -> impl Iterator<Item = &'static str> {
    CATEGORIES.iter().filter(move |(_, own, ids)| *own == service && ids.contains(&id)).map(|(name, ..)| *name)
}

/// Returns the name under which a rule for Windows with this category and service reads event logs, if it can.
pub fn source<'a>(category: Option<&'a str>, service: Option<&'a str>) -> Option<&'a str> {
    match (category, service) {
        (Some(category), _) => CATEGORIES.iter().any(|(name, ..)| *name == category).then_some(category),
        (None, Some(service)) => SERVICES.iter().any(|(name, _)| *name == service).then_some(service),
        (None, None) => Some(ANY),
    }
}
