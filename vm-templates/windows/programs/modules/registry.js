// The registry. A key is named by its whole path, such as HKCU\Software.
/* global native */

const encodings = require("./encodings");
const windows = require("./windows");

const advapi = windows.library("advapi32"), memory = windows.memory;
const HIVES = [/^(HKCR|HKEY_CLASSES_ROOT)$/i, /^(HKCU|HKEY_CURRENT_USER)$/i, /^(HKLM|HKEY_LOCAL_MACHINE)$/i, /^(HKU|HKEY_USERS)$/i];
const FIRST_HIVE = -0x80000000, ALL_ACCESS = 0xf003f, PATH_NOT_FOUND = 3, MAX_NAME_CHARACTERS = 16384;
const TYPES = exports.TYPES = { REG_SZ: 1, REG_EXPAND_SZ: 2, REG_BINARY: 3, REG_DWORD: 4, REG_MULTI_SZ: 7, REG_QWORD: 11 };

function check(status) {
  if (status) throw windows.error(status);
}

function withKey(path, isMade, work) {
  const parts = /^([^\\]*)\\*(.*?)\\*$/.exec(path), place = memory(8);
  const hive = HIVES.map(function (name) { return name.test(parts[1]); }).indexOf(true);
  check(hive < 0 ? PATH_NOT_FOUND : isMade ? advapi("RegCreateKeyExW", FIRST_HIVE + hive, parts[2], 0, 0, 0, ALL_ACCESS, 0, place, 0)
    : advapi("RegOpenKeyExW", FIRST_HIVE + hive, parts[2], 0, ALL_ACCESS, place));
  const key = windows.integer(place);
  try {
    return work(key);
  } finally {
    advapi("RegCloseKey", key);
  }
}

// Returns a string, a number, or a list of strings or bytes.
exports.read = function (path, name) {
  return withKey(path, false, function (key) {
    const type = memory(4), size = memory(4);
    check(advapi("RegQueryValueExW", key, name, 0, type, 0, size));
    const data = memory(windows.integer(size));
    check(advapi("RegQueryValueExW", key, name, 0, type, data, size));
    switch (windows.integer(type)) {
      case TYPES.REG_SZ: case TYPES.REG_EXPAND_SZ: return native.text(data);
      case TYPES.REG_DWORD: return windows.integer(data) | 0;
      case TYPES.REG_QWORD: return windows.integer(data, 8);
      case TYPES.REG_MULTI_SZ: return native.text(data, windows.integer(size) >> 1).split("\0").filter(Boolean);
      default: return native.peek(data, windows.integer(size)).split("").map(function (byte) { return byte.charCodeAt(0); });
    }
  });
};

// `value` is a number for the two types of integer, a binary for REG_BINARY, and otherwise a string.
exports.write = function (path, name, type, value) {
  const width = { 4: 4, 11: 8 }[type];
  const data = width ? windows.pack(value, width) : type === TYPES.REG_BINARY ? value : encodings.encode(value + "\0", encodings.UTF16);
  withKey(path, true, function (key) { check(advapi("RegSetValueExW", key, name, 0, type, memory(data), data.length)); });
};

exports.createKey = function (path) { withKey(path, true, Boolean); };
exports.deleteKey = function (path) { withKey(path, false, function (key) { check(advapi("RegDeleteKeyW", key, "")); }); };
exports.deleteValue = function (path, name) { withKey(path, false, function (key) { check(advapi("RegDeleteValueW", key, name)); }); };

function enumerate(path, api) {
  return withKey(path, false, function (key) {
    const entries = [], name = memory(2 * MAX_NAME_CHARACTERS), type = memory(4), isValue = api === "RegEnumValueW";
    while (!advapi(api, key, entries.length, name, memory(windows.pack(MAX_NAME_CHARACTERS)), 0, isValue ? type : 0, 0, 0)) {
      entries.push(isValue ? { name: native.text(name), type: windows.integer(type) } : native.text(name));
    }
    return entries;
  });
}

exports.keys = function (path) { return enumerate(path, "RegEnumKeyExW"); };
exports.values = function (path) { return enumerate(path, "RegEnumValueW"); };
