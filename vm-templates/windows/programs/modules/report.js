// Tells the monitor what scripts called, and what they asked for in vain. The kinds mirror `../report.h`.
/* global native */

const MISSING = 5, GAP = 6, CALL = 7, TASK = 9;
const MAX_ARGUMENT_CHARACTERS = 8192;
const E_FAIL = 0x80004005 | 0, E_NOTIMPL = 0x80004001 | 0;

exports.call = function (api) {
  const shown = [].slice.call(arguments, 1).map(function (argument) {
    return String(argument).slice(0, MAX_ARGUMENT_CHARACTERS);
  });
  native.report(CALL, api + "\n" + shown.join("\0"));
};

exports.task = function (name, command) { native.report(TASK, name + "\n" + command); };
exports.missing = function (program) { native.report(MISSING, program); };
exports.gap = function (sentence) { native.report(GAP, sentence); };

// Returns an error that Windows would give too.
exports.error = function (message, code) { return { message: message, code: code || E_FAIL }; };

// Records that the guest lacks something, and returns the error for it.
exports.lack = function (piece) {
  exports.gap("the guest lacks " + piece + ", so what the sample would have done with it was not seen");
  return exports.error(piece + " is not supported.", E_NOTIMPL);
};

// Any other exception is a fault of these modules, and must not pass for the script's own.
exports.failure = function (error) {
  if (error.code) return error;
  exports.gap("the guest's script host failed: " + error.message);
  return exports.error(String(error.message));
};
