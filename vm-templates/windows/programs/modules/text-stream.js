// The TextStream of a file, a pipe or a standard handle.

const encodings = require("./encodings");
const files = require("./files");
const objects = require("./objects");
const report = require("./report");

exports.create = function (handle, codePage) {
  let text = "", position = 0, isAtStart = true;

  // Returns whether there was more.
  function fill() {
    const binary = handle ? files.readSome(handle) : "";
    const mark = isAtStart && codePage === encodings.UTF16 && binary.slice(0, 2) === encodings.MARKS[codePage] ? 2 : 0;
    text = text.slice(position) + encodings.decode(binary.slice(mark), codePage);
    position = 0;
    isAtStart = false;
    return binary !== "";
  }

  function isAtEnd() { return position === text.length && !fill(); }

  function take(isEnough, lengthOf) {
    if (isAtEnd()) throw report.error("Input past end of file", 0x800a003e | 0);
    while (!isEnough() && fill());
    const taken = text.substr(position, lengthOf());
    position += taken.length;
    return taken;
  }

  function read(count) { return take(function () { return text.length - position >= count; }, function () { return Math.min(count, text.length); }); }

  function readLine() {
    function length() { return text.indexOf("\n", position) + 1 - position; }
    stream.Line++;
    return take(function () { return length() > 0; }, function () { return length() > 0 ? length() : text.length; }).replace(/\r?\n$/, "");
  }

  function write(value) { files.writeTo(handle, encodings.encode(objects.text(value), codePage)); }

  function close() {
    if (handle && [0, 1, 2].map(files.standard).indexOf(handle) < 0) files.close(handle);
    handle = 0;
  }

  const stream = {
    _name: "TextStream", _release: close, Close: close, Line: 1, Write: write,
    AtEndOfStream: isAtEnd, Read: read, Skip: read, ReadLine: readLine, SkipLine: readLine,
    AtEndOfLine: function () { return isAtEnd() || /[\r\n]/.test(text.charAt(position)); },
    ReadAll: function () { return isAtEnd() ? "" : read(Infinity); },
    WriteLine: function (value) { write(objects.text(value) + "\r\n"); },
    WriteBlankLines: function (count) { write(new Array(count + 1).join("\r\n")); },
  };
  return stream;
};

exports.standard = function (number) { return exports.create(files.standard(number), encodings.UTF8); };
