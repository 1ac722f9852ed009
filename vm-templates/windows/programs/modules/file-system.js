// Scripting.FileSystemObject, with its drives, folders and files.

const encodings = require("./encodings");
const files = require("./files");
const objects = require("./objects");
const report = require("./report");
const textStream = require("./text-stream");
const windows = require("./windows");

const text = objects.text;
const FOR_WRITING = 2, FOR_APPENDING = 8, UNICODE = -1;
const SPECIAL_FOLDERS = ["%WINDIR%", "%WINDIR%\\System32", "%TEMP%"];

function notFound(isFolder) {
  return isFolder ? report.error("Path not found", 0x800a004c | 0) : report.error("File not found", 0x800a0035 | 0);
}

function isRefused(flag) { return objects.isGiven(flag) && !flag; }

function openText(path, mode, isUnicode) {
  const needsMark = isUnicode && mode !== "read" && !(mode === "append" && files.exists(path));
  const handle = files.open(path, mode);
  if (needsMark) files.writeTo(handle, encodings.MARKS[encodings.UTF16]);
  return textStream.create(handle, isUnicode ? encodings.UTF16 : encodings.ANSI);
}

function createTextFile(path, mayOverwrite, isUnicode) { return openText(text(path), isRefused(mayOverwrite) ? "create" : "write", isUnicode); }

function openTextFile(path, mode, mayCreate, format) {
  if (!files.exists(text(path)) && (!mayCreate || mode < FOR_WRITING)) throw notFound(false);
  return openText(text(path), mode === FOR_WRITING ? "write" : mode === FOR_APPENDING ? "append" : "read", format === UNICODE || format === true);
}

// Returns a method that does `work` to each file or folder that its first argument names.
function forEach(isFolder, work) {
  return function (pattern, second, third) {
    const entries = files.find(text(pattern).replace(/\\$/, "")).filter(function (entry) { return entry.isFolder === isFolder; });
    if (!entries.length) throw notFound(isFolder);
    const isInto = /[*?]/.test(text(pattern)) || /[\\/]$/.test(text(second));
    entries.forEach(function (entry) { work(entry.path, isInto ? files.join(text(second), entry.name) : text(second), second, third); });
  };
}

function copy(from, to, unused, mayOverwrite) { files.copy(from, to, isRefused(mayOverwrite)); }
function remove(path, unused, isForced) { files.remove(path, isForced); }

function drive(name) {
  const letter = text(name).charAt(0).toUpperCase(), root = letter + ":\\";
  if (!files.exists(root)) throw report.error("Device unavailable", 0x800a0044 | 0);
  const space = files.space(root);
  return {
    _name: "Drive", Item: letter + ":", Path: letter + ":", DriveLetter: letter, DriveType: 2, IsReady: true, FileSystem: "NTFS", VolumeName: "Windows",
    ShareName: "", TotalSize: space.total, FreeSpace: space.free, AvailableSpace: space.free, SerialNumber: parseInt(require("./machine").volumeSerial, 16) | 0,
    RootFolder: function () { return entryAt(root, true); },
  };
}

function entryAt(path, isFolder) {
  const whole = files.absolute(text(path)).replace(/([^:])\\$/, "$1");
  if (!text(path) || !files.exists(whole) || files.isFolder(whole) !== isFolder) throw notFound(isFolder);
  return item(files.find(whole)[0] || { name: "", path: whole, isFolder: true });
}

