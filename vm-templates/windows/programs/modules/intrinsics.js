// The functions of VBScript that Wine lacks. `../wine.patch` lists the same names.
/* global native */

const objects = require("./objects");

const text = objects.text, number = objects.number, binary = objects.binary;
const VT_DATE = 7, ENGLISH_US = 1033, DAY_MS = 86400000;
const LENGTHS_MS = { s: 1000, n: 60000, h: 3600000, d: DAY_MS, y: DAY_MS, w: 7 * DAY_MS, ww: 7 * DAY_MS };
const LENGTHS_IN_MONTHS = { m: 1, q: 3, yyyy: 12 };

// Returns how many whole intervals lie between a fixed origin and the date.
function position(interval, value) {
  const date = objects.date(value), unit = interval.toLowerCase();
  if (LENGTHS_IN_MONTHS[unit]) return Math.floor((12 * date.getUTCFullYear() + date.getUTCMonth()) / LENGTHS_IN_MONTHS[unit]);
  // 1970 began on a Thursday, and weeks begin on Sunday.
  return Math.floor((date.getTime() + (unit === "ww" ? 4 * DAY_MS : 0)) / LENGTHS_MS[unit]);
}

function datePart(interval, value) {
  const date = objects.date(value), newYear = Date.UTC(date.getUTCFullYear(), 0, 1), day = Math.floor((date.getTime() - newYear) / DAY_MS);
  return {
    yyyy: date.getUTCFullYear(), q: Math.floor(date.getUTCMonth() / 3) + 1, m: date.getUTCMonth() + 1, y: day + 1, d: date.getUTCDate(), w: date.getUTCDay() + 1,
    ww: Math.floor((day + new Date(newYear).getUTCDay()) / 7) + 1, h: date.getUTCHours(), n: date.getUTCMinutes(), s: date.getUTCSeconds(),
  }[interval.toLowerCase()];
}

function days(value) { return number(native.convert(value, VT_DATE)); }

// `globals` is the script's own global object.
exports.create = function (globals) {
  return {
    _name: "VBScript", _quiet: true, DatePart: datePart,
    GetObject: function (moniker, className) { return require("./engines").getObject(moniker, className); },
    AscB: function (value) { return binary(value).charCodeAt(0); },
    ChrB: function (code) { return native.bytes(String.fromCharCode(code)); },
    LenB: function (value) { return binary(value).length; },
    LeftB: function (value, count) { return native.bytes(binary(value).slice(0, count)); },
    RightB: function (value, count) { return native.bytes(count ? binary(value).slice(-count) : ""); },
    MidB: function (value, start, count) { return native.bytes(binary(value).substr(start - 1, objects.isGiven(count) ? count : 1 << 30)); },
    InStrB: function (start, value, wanted) { return objects.isGiven(wanted) ? binary(value).indexOf(binary(wanted), start - 1) + 1 : binary(start).indexOf(binary(value)) + 1; },
    DateDiff: function (interval, first, second) { return position(interval, second) - position(interval, first); },
    DateValue: function (value) { return native.convert(Math.floor(days(value)), VT_DATE); },
    TimeValue: function (value) { return native.convert(days(value) % 1, VT_DATE); },
    Escape: function (value) { return escape(text(value)); },
    Unescape: function (value) { return unescape(text(value)); },
    GetLocale: ENGLISH_US,
    SetLocale: function (locale) { return objects.ignore(locale) || ENGLISH_US; },
    InputBox: function (prompt, title, preset) { return require("./files").print(text(prompt)) || text(preset); },
    Filter: function (items, wanted, isKept, ignoresCase) {
      function fold(value) { return ignoresCase ? text(value).toLowerCase() : text(value); }
      return objects.list(items).filter(function (item) { return fold(item).indexOf(fold(wanted)) >= 0 === (isKept !== false); });
    },
    GetRef: function (name) {
      return objects.callable(name, function (first) {
        const all = [first].concat([].slice.call(arguments, 1)).slice(0, arguments.length);
        return require("./engines").callGlobal(globals, text(name), all);
      });
    },
  };
};
