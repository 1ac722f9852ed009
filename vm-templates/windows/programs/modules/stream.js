// ADODB.Stream: bytes in memory, which scripts use to save downloads and to change encodings.
/* global native */

const encodings = require("./encodings");
const files = require("./files");
const objects = require("./objects");
const report = require("./report");

const TEXT = 2, OVERWRITE = 2, WITH_LINE_END = 1, ONE_LINE = -2;

exports.create = function () {
  let content = "";

  function codePage() { return encodings.codePage(stream.Charset); }
  function mark() { return encodings.MARKS[codePage()] || ""; }

  function write(binary) {
    const position = objects.number(stream.Position);
    content = content.slice(0, position) + binary + content.slice(position + binary.length);
    stream.Position = position + binary.length;
  }

  function read(count) {
    const binary = content.substr(stream.Position, count >= 0 ? count : content.length);
    stream.Position = objects.number(stream.Position) + binary.length;
    return binary;
  }

  function writeText(value, option) {
    write((stream.Position ? "" : mark()) + encodings.encode(objects.text(value) + (option === WITH_LINE_END ? "\r\n" : ""), codePage()));
  }

  function readText(count) {
    if (!stream.Position && content.slice(0, mark().length) === mark()) stream.Position = mark().length;
    const rest = encodings.decode(content.slice(stream.Position), codePage());
    const taken = count === ONE_LINE ? /^.*\r?\n?/.exec(rest)[0] : count >= 0 ? rest.slice(0, count) : rest;
    read(taken === rest ? -1 : encodings.encode(taken, codePage()).length);
    return count === ONE_LINE ? taken.replace(/\r?\n$/, "") : taken;
  }

  const stream = {
    _name: "ADODB.Stream", _write: write, _writeText: writeText,
    Type: TEXT, Charset: "Unicode", Mode: 0, Position: 0, State: 0, LineSeparator: -1,
    WriteText: writeText, ReadText: readText, Flush: objects.ignore, Cancel: objects.ignore,
    Size: function () { return content.length; },
    EOS: function () { return stream.Position >= content.length; },
    SetEOS: function () { content = content.slice(0, stream.Position); },
    SkipLine: function () { readText(ONE_LINE); },
    Open: function () { stream.State = 1; },
    Close: function () {
      content = "";
      stream.State = stream.Position = 0;
    },
    Write: function (bytes) { write(objects.binary(bytes)); },
    Read: function (count) { return stream.EOS() ? null : native.bytes(read(count)); },
    CopyTo: function (target, count) {
      const other = objects.own(target);
      return stream.Type === TEXT && other.Type === TEXT ? other._writeText(readText(count)) : other._write(read(count));
    },
    LoadFromFile: function (path) {
      content = files.read(objects.text(path));
      stream.Position = 0;
    },
    SaveToFile: function (path, option) {
      report.call("ADODB.Stream.SaveToFile", objects.text(path));
      files.write(objects.text(path), content, objects.number(option) === OVERWRITE ? "write" : "create");
      stream.Position = 0;
    },
  };
  return stream;
};
