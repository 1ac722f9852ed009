// WScript.Shell and WScript.Network.
/* global native */

const files = require("./files");
const objects = require("./objects");
const processes = require("./processes");
const report = require("./report");
const windows = require("./windows");

const text = objects.text;
const WINE_SHELL = "{72C24DD5-D70A-438B-8A42-98424B88AFB8}", OEM = 437, IDOK = 1, IDYES = 6, MB_YESNOCANCEL = 3, MB_YESNO = 4;
const FOLDER_IDS = {
  desktop: 16, programs: 2, mydocuments: 5, favorites: 6, startup: 7, recent: 8, sendto: 9, startmenu: 11, nethood: 19, fonts: 20, templates: 21,
  allusersstartmenu: 22, allusersprograms: 23, allusersstartup: 24, allusersdesktop: 25, appdata: 26, printhood: 27,
};
const VARIABLE_KEYS = exports.VARIABLE_KEYS = {
  user: "HKCU\\Environment", volatile: "HKCU\\Volatile Environment", system: "HKLM\\System\\CurrentControlSet\\Control\\Session Manager\\Environment",
};

function environment(kind) {
  const registry = require("./registry"), key = VARIABLE_KEYS[(text(kind) || "system").toLowerCase()];
  function all() {
    return key ? registry.values(key).map(function (it) { return it.name + "=" + registry.read(key, it.name); }) : processes.variables();
  }
  return {
    _name: "WshEnvironment", _items: all,
    Count: function () { return all().length; },
    Item: function (name) {
      const start = text(name).toLowerCase() + "=";
      return (all().filter(function (entry) { return entry.toLowerCase().indexOf(start) === 0; })[0] || "").slice(start.length);
    },
    set_Item: function (name, value) {
      return void (key ? registry.write(key, name, registry.TYPES.REG_SZ, text(value)) : windows.kernel("SetEnvironmentVariableW", name, text(value)));
    },
    Remove: function (name) { return void (key ? registry.deleteValue(key, name) : windows.kernel("SetEnvironmentVariableW", name, 0)); },
  };
}

// A script lets go of such a stream after each use, which must not close it.
function stream(handle) {
  const made = require("./text-stream").create(handle, OEM);
  made._release = null;
  return made;
}

function execute(line) {
  report.call("WScript.Shell.Exec", text(line));
  const input = processes.pipe(), output = processes.pipe(), errors = processes.pipe();
  const theirs = [input.read, output.write, errors.write], process = processes.start(processes.expand(text(line)), null, theirs);
  theirs.forEach(files.close);
  return {
    _name: "WshScriptExec", ProcessID: process.id, Terminate: process.terminate,
    StdIn: stream(input.write), StdOut: stream(output.read), StdErr: stream(errors.read),
    Status: function () { return process.isRunning() ? 0 : 1; },
    ExitCode: function () { return process.isRunning() ? 0 : process.exitCode(); },
  };
}

function shortcut(path) {
  const link = {
    _name: "WshShortcut", FullName: files.absolute(text(path)), TargetPath: "", Arguments: "", WorkingDirectory: "", IconLocation: "", Description: "", Hotkey: "", WindowStyle: 1,
    Save: function () {
      const target = processes.expand(text(link.TargetPath));
      report.call("WshShortcut.Save", link.FullName, target, text(link.Arguments));
      if (/\.url$/i.test(link.FullName)) return files.write(link.FullName, "[InternetShortcut]\r\nURL=" + target + "\r\n");
      const real = native.original("wshom.ocx", WINE_SHELL).CreateShortcut(link.FullName);
      real.TargetPath = target;
      ["Arguments", "WorkingDirectory", "IconLocation", "Description"].forEach(function (name) { if (text(link[name])) real[name] = text(link[name]); });
      real.Save();
    },
  };
  return link;
}

// A name that ends with a backslash is a key's.
function inRegistry(work) {
  return function (name, value, type) {
    const parts = /^(.*)\\([^\\]*)$/.exec(text(name)) || [0, text(name), ""];
    return work(require("./registry"), parts[1], parts[2], value, type);
  };
}

// A message goes to the output, and a question is answered with yes.
const popup = exports.popup = function (message, seconds, title, buttons) {
  files.print(text(message));
  return [MB_YESNOCANCEL, MB_YESNO].indexOf(buttons & 7) < 0 ? IDOK : IDYES;
};

exports.shell = function () {
  return {
    _name: "WScript.Shell", Exec: execute, Environment: environment, CreateShortcut: shortcut,
    Run: function (line, style, waits) {
      report.call("WScript.Shell.Run", text(line), "window " + (objects.isGiven(style) ? objects.number(style) : 1));
      const process = processes.run(text(line));
      return waits ? process.wait() : 0;
    },
    ExpandEnvironmentStrings: function (line) { return processes.expand(text(line)); },
    CurrentDirectory: processes.folder,
    set_CurrentDirectory: function (path) { windows.check(windows.kernel("SetCurrentDirectoryW", text(path))); },
    SpecialFolders: function () {
      return objects.callable("WshSpecialFolders", function (name) {
        const id = FOLDER_IDS[text(name).toLowerCase()];
        return id ? files.specialFolder(id) : "";
      });
    },
    RegRead: inRegistry(function (registry, key, name) { return registry.read(key, name); }),
    RegDelete: inRegistry(function (registry, key, name) { return name ? registry.deleteValue(key, name) : registry.deleteKey(key); }),
    RegWrite: inRegistry(function (registry, key, name, value, typeName) {
      const type = registry.TYPES[text(typeName).toUpperCase() || "REG_SZ"], number = objects.number(value);
      registry.write(key, name, type, type === registry.TYPES.REG_DWORD ? number : type === registry.TYPES.REG_BINARY ? windows.pack(number) : text(value));
    }),
    Popup: popup,
    LogEvent: function (kind, message) { return !report.call("WScript.Shell.LogEvent", kind, text(message)); },
  };
};

exports.network = function () {
  function none() { return objects.collection("WshCollection", []); }
  return {
    _name: "WScript.Network", EnumNetworkDrives: none, EnumPrinterConnections: none,
    ComputerName: processes.expand("%COMPUTERNAME%"), UserDomain: processes.expand("%USERDOMAIN%"), UserName: processes.expand("%USERNAME%"),
  };
};
