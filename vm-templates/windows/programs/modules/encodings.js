// Converts between text, binaries, and the ways in which scripts write them.
/* global native */

const report = require("./report");
const windows = require("./windows");

const kernel = windows.kernel;
const ANSI = exports.ANSI = 1252, UTF8 = exports.UTF8 = 65001, UTF16 = exports.UTF16 = 1200;
const CHARSETS = { "utf-8": UTF8, unicode: UTF16, "utf-16": UTF16, "utf-16le": UTF16, "us-ascii": 20127, ascii: 20127, "x-ansi": ANSI, latin1: 28591, _autodetect: ANSI };
const MARKS = exports.MARKS = { 65001: "\xef\xbb\xbf", 1200: "\xff\xfe", 1201: "\xfe\xff" };
const CRYPT_STRING_BASE64_ANY = 6, CRYPT_STRING_HEX = 4, CRYPT_STRING_BASE64 = 1;

exports.codePage = function (charset) {
  const name = String(charset).toLowerCase(), number = /\d+$/.exec(name);
  if (!CHARSETS[name] && !number) throw report.lack("the character set " + name);
  return CHARSETS[name] || (/^iso-8859/.test(name) ? 28590 : 0) + Number(number[0]);
};

const decode = exports.decode = function (binary, codePage) {
  if (codePage === 1201) return decode(binary.replace(/([\s\S])([\s\S])/g, "$2$1"), UTF16);
  if (codePage === UTF16) return native.text(windows.memory(binary), binary.length >> 1);
  const buffer = windows.memory(2 * binary.length);
  return native.text(buffer, kernel("MultiByteToWideChar", codePage, 0, windows.memory(binary), binary.length, buffer, binary.length));
};

exports.encode = function (text, codePage) {
  if (codePage === UTF16) return native.peek(text, 2 * text.length);
  const buffer = windows.memory(3 * text.length);
  return native.peek(buffer, kernel("WideCharToMultiByte", codePage, 0, text, text.length, buffer, 3 * text.length, 0, 0));
};

// Decodes by the byte order mark, if there is one.
exports.decodeMarked = function (binary, otherwise) {
  for (const codePage in MARKS) {
    if (binary.slice(0, MARKS[codePage].length) === MARKS[codePage]) return decode(binary.slice(MARKS[codePage].length), Number(codePage));
  }
  return decode(binary, otherwise);
};

function fromString(text, format) {
  const buffer = windows.memory(text.length), length = windows.memory(windows.pack(text.length));
  windows.check(windows.library("crypt32")("CryptStringToBinaryW", text, text.length, format, buffer, length, 0, 0));
  return native.peek(buffer, windows.integer(length));
}

exports.fromBase64 = function (text) { return fromString(text, CRYPT_STRING_BASE64_ANY); };
exports.fromHexadecimal = function (text) { return fromString(text, CRYPT_STRING_HEX); };

exports.toBase64 = function (binary) {
  const room = 2 * binary.length + 16, buffer = windows.memory(2 * room);
  windows.library("crypt32")("CryptBinaryToStringW", windows.memory(binary), binary.length, CRYPT_STRING_BASE64, buffer, windows.memory(windows.pack(room)));
  return native.text(buffer);
};

exports.toHexadecimal = function (binary) {
  return binary.replace(/[\s\S]/g, function (byte) { return (256 + byte.charCodeAt(0)).toString(16).slice(1); });
};

exports.escapeXml = function (text) {
  return String(text).replace(/[&<>"]/g, function (mark) { return "&" + { "&": "amp", "<": "lt", ">": "gt", '"': "quot" }[mark] + ";"; });
};

exports.unescapeXml = function (text) {
  return text.replace(/&(?:#x([\da-f]+)|#(\d+)|(amp|lt|gt|quot|apos));/gi, function (all, hexadecimal, decimal, name) {
    if (name) return { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" }[name.toLowerCase()];
    return String.fromCharCode(hexadecimal ? parseInt(hexadecimal, 16) : Number(decimal));
  });
};