function item(entry) {
  function path() { return entry.path; }
  function name() { return files.nameOf(entry.path); }
  function moveTo(target) {
    files.move(entry.path, target);
    entry.path = files.absolute(target);
  }
  function target(place) { return /\\$/.test(text(place)) ? text(place) + name() : text(place); }
  function children(isFolder) {
    const all = objects.collection("Folders", files.inside(entry.path).filter(function (it) { return it.isFolder === isFolder; }).map(item), function (it) { return it.Name(); });
    all.Add = function (added) { return createFolder(files.join(entry.path, added)); };
    return all;
  }
  const object = {
    _name: entry.isFolder ? "Folder" : "File", Item: path, Path: path, ShortPath: path, Name: name, ShortName: name,
    DateCreated: entry.created, DateLastAccessed: entry.accessed, DateLastModified: entry.modified,
    Type: entry.isFolder ? "File folder" : entry.name.replace(/.*\./, "").toUpperCase() + " File",
    Size: function () { return files.withContents([entry]).reduce(function (sum, it) { return sum + (it.size || 0); }, 0); },
    Drive: function () { return drive(entry.path); },
    ParentFolder: function () { return entryAt(files.parentOf(entry.path), true); },
    Attributes: function () { return files.attributes(entry.path); },
    set_Attributes: function (value) { windows.check(windows.kernel("SetFileAttributesW", entry.path, objects.number(value))); },
    set_Name: function (value) { moveTo(files.join(files.parentOf(entry.path), text(value))); },
    Move: function (place) { moveTo(target(place)); },
    Copy: function (place, mayOverwrite) { files.copy(entry.path, target(place), isRefused(mayOverwrite)); },
    Delete: function (isForced) { files.remove(entry.path, isForced); },
    OpenAsTextStream: function (mode, format) { return openTextFile(entry.path, mode, false, format); },
  };
  if (entry.isFolder) {
    object.IsRootFolder = entry.name === "";
    object.Files = function () { return children(false); };
    object.SubFolders = function () { return children(true); };
    object.CreateTextFile = function (added, mayOverwrite, isUnicode) { return createTextFile(files.join(entry.path, added), mayOverwrite, isUnicode); };
  }
  return object;
}

function createFolder(path) {
  windows.check(windows.kernel("CreateDirectoryW", text(path), 0));
  return entryAt(path, true);
}

exports.create = function () {
  return {
    _name: "Scripting.FileSystemObject",
    CreateTextFile: createTextFile, OpenTextFile: openTextFile, CreateFolder: createFolder, GetDrive: drive,
    CopyFile: forEach(false, copy), MoveFile: forEach(false, files.move), DeleteFile: forEach(false, remove),
    CopyFolder: forEach(true, copy), MoveFolder: forEach(true, files.move), DeleteFolder: forEach(true, remove),
    FileExists: function (path) { return files.exists(text(path)) && !files.isFolder(text(path)); },
    FolderExists: function (path) { return files.isFolder(text(path)); },
    DriveExists: function (name) { return files.exists(text(name).charAt(0) + ":\\"); },
    Drives: function () { return objects.collection("Drives", [drive("C")], function (it) { return it.DriveLetter; }); },
    GetFile: function (path) { return entryAt(path, false); },
    GetFolder: function (path) { return entryAt(path, true); },
    GetSpecialFolder: function (number) { return entryAt(require("./processes").expand(SPECIAL_FOLDERS[number]), true); },
    GetStandardStream: textStream.standard,
    BuildPath: function (folder, name) { return files.join(text(folder), text(name)); },
    GetAbsolutePathName: function (path) { return files.absolute(text(path)); },
    GetParentFolderName: function (path) { return files.parentOf(text(path)); },
    GetFileName: function (path) { return files.nameOf(text(path)); },
    GetBaseName: function (path) { return files.nameOf(text(path)).replace(/\.[^.]*$/, ""); },
    GetExtensionName: function (path) { return /(?:\.([^.]*))?$/.exec(files.nameOf(text(path)))[1] || ""; },
    GetDriveName: function (path) { return /^(\w:|\\\\[^\\]+\\[^\\]+)?/.exec(text(path))[0]; },
    GetFileVersion: function (path) { return /^c:\\windows\\.*\.(exe|dll)$/i.test(text(path)) ? "10.0.19041.1" : ""; },
    GetTempName: function () { return "rad" + (0x100000 + Math.floor(Math.random() * 0x100000)).toString(16).slice(1).toUpperCase() + ".tmp"; },
  };
};
