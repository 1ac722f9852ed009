// Reads and writes ZIP and tar files. A member has a `name` with forward slashes, and a `content` unless it is a folder.
/* global native */

const encodings = require("./encodings");
const files = require("./files");
const report = require("./report");
const windows = require("./windows");

const zlib = windows.library("zlib1"), pack = windows.pack, unpack = windows.unpack;
const RAW = -15, GZIP = 31, STREAM_BYTES = 88, CHUNK_BYTES = 1 << 20, BLOCK = 512, DEFLATED = 8;

function inflate(binary, windowBits) {
  const stream = windows.memory(STREAM_BYTES), buffer = windows.memory(CHUNK_BYTES);
  let all = "", status = zlib("inflateInit2_", stream, windowBits, windows.memory("1"), STREAM_BYTES);
  native.poke(stream, pack(windows.memory(binary), 8) + pack(binary.length));
  while (status === 0) {
    native.poke(stream + 16, pack(buffer, 8) + pack(CHUNK_BYTES));
    status = zlib("inflate", stream, 0);
    all += native.peek(buffer, CHUNK_BYTES - windows.integer(stream + 24));
  }
  zlib("inflateEnd", stream);
  if (status < 0) throw report.error("The archive is damaged.");
  return all;
}

function readZip(zip) {
  const members = [];
  for (let at = unpack(zip, zip.lastIndexOf("PK\x05\x06") + 16); zip.substr(at, 4) === "PK\x01\x02";) {
    const name = zip.substr(at + 46, unpack(zip, at + 28, 2)), local = unpack(zip, at + 42), method = unpack(zip, at + 10, 2);
    if (unpack(zip, at + 8, 2) & 1 || (method && method !== DEFLATED)) throw report.lack("a reader for this ZIP's encryption or compression");
    const data = zip.substr(local + 30 + unpack(zip, local + 26, 2) + unpack(zip, local + 28, 2), unpack(zip, at + 20));
    members.push({ name: name, content: /[\\/]$/.test(name) ? null : method ? inflate(data, RAW) : data });
    at += 46 + name.length + unpack(zip, at + 30, 2) + unpack(zip, at + 32, 2);
  }
  return members;
}

function readTar(tar) {
  const members = [];
  function field(at, length) { return tar.substr(at, length).split("\0")[0]; }
  for (let at = 0; field(at, 100);) {
    const size = parseInt(field(at + 124, 12), 8), type = field(at + 156, 1), prefix = field(at + 345, 155);
    if (/^[05]?$/.test(type)) members.push({ name: (prefix && prefix + "/") + field(at, 100), content: type === "5" ? null : tar.substr(at + BLOCK, size) });
    at += BLOCK + Math.ceil(size / BLOCK) * BLOCK;
  }
  return members;
}

exports.read = function (binary) {
  const plain = binary.slice(0, 2) === "\x1f\x8b" ? inflate(binary, GZIP) : binary;
  if (plain.substr(257, 5) !== "ustar" && plain.lastIndexOf("PK\x05\x06") < 0) throw report.lack("a reader for this kind of archive");
  const members = plain.substr(257, 5) === "ustar" ? readTar(plain) : readZip(plain);
  members.forEach(function (member) { member.name = encodings.decode(member.name, encodings.UTF8); });
  return members;
};

exports.extract = function (members, folder) {
  members.forEach(function (member) {
    const path = files.join(folder, member.name.replace(/\//g, "\\"));
    files.makeFolders(member.content === null ? path : files.parentOf(path));
    if (member.content !== null) files.write(path, member.content);
  });
};

// Returns the members for the files that a path or pattern names, with all that is in its folders.
exports.collect = function (pattern) {
  const start = files.parentOf(pattern).length;
  return files.withContents(files.find(pattern)).filter(function (entry) { return !entry.isFolder; }).map(function (entry) {
    return { name: entry.path.slice(start).replace(/\\/g, "/").replace(/^\//, ""), content: files.read(entry.path) };
  });
};

function checksum(binary) { return pack(zlib("crc32", 0, windows.memory(binary), binary.length)); }

// Returns raw Deflate data, which is zlib's format without its header and checksum.
function deflate(binary) {
  const room = 2 * binary.length + 64, buffer = windows.memory(room), length = windows.memory(pack(room));
  zlib("compress", buffer, length, windows.memory(binary), binary.length);
  return native.peek(buffer + 2, windows.integer(length) - 6);
}

exports.zip = function (members) {
  let body = "", directory = "";
  members.forEach(function (member) {
    const name = encodings.encode(member.name, encodings.UTF8), content = member.content || "", data = deflate(content);
    const common = "\x14\0\0\x08\x08\0\0\0\x21\0" + checksum(content) + pack(data.length) + pack(content.length) + pack(name.length);
    directory += "PK\x01\x02\x14\0" + common + pack(0, 10) + pack(body.length) + name;
    body += "PK\x03\x04" + common + name + data;
  });
  return body + directory + "PK\x05\x06" + pack(0) + pack(members.length, 2) + pack(members.length, 2) + pack(directory.length) + pack(body.length) + "\0\0";
};

exports.tar = function (members) {
  function padded(text, length) { return text + pack(0, length).slice(text.length); }
  function octal(value, digits) { return ("00000000000" + value.toString(8)).slice(-digits) + "\0"; }
  return members.map(function (member) {
    const size = member.content.length, name = encodings.encode(member.name, encodings.UTF8).slice(-100);
    const start = padded(name, 100) + octal(0x1a4, 7) + octal(0, 7) + octal(0, 7) + octal(size, 11) + octal(0, 11), rest = padded("0", 101) + "ustar\x0000";
    const sum = (start + "        " + rest).split("").reduce(function (total, byte) { return total + byte.charCodeAt(0); }, 0);
    return padded(start + octal(sum, 7) + rest, BLOCK) + member.content + pack(0, BLOCK).slice(size % BLOCK || BLOCK);
  }).join("") + pack(0, 2 * BLOCK);
};

exports.gzip = function (binary) { return "\x1f\x8b\x08" + pack(0, 7) + deflate(binary) + checksum(binary) + pack(binary.length); };
