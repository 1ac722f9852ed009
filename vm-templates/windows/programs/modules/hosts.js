// The programs and libraries that start scripts and shortcuts.

const files = require("./files");
const processes = require("./processes");

exports.cscript = function (words) { return require("./script-files").run("cscript", words); };
exports.wscript = function (words) { return require("./script-files").run("wscript", words); };
exports.mshta = function (words, line) { return require("./page").run(line.trim()); };

// rundll32 javascript:"\..\mshtml,RunHTMLApplication ";CODE
exports.mshtml = function (words, line) { return require("./page").run(line.replace(/^(\w+:)[\s\S]*?(RunHTMLApplication|#135)[\s"]*[;+]?/i, "$1")); };

// regsvr32 /i:PLACE scrobj.dll
exports.scrobj = function (words) {
  require("./script-files").runScriptlet(require("./options").read(words, "").i);
};

// rundll32 url.dll,OpenURL PLACE
exports.url = function (words, line) {
  let place = line.replace(/^\S+?[,\s]+\w+\s*/, "").replace(/"/g, "").trim();
  if (/\.url$/i.test(place) && files.exists(place)) {
    place = (/^\s*URL\s*=\s*(.*?)\s*$/im.exec(require("./encodings").decodeMarked(files.read(place), 1252)) || [0, ""])[1];
  }
  if (/^(?!file|https?|ftp)[\w-]{2,}:/i.test(place)) throw require("./report").lack("a program for addresses that begin with " + place.split(":")[0]);
  return processes.open(/^file:\/{3}\w:/i.test(place) ? unescape(place.slice(8)).replace(/\//g, "\\") : place.replace(/^file:[\\/]{4,}/i, "file://")).wait();
};
