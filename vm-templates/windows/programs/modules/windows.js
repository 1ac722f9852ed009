// Calls Windows's libraries. A "binary" is a string with one byte in each character.
/* global native */

const report = require("./report");

const FORMAT_MESSAGE_FROM_SYSTEM = 0x1200;
const addresses = {};
const allocated = [];

function caller(library, returnsPointer) {
  return function (name, a, b, c, d, e, f, g, h, i, j) {
    const address = addresses[name] || (addresses[name] = native.find(library, name));
    if (!address) throw report.lack(name);
    return returnsPointer ? native.callForPointer(address, a, b, c, d, e, f, g, h, i, j)
      : native.callForInteger(address, a, b, c, d, e, f, g, h, i, j);
  };
}

// Returns a function that takes an export's name and arguments. Its `pointer` is for exports that return 64 bits.
exports.library = function (name) {
  const call = caller(name, false);
  call.pointer = caller(name, true);
  return call;
};

const kernel = exports.kernel = exports.library("kernel32");

// Returns the address of this many zero bytes, or of a copy of this binary. It lasts until `withMemory` returns.
const memory = exports.memory = function (content) {
  const isCopy = typeof content === "string";
  const address = native.allocate(isCopy ? content.length : content);
  if (isCopy) native.poke(address, content);
  allocated.push(address);
  return address;
};

exports.withMemory = function (work) {
  const before = allocated.length;
  try {
    return work();
  } finally {
    while (allocated.length > before) native.free(allocated.pop());
  }
};

// Integers are little-endian, and four bytes wide unless told otherwise.
const pack = exports.pack = function (value, width) {
  let binary = "";
  for (let left = width || 4; left > 0; left--) {
    binary += String.fromCharCode((value % 256 + 256) % 256);
    value = Math.floor(value / 256);
  }
  return binary;
};

const unpack = exports.unpack = function (binary, offset, width) {
  let value = 0;
  for (let index = (width || 4) - 1; index >= 0; index--) value = value * 256 + binary.charCodeAt(offset + index);
  return value;
};

exports.integer = function (address, width) { return unpack(native.peek(address, width || 4), 0, width); };
exports.setInteger = function (address, value, width) { native.poke(address, pack(value, width)); };

// Returns the text that `fill` writes, given a buffer and its length in characters.
const text = exports.text = function (fill) {
  const buffer = memory(2 * 32768);
  fill(buffer, 32768);
  return native.text(buffer);
};

const error = exports.error = function (number) {
  const message = text(function (buffer, length) {
    kernel("FormatMessageW", FORMAT_MESSAGE_FROM_SYSTEM, 0, number, 0, buffer, length, 0);
  });
  return report.error(message.trim() || "Error " + number, 0x80070000 | number);
};

// Throws the last error if a call's result says that it failed.
exports.check = function (result) {
  if (result === 0 || result === -1) throw error(native.lastError());
  return result;
};

exports.sleep = function (milliseconds) { kernel("Sleep", Math.max(0, Number(milliseconds))); };
