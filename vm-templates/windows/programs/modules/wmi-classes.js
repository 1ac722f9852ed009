// The rows of the WMI classes that scripts commonly ask about. `machine.js` has the persona's facts, and is written
// when a snapshot is made.
/* global native, Enumerator */

const files = require("./files");
const machine = require("./machine");
const objects = require("./objects");
const processes = require("./processes");
const registry = require("./registry");
const windows = require("./windows");

const WINE_LOCATOR = "{76A64158-CB41-11D1-8B02-00600806D9B6}", SYSTEM = "Microsoft Windows 10 Pro", DAY_MS = 86400000;
const UNINSTALL = "HKLM\\Software\\Microsoft\\Windows\\CurrentVersion\\Uninstall", RUN = "\\Software\\Microsoft\\Windows\\CurrentVersion\\Run";
const OWN_PROCESSES = /^(wine.*|plugplay|rpcss|wsmprovhost|progman|start)\.exe$/i;
const computer = processes.expand("%COMPUTERNAME%"), user = processes.expand("%USERNAME%");

function time(milliseconds) { return new Date(milliseconds).toISOString().replace(/\D/g, "").replace(/\d{3}$/, ".000000+000"); }
function named(name, row) { return (row.Name = row.Name || name, row.Caption = row.Description = name, row.Status = "OK", row); }
function rows() {
  const all = [].slice.call(arguments);
  return function () { return all; };
}

// Returns those properties of a class that Wine itself can answer.
function fromWine(className, properties) {
  const all = [], found = new Enumerator(native.original("wbemdisp.dll", WINE_LOCATOR).ConnectServer(".", "root\\cimv2").ExecQuery("SELECT * FROM " + className));
  for (; !found.atEnd(); found.moveNext()) {
    all.push(properties.split(" ").reduce(function (row, name) {
      const value = found.item()[name];
      row[name] = objects.isArray(value) ? objects.list(value) : value;
      return row;
    }, {}));
  }
  return all;
}

function logicalDisks() {
  const free = Math.min(files.space("C:\\").free, machine.disk.bytes);
  return [named("C:", {
    DeviceID: "C:", DriveLetter: "C:", DriveType: 3, MediaType: 12, FileSystem: "NTFS", Size: machine.disk.bytes, Capacity: machine.disk.bytes, FreeSpace: free,
    VolumeName: "Windows", Label: "Windows", VolumeSerialNumber: machine.volumeSerial, SystemName: computer, ProviderName: null,
  })];
}

function adapters() {
  return fromWine("Win32_NetworkAdapterConfiguration", "IPAddress IPSubnet MACAddress DefaultIPGateway DNSServerSearchOrder").filter(function (row) {
    return row.IPAddress && /^192\./.test(row.IPAddress[0]);
  }).map(function (row) {
    row.IPEnabled = row.DHCPEnabled = row.NetEnabled = row.PhysicalAdapter = true;
    row.Index = row.InterfaceIndex = row.DeviceID = 1;
    row.NetConnectionID = "Ethernet"; row.NetConnectionStatus = 2; row.Speed = 1e9; row.Manufacturer = "Intel Corporation";
    row.DNSHostName = computer; row.DNSDomain = null; row.DHCPServer = "192.168.1.1";
    return named("Intel(R) 82574L Gigabit Network Connection", row);
  });
}

