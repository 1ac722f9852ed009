// Files and folders.
/* global native */

const windows = require("./windows");

const kernel = windows.kernel, check = windows.check;
const GENERIC_READ = 0x80000000, GENERIC_WRITE = 0x40000000, FILE_APPEND_DATA = 4, SHARE_ALL = 7;
const CREATE_NEW = 1, CREATE_ALWAYS = 2, OPEN_EXISTING = 3, OPEN_ALWAYS = 4;
const MODES = { read: [GENERIC_READ, OPEN_EXISTING], create: [GENERIC_WRITE, CREATE_NEW], write: [GENERIC_WRITE, CREATE_ALWAYS], append: [FILE_APPEND_DATA, OPEN_ALWAYS] };
const FOLDER = 16, NORMAL = 128, CHUNK_BYTES = 1 << 20, MS_FROM_1601_TO_1970 = 11644473600000;

exports.absolute = function (path) {
  return windows.text(function (buffer, length) { kernel("GetFullPathNameW", path || ".", length, buffer, 0); });
};

exports.nameOf = function (path) { return /([^\\/:]*)[\\/]*$/.exec(path)[1]; };
const parentOf = exports.parentOf = function (path) { return path.replace(/[\\/]*[^\\/:]*[\\/]*$/, "").replace(/^(\w:)$/, /^\w:[\\/]./.test(path) ? "$1\\" : ""); };
const join = exports.join = function (folder, name) { return folder ? folder.replace(/[\\/]$/, "") + "\\" + name.replace(/^[\\/]/, "") : name; };

const attributes = exports.attributes = function (path) { return kernel("GetFileAttributesW", path); };
const exists = exports.exists = function (path) { return attributes(path) !== -1; };
const isFolder = exports.isFolder = function (path) { return exists(path) && (attributes(path) & FOLDER) !== 0; };

const open = exports.open = function (path, mode) {
  return check(kernel.pointer("CreateFileW", path, MODES[mode][0], SHARE_ALL, 0, MODES[mode][1], NORMAL, 0));
};

const close = exports.close = function (handle) { kernel("CloseHandle", handle); };

// Returns an empty binary at the end.
const readSome = exports.readSome = function (handle) {
  return windows.withMemory(function () {
    const buffer = windows.memory(CHUNK_BYTES), count = windows.memory(4);
    kernel("ReadFile", handle, buffer, CHUNK_BYTES, count, 0);
    return native.peek(buffer, windows.integer(count));
  });
};

const writeTo = exports.writeTo = function (handle, binary) {
  if (binary) check(kernel("WriteFile", handle, windows.memory(binary), binary.length, windows.memory(4), 0));
};

exports.read = function (path) {
  const handle = open(path, "read");
  let all = "";
  for (let piece = readSome(handle); piece; piece = readSome(handle)) all += piece;
  close(handle);
  return all;
};

exports.write = function (path, binary, mode) {
  const handle = open(path, mode || "write");
  writeTo(handle, binary);
  close(handle);
};

// 0 is input, 1 is output and 2 is errors.
const standard = exports.standard = function (number) { return kernel.pointer("GetStdHandle", -10 - number); };

exports.print = function (line, number) {
  const binary = require("./encodings").encode(line + "\r\n", 65001);
  kernel("WriteFile", standard(number || 1), windows.memory(binary), binary.length, windows.memory(4), 0);
};

// Returns the entries that a path names. Its last part may have wildcards.
const find = exports.find = function (pattern) {
  const data = windows.memory(592), search = kernel.pointer("FindFirstFileW", pattern, data), entries = [];
  function time(offset) { return new Date(windows.integer(data + offset, 8) / 10000 - MS_FROM_1601_TO_1970); }
  for (let more = search !== -1; more; more = kernel("FindNextFileW", search, data)) {
    const name = native.text(data + 44), size = windows.integer(data + 28) * 0x100000000 + windows.integer(data + 32);
    if (/^\.\.?$/.test(name)) continue;
    entries.push({
      name: name, path: join(parentOf(pattern), name), size: size, isFolder: (windows.integer(data) & FOLDER) !== 0,
      created: time(4), accessed: time(12), modified: time(20),
    });
  }
  if (search !== -1) kernel("FindClose", search);
  return entries;
};

const inside = exports.inside = function (folder) { return find(join(folder, "*")); };

// Returns the entries with all that is below them, folders first.
const withContents = exports.withContents = function (entries) {
  return entries.reduce(function (all, entry) { return all.concat([entry], entry.isFolder ? withContents(inside(entry.path)) : []); }, []);
};

const makeFolders = exports.makeFolders = function (path) {
  if (!path || exists(path)) return;
  makeFolders(parentOf(path));
  check(kernel("CreateDirectoryW", path, 0));
};

const copy = exports.copy = function (from, to, mustBeNew) {
  if (!isFolder(from)) return check(kernel("CopyFileW", from, to, Boolean(mustBeNew)));
  const entries = inside(from);
  makeFolders(to);
  entries.forEach(function (entry) { copy(entry.path, join(to, entry.name), mustBeNew); });
};

exports.move = function (from, to) { check(kernel("MoveFileW", from, to)); };

const remove = exports.remove = function (path, isForced) {
  if (isForced && attributes(path) & 1) kernel("SetFileAttributesW", path, NORMAL);
  if (!isFolder(path)) return check(kernel("DeleteFileW", path));
  inside(path).forEach(function (entry) { remove(entry.path, isForced); });
  check(kernel("RemoveDirectoryW", path));
};

exports.space = function (path) {
  const sizes = windows.memory(16);
  check(kernel("GetDiskFreeSpaceExW", path, sizes, sizes + 8, 0));
  return { free: windows.integer(sizes, 8), total: windows.integer(sizes + 8, 8) };
};

// `id` is a CSIDL.
exports.specialFolder = function (id) {
  return windows.text(function (buffer) { windows.library("shell32")("SHGetFolderPathW", 0, id, 0, 0, buffer); });
};
