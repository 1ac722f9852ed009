// Shell.Application, which starts programs, and shows folders and ZIP files as lists of items.
/* global native */

const files = require("./files");
const objects = require("./objects");
const processes = require("./processes");
const report = require("./report");

const text = objects.text;

function membersOf(zip) { return require("./archives").read(files.read(zip)); }

// `zip` is given for a member of that archive.
function item(path, zip) {
  const whole = zip ? files.join(zip, path) : path;
  function open(verb) {
    report.call("FolderItem.InvokeVerb", whole, text(verb));
    if (zip) put(self, processes.expand("%TEMP%"));
    processes.open(zip ? files.join(processes.expand("%TEMP%"), path) : path);
  }
  const self = {
    _name: "FolderItem", _path: path, _zip: zip, Item: files.nameOf(path), Name: files.nameOf(path), Path: whole,
    IsFolder: files.isFolder(whole), IsFileSystem: !zip, IsLink: /\.lnk$/i.test(path), InvokeVerb: open, InvokeVerbEx: open,
    GetFolder: function () { return folder(whole); },
    Size: function () { return zip ? 0 : files.find(path)[0].size; },
    ModifyDate: function () { return files.find(zip || path)[0].modified; },
  };
  return self;
}

function put(source, target) {
  const archives = require("./archives");
  function isIt(member) { return member.name.split(/[\\/]/)[0] === source._path; }
  if (source._zip) return archives.extract(membersOf(source._zip).filter(isIt), target);
  if (!files.isFolder(target)) return files.write(target, archives.zip(membersOf(target).concat(archives.collect(source._path))));
  files.find(source._path).forEach(function (entry) { files.copy(entry.path, files.join(target, entry.name)); });
}

function folder(path) {
  function items() {
    if (files.isFolder(path)) return files.inside(path).map(function (entry) { return item(entry.path); });
    const names = membersOf(path).map(function (member) { return member.name.split(/[\\/]/)[0]; });
    return names.filter(function (name, index) { return names.indexOf(name) === index; }).map(function (name) { return item(name, path); });
  }
  function sources(given) {
    const own = objects.own(given);
    return own && own._items ? own._items() : [own && own._path ? own : item(text(given))];
  }
  return {
    _name: "Folder", Item: files.nameOf(path), Title: files.nameOf(path), Self: item(path),
    Items: function () { return objects.collection("FolderItems", items(), function (it) { return it.Name; }); },
    ParseName: function (name) { return items().filter(function (it) { return it.Name.toLowerCase() === text(name).toLowerCase(); })[0] || native.nothing(); },
    NewFolder: function (name) { files.makeFolders(files.join(path, name)); },
    CopyHere: function (given) { sources(given).forEach(function (source) { put(source, path); }); },
    MoveHere: function (given) {
      sources(given).forEach(function (source) {
        put(source, path);
        if (!source._zip) files.remove(source._path);
      });
    },
  };
}

function shellExecute(file, parameters, directory, verb, style) {
  report.call("Shell.Application.ShellExecute", text(file), text(parameters), text(verb), "window " + (objects.isGiven(style) ? objects.number(style) : 1));
  processes.open(processes.expand(text(file)).replace(/"/g, ""), text(parameters), processes.expand(text(directory)));
}

const create = exports.create = function () {
  return {
    _name: "Shell.Application", ShellExecute: shellExecute, Open: shellExecute, Application: create, Windows: exports.windows,
    MinimizeAll: objects.ignore, UndoMinimizeAll: objects.ignore, ToggleDesktop: objects.ignore,
    NameSpace: function (place) {
      const path = /^\d+$/.test(text(place)) ? files.specialFolder(Number(place)) : text(place);
      if (/^shell:/i.test(path) || (!path && objects.number(place))) throw report.lack("the shell folder " + text(place));
      return files.exists(path) ? folder(files.absolute(path)) : native.nothing();
    },
  };
};

exports.window = function () { return { _name: "ShellBrowserWindow", Document: { _name: "ShellFolderView", Application: create } }; };

exports.windows = function () {
  const all = objects.collection("ShellWindows", [exports.window()]);
  all.FindWindowSW = all.Item = function (place) { return objects.ignore(place) || exports.window(); };
  return all;
};
