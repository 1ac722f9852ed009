// tar, forfiles and robocopy.

const files = require("./files");
const options = require("./options");
const processes = require("./processes");
const report = require("./report");

const DAY_MS = 86400000;

function wildcard(pattern) { return new RegExp("^" + pattern.replace(/^\*\.\*$/, "*").replace(/[.+^${}()|[\]\\]/g, "\\$&").replace(/\*/g, ".*").replace(/\?/g, ".") + "$", "i"); }

exports.tar = function (words) {
  const archives = require("./archives"), given = {}, names = [];
  for (let isFirst = true; words.length; isFirst = false) {
    const word = words.shift(), letters = { "--extract": "x", "--create": "c", "--list": "t", "--file": "f", "--directory": "C", "--gzip": "z" }[word];
    if (!letters && /^--/.test(word)) report.lack("tar " + word);
    else if (!isFirst && !/^-/.test(word)) names.push(word);
    else (letters || word).split("").forEach(function (letter) { given[letter] = /[fC]/.test(letter) ? words.shift() : true; });
  }
  if (!given.f) throw report.lack("tar on standard input");
  if (given.c) {
    const members = names.reduce(function (all, name) { return all.concat(archives.collect(files.join(given.C, name === "." ? "*" : name))); }, []);
    const isGzip = given.z || (given.a && /gz$/i.test(given.f));
    return files.write(given.f, given.a && /\.zip$/i.test(given.f) ? archives.zip(members) : (isGzip ? archives.gzip : String)(archives.tar(members)));
  }
  const members = archives.read(files.read(given.f));
  if (given.x) archives.extract(members, given.C || ".");
  if (given.t || given.v) members.forEach(function (member) { files.print(member.name); });
};

exports.forfiles = function (words) {
  const given = options.read(words, "p m c d"), folder = files.absolute(given.p), name = wildcard(given.m || "*");
  const days = Number(given.d || 0), limit = new Date().setHours(0, 0, 0, 0) + days * DAY_MS;
  if (isNaN(days)) throw report.lack("forfiles with a date");
  function isChosen(entry) { return name.test(entry.name) && (!given.d || (/^-/.test(given.d) ? entry.modified < limit + DAY_MS : entry.modified >= limit)); }
  const candidates = given.s ? files.withContents(files.inside(folder)) : files.find(files.join(folder, given.m || "*")), chosen = candidates.filter(isChosen);
  chosen.forEach(function (entry) {
    const values = { file: entry.name, fname: entry.name.replace(/\.[^.]*$/, ""), ext: entry.name.replace(/^[^.]*$|.*\./, ""), path: entry.path, relpath: "." + entry.path.slice(folder.length) };
    const plain = { isdir: entry.isFolder ? "TRUE" : "FALSE", fsize: entry.size, fdate: entry.modified.toLocaleDateString(), ftime: entry.modified.toLocaleTimeString() };
    const line = (given.c || "cmd /c echo @file").replace(/0x([\da-f]{2})/gi, function (all, code) { return String.fromCharCode(parseInt(code, 16)); })
      .replace(/@(file|fname|ext|path|relpath|isdir|fsize|fdate|ftime)/gi, function (all, key) { return key.toLowerCase() in plain ? plain[key.toLowerCase()] : '"' + values[key.toLowerCase()] + '"'; });
    processes.start(line, files.parentOf(entry.path)).wait();
  });
  if (!chosen.length) throw report.error("No files found with the specified search criteria.");
};

exports.robocopy = function (words) {
  const given = options.read(words, ""), excluding = words.map(function (word) { return /^\/x[fd]$/i.test(word); }).indexOf(true);
  const places = options.read(excluding < 0 ? words : words.slice(0, excluding), "").rest, source = files.absolute(places[0]);
  const wanted = (places.length > 2 ? places.slice(2) : ["*"]).map(wildcard), excluded = given.rest.slice(places.length).map(wildcard);
  function isAmong(patterns, entry) { return patterns.some(function (pattern) { return pattern.test(entry.name); }); }
  if (!files.isFolder(source)) return 16;
  const entries = (given.e || given.s || given.mir ? files.withContents : Array.prototype.concat.bind([]))(files.inside(source));
  const chosen = entries.filter(function (entry) { return !entry.isFolder && isAmong(wanted, entry) && !isAmong(excluded, entry); });
  files.makeFolders(files.absolute(places[1]));
  chosen.forEach(function (entry) {
    const target = files.join(files.absolute(places[1]), entry.path.slice(source.length));
    files.makeFolders(files.parentOf(target));
    files.copy(entry.path, target);
    if (given.mov || given.move) files.remove(entry.path);
  });
  files.print("Files copied: " + chosen.length);
  return chosen.length ? 1 : 0;
};
