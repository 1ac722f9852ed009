// Finds elements in HTA, WSF and scriptlet files. Windows reads all three leniently, so this is no XML parser.

const encodings = require("./encodings");

function attributesOf(text) {
  const all = {};
  text.replace(/([\w:-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))/g, function (whole, name, double, single, bare) {
    all[name.toLowerCase()] = encodings.unescapeXml(double || single || bare || "");
  });
  return all;
}

// Returns each element whose name matches the pattern, with its `name`, its `attributes` and the `content` up to its end tag.
exports.elements = function (text, names) {
  const found = [], lower = text.toLowerCase(), start = new RegExp("<(" + names + ")(?=[\\s/>])((?:\"[^\"]*\"|'[^']*'|[^>])*)>", "gi");
  for (let tag = start.exec(text); tag; tag = start.exec(text)) {
    const name = tag[1].toLowerCase(), from = tag.index + tag[0].length, end = /\/$/.test(tag[2]) ? from : lower.indexOf("</" + name, from);
    found.push({ name: name, attributes: attributesOf(tag[2]), content: text.slice(from, end < 0 && name === "script" ? text.length : Math.max(end, from)) });
    if (name === "script") start.lastIndex = from + found[found.length - 1].content.length;
  }
  return found;
};

// Runs a script element. `place` is the path or address of the file that holds it.
exports.runScript = function (host, script, place, otherLanguage) {
  const engines = require("./engines"), source = script.attributes.src;
  let code = script.content.replace(/^\s*(\/\/\s*)?(<!\[CDATA\[|<!--)/, "").replace(/(\/\/\s*|'\s*)?(\]\]>|-->)\s*$/, "");
  if (source) code = engines.load(/^(\w+:|[\\/])/.test(source) ? source : place.replace(/[^\\/]*$/, "") + source) + "\n" + code;
  host.run(script.attributes.language || script.attributes.type || otherLanguage, code);
};