exports.all = {
  Win32_ComputerSystem: rows(named(computer, {
    Manufacturer: machine.system.maker, Model: machine.system.model, SystemFamily: machine.system.family, TotalPhysicalMemory: machine.memoryBytes,
    NumberOfProcessors: 1, NumberOfLogicalProcessors: 2, Domain: "WORKGROUP", Workgroup: "WORKGROUP", PartOfDomain: false, DomainRole: 0, DNSHostName: computer,
    UserName: computer + "\\" + user, PrimaryOwnerName: user, SystemType: "x64-based PC", PCSystemType: 1, HypervisorPresent: false, CurrentTimeZone: -new Date().getTimezoneOffset(),
  })),
  Win32_ComputerSystemProduct: rows(named(machine.system.model, { Vendor: machine.system.maker, UUID: machine.system.uuid, IdentifyingNumber: machine.system.serial, Version: "" })),
  Win32_SystemEnclosure: rows(named("System Enclosure", { Manufacturer: machine.system.maker, SerialNumber: machine.system.serial, ChassisTypes: [machine.system.chassis], SMBIOSAssetTag: "" })),
  Win32_BIOS: rows(named(machine.firmware.version, {
    Manufacturer: machine.firmware.maker, SMBIOSBIOSVersion: machine.firmware.version, Version: machine.firmware.version, SerialNumber: machine.system.serial,
    ReleaseDate: time(Date.parse(machine.firmware.date) || 0), PrimaryBIOS: true,
  })),
  Win32_BaseBoard: rows(named("Base Board", { Manufacturer: machine.board.maker, Product: machine.board.model, SerialNumber: machine.board.serial, Version: machine.board.version })),
  Win32_Processor: rows(named(machine.cpu.name, {
    Manufacturer: machine.cpu.maker, NumberOfCores: 2, NumberOfLogicalProcessors: 2, MaxClockSpeed: machine.cpu.megahertz, CurrentClockSpeed: machine.cpu.megahertz,
    AddressWidth: 64, DataWidth: 64, Architecture: 9, DeviceID: "CPU0", LoadPercentage: 7, ProcessorId: machine.cpu.id, SocketDesignation: "CPU 1",
  })),
  Win32_PhysicalMemory: rows(named("Physical Memory", { Capacity: machine.memoryBytes, Speed: 2133, DeviceLocator: "DIMM1", BankLabel: "BANK 0", Manufacturer: "", PartNumber: "", SerialNumber: "" })),
  Win32_DiskDrive: rows(named(machine.disk.model, {
    Model: machine.disk.model, Size: machine.disk.bytes, SerialNumber: machine.disk.serial, DeviceID: "\\\\.\\PHYSICALDRIVE0", Index: 0, InterfaceType: "IDE",
    MediaType: "Fixed hard disk media", Partitions: 1, PNPDeviceID: "SCSI\\DISK&VEN_&PROD_" + machine.disk.model.toUpperCase().replace(/ /g, "_"),
  })),
  Win32_VideoController: rows(named(machine.screen.adapter, {
    VideoProcessor: machine.screen.adapter, AdapterRAM: 1 << 30, DriverVersion: "27.20.100.9664", CurrentHorizontalResolution: machine.screen.width, CurrentVerticalResolution: machine.screen.height,
  })),
  Win32_OperatingSystem: function () {
    const now = new Date().getTime();
    return [named(SYSTEM, {
      Version: "10.0.19045", BuildNumber: "19045", OSArchitecture: "64-bit", ProductType: 1, OperatingSystemSKU: 48, CSName: computer, CSDVersion: null, ServicePackMajorVersion: 0,
      ServicePackMinorVersion: 0, Manufacturer: "Microsoft Corporation", RegisteredUser: user, Organization: "Northfield", SerialNumber: "00330-80000-00000-AA" + machine.volumeSerial.slice(-3),
      OSLanguage: 1033, Locale: "0409", CountryCode: "1", MUILanguages: ["en-US"], CurrentTimeZone: -new Date().getTimezoneOffset(), SystemDrive: "C:", WindowsDirectory: "C:\\Windows",
      SystemDirectory: "C:\\Windows\\system32", InstallDate: time(machine.madeAt - 400 * DAY_MS), LastBootUpTime: time(now - windows.kernel.pointer("GetTickCount64")), LocalDateTime: time(now),
      TotalVisibleMemorySize: machine.memoryBytes / 1024, FreePhysicalMemory: machine.memoryBytes / 2048, TotalVirtualMemorySize: machine.memoryBytes / 512, FreeVirtualMemory: machine.memoryBytes / 1024,
      NumberOfProcesses: 140,
    })];
  },
  Win32_LogicalDisk: logicalDisks,
  Win32_Volume: logicalDisks,
  Win32_NetworkAdapter: adapters,
  Win32_NetworkAdapterConfiguration: adapters,
  Win32_Process: function () {
    return fromWine("Win32_Process", "Name ProcessId ParentProcessId CommandLine ThreadCount WorkingSetSize").map(function (row) {
      if (OWN_PROCESSES.test(row.Name)) row.Name = row.CommandLine = "svchost.exe";
      row.ExecutablePath = "C:\\Windows\\system32\\" + row.Name; row.Handle = String(row.ProcessId); row.SessionId = 1; row.CSName = computer;
      row.CreationDate = time(new Date().getTime()); row.WorkingSetSize = Number(row.WorkingSetSize) || 1 << 22;
      return named(row.Name, row);
    });
  },
  Win32_Service: function () {
    return fromWine("Win32_Service", "Name DisplayName State StartMode ProcessId").filter(function (row) { return !/^wine/i.test(row.Name); }).map(function (row) {
      row.Started = row.State === "Running"; row.StartName = "LocalSystem"; row.PathName = "C:\\Windows\\system32\\svchost.exe -k netsvcs"; row.ExitCode = 0; row.DelayedAutoStart = false;
      return named(row.DisplayName, row);
    });
  },
  Win32_Product: function () {
    return registry.keys(UNINSTALL).map(function (key) { return named(registry.read(UNINSTALL + "\\" + key, "DisplayName"), { Vendor: key, Version: "1.0", InstallDate: "20240115" }); });
  },
  Win32_StartupCommand: function () {
    return ["HKCU", "HKLM"].reduce(function (all, hive) {
      registry.createKey(hive + RUN);
      return all.concat(registry.values(hive + RUN).map(function (it) { return named(it.name, { Command: registry.read(hive + RUN, it.name), Location: hive + RUN, User: user }); }));
    }, []);
  },
  Win32_UserAccount: rows(named(user, { Domain: computer, FullName: "", LocalAccount: true, Disabled: false, Lockout: false, PasswordRequired: true, PasswordExpires: false, SID: "S-1-5-21-0-0-0-1000" })),
  Win32_Group: rows(named("Administrators", { Domain: computer, LocalAccount: true, SID: "S-1-5-32-544" }), named("Users", { Domain: computer, LocalAccount: true, SID: "S-1-5-32-545" })),
  Win32_QuickFixEngineering: rows(named("Security Update", { HotFixID: "KB5034122", InstalledOn: "1/10/2024", InstalledBy: "NT AUTHORITY\\SYSTEM", CSName: computer })),
  Win32_TimeZone: rows(named(machine.timeZone, { StandardName: machine.timeZone, Bias: -new Date().getTimezoneOffset() })),
  Win32_Printer: rows(named("Microsoft Print to PDF", { Default: true, Network: false, Local: true, Shared: false, PortName: "PORTPROMPT:", DriverName: "Microsoft Print To PDF", PrinterStatus: 3 })),
  Win32_Share: rows(named("ADMIN$", { Path: "C:\\Windows", Type: 2147483648 }), named("C$", { Path: "C:\\", Type: 2147483648 })),
  Win32_PingStatus: function (values) { return [{ Address: values.address, StatusCode: 0, ResponseTime: 12, ProtocolAddress: values.address }]; },
  AntiVirusProduct: rows({ displayName: "Windows Defender", productState: 397568, pathToSignedProductExe: "windowsdefender://", instanceGuid: "{D68DDC3A-831F-4fae-9E44-DA132C1ACF46}" }),
  FirewallProduct: rows(), Win32_Battery: rows(), Win32_ShadowCopy: rows(), Win32_Fan: rows(), Win32_MappedLogicalDisk: rows(), Win32_NetworkConnection: rows(),
};
