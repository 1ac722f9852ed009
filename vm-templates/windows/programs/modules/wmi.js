// WMI, for scripts as COM objects, and for PowerShell and wmic as plain rows.
/* global native */

const objects = require("./objects");
const processes = require("./processes");
const report = require("./report");
const wql = require("./wql");

const text = objects.text, PATH_NOT_FOUND = 9;
const HIVES = { 0: "HKCR", 1: "HKCU", 2: "HKLM", 3: "HKU" };

const query = exports.query = function (line) {
  report.call("WMI.ExecQuery", line);
  const parsed = wql.parse(line), rowsOf = wql.property(require("./wmi-classes").all, parsed.className.replace(/^CIM_/i, "Win32_"));
  if (!rowsOf) throw report.lack("the WMI class " + parsed.className);
  return rowsOf(parsed.values).filter(parsed.test);
};

const createProcess = exports.createProcess = function (line, folder) {
  report.call("Win32_Process.Create", line);
  try {
    return { ReturnValue: 0, ProcessId: processes.start(line, folder).id };
  } catch (error) {
    if (!error.code) throw error;
    return { ReturnValue: PATH_NOT_FOUND, ProcessId: null };
  }
};

const terminate = exports.terminate = function (id) {
  const kernel = require("./windows").kernel;
  return kernel("TerminateProcess", kernel.pointer("OpenProcess", 1, 0, Number(id)), 1) ? 0 : 2;
};

function instance(row) {
  const object = { _name: "SWbemObject" }, names = Object.keys(row);
  names.forEach(function (name) { object[name] = row[name]; });
  object.Properties_ = function () {
    const all = names.map(function (name) { return { _name: "SWbemProperty", Name: name, Value: row[name], Item: row[name], IsArray: row[name] instanceof Array }; });
    return objects.collection("SWbemPropertySet", all, function (it) { return it.Name; });
  };
  if (row.Handle) {
    object.Terminate = function () { return terminate(row.ProcessId); };
    object.GetOwner = function (user, domain) {
      [user, domain].forEach(function (unused, index) { native.setArgument(index, processes.expand(index ? "%USERDOMAIN%" : "%USERNAME%")); });
      return 0;
    };
  }
  return object;
}

function spawner(name) { return { _name: name, SpawnInstance_: function () { return objects.loose(name, {}); } }; }

function processClass() {
  function methods(name) { return { _name: "Win32_Process." + name, InParameters: spawner("Win32_Process") }; }
  return {
    _name: "Win32_Process", Methods_: methods,
    ExecMethod_: function (name, given) {
      if (!/^create$/i.test(name)) throw report.lack("Win32_Process." + name);
      return instance(createProcess(text(wql.property(objects.own(given), "CommandLine"))));
    },
    Create: function (line, folder) {
      const outcome = createProcess(text(line), text(folder));
      native.setArgument(3, outcome.ProcessId);
      return outcome.ReturnValue;
    },
  };
}

// Each method takes a hive and a key first, and returns a status.
function registryProvider() {
  const registry = require("./registry"), provider = { _name: "StdRegProv" };
  function add(name, work) {
    provider[name] = function (hive, key, value, data) {
      try {
        work(HIVES[objects.number(hive) & 7] + "\\" + text(key), text(value), data);
        return 0;
      } catch (error) {
        if (!error.code) throw error;
        if (/^(Get|Enum)/.test(name)) native.setArgument(/^Get/.test(name) ? 3 : 2, null);
        return error.code & 0xffff;
      }
    };
  }
  function answer(index, value) { native.setArgument(index, value instanceof Array && !value.length ? null : objects.show(value)); }
  const kinds = { String: ["REG_SZ", text], ExpandedString: ["REG_EXPAND_SZ", text], DWORD: ["REG_DWORD", objects.number], Binary: ["REG_BINARY", objects.binary] };
  kinds.MultiString = ["REG_MULTI_SZ", function (lines) { return objects.list(lines).join("\0") + "\0"; }];
  Object.keys(kinds).forEach(function (kind) {
    add("Get" + kind + "Value", function (key, name) { answer(3, registry.read(key, name)); });
    add("Set" + kind + "Value", function (key, name, data) { registry.write(key, name, registry.TYPES[kinds[kind][0]], kinds[kind][1](data)); });
  });
  add("CreateKey", registry.createKey);
  add("DeleteKey", registry.deleteKey);
  add("DeleteValue", registry.deleteValue);
  add("EnumKey", function (key) { answer(2, registry.keys(key)); });
  add("EnumValues", function (key) {
    ["name", "type"].forEach(function (part, index) { answer(2 + index, registry.values(key).map(function (value) { return value[part]; })); });
  });
  return provider;
}

function results(line) {
  const all = objects.collection("SWbemObjectSet", query(text(line)).map(instance));
  all.ItemIndex = all.Item;
  return all;
}

function instancesOf(name) { return results("SELECT * FROM " + name); }

function get(path) {
  const parts = /^(\w*)(?:\.(.*)|(=.*))?$/.exec(text(path)) || [0, text(path)], name = parts[1];
  if (parts[2] || parts[3]) return results("SELECT * FROM " + name + (parts[2] ? " WHERE " + parts[2].replace(/,/g, " AND ") : "")).Item(0);
  if (/^Win32_Process$/i.test(name)) return processClass();
  if (/^Win32_ProcessStartup$/i.test(name)) return spawner(name);
  if (/^StdRegProv$/i.test(name)) return registryProvider();
  return { _name: "the WMI class " + name, Instances_: function () { return instancesOf(name); } };
}

function services() {
  return {
    _name: "SWbemServices", ExecQuery: results, InstancesOf: instancesOf, Get: get, Security_: security(),
    ExecMethod: function (path, name, given) {
      if (!/^Win32_Process$/i.test(path)) throw report.lack("the WMI method " + path + "." + name);
      return processClass().ExecMethod_(name, given);
    },
  };
}

function security() { return objects.loose("SWbemSecurity", { Privileges: { _name: "SWbemPrivilegeSet", Add: objects.ignore, AddAsString: objects.ignore } }); }

// Takes what follows `winmgmts:`, such as `{impersonationLevel=impersonate}!\\.\root\cimv2:Win32_Process`.
exports.bind = function (moniker) {
  const path = moniker.replace(/^(\{.*?\})?!?/, "").replace(/^([\\/]{2}[^\\/:]+)?[\\/]*(root\b[^:]*)?:?/i, "");
  return path ? get(path) : services();
};

exports.locator = function () {
  return { _name: "SWbemLocator", Security_: security(), ConnectServer: function (server) { return objects.ignore(server) || services(); } };
};

exports.dateTime = function () {
  const converter = {
    _name: "SWbemDateTime", Value: "",
    Item: function () { return converter.Value; },
    SetVarDate: function (date) { converter.Value = objects.date(date).toISOString().replace(/\D/g, "").replace(/\d{3}$/, ".000000+000"); },
    GetVarDate: function (isLocal) {
      const parts = /(\d{4})(..)(..)(..)(..)(..)/.exec(converter.Value).map(Number);
      return objects.ignore(isLocal) || new Date(Date.UTC(parts[1], parts[2] - 1, parts[3], parts[4], parts[5], parts[6]));
    },
  };
  return converter;
};
