// XMLHTTP, ServerXMLHTTP and WinHttpRequest. Every request is done when `send` returns.
/* global native, ActiveXObject */

const encodings = require("./encodings");
const objects = require("./objects");
const report = require("./report");
const web = require("./web");

const OPENED = 1, DONE = 4, OPTION_USER_AGENT = 0;

function create(name, agent) {
  let options = { agent: agent }, response = { status: 0, reason: "", headers: "", body: "" };
  const settings = {};
  function setOption(number, value) { settings[number] = value; }
  function option(number) { return settings[number]; }
  function responseText() { return encodings.decodeMarked(response.body, encodings.UTF8); }
  const request = {
    _name: name, readyState: 0, onreadystatechange: null, timeout: 0, responseType: "", responseText: responseText,
    Option: option, getOption: option, set_Option: setOption, setOption: setOption,
    abort: objects.ignore, setTimeouts: objects.ignore, setProxy: objects.ignore, setCredentials: objects.ignore, setAutoLogonPolicy: objects.ignore,
    open: function (method, url) {
      options = { method: objects.text(method).toUpperCase(), url: objects.text(url), headers: [], agent: agent };
      request.readyState = OPENED;
    },
    setRequestHeader: function (header, value) {
      if (/^user-agent$/i.test(header)) options.agent = objects.text(value);
      else options.headers.push(header + ": " + objects.text(value));
    },
    send: function (body) {
      report.call(name + ".send", options.method, options.url);
      options.body = objects.isArray(body) ? objects.binary(body) : encodings.encode(objects.text(body), encodings.UTF8);
      options.agent = settings[OPTION_USER_AGENT] || options.agent;
      response = web.request(options);
      request.readyState = DONE;
      const listener = request.onreadystatechange;
      if (listener) listener();
    },
    waitForResponse: function (seconds) { return !objects.ignore(seconds); },
    status: function () { return response.status; },
    statusText: function () { return response.reason; },
    responseBody: function () { return native.bytes(response.body); },
    responseXML: function () {
      const document = new ActiveXObject("MSXML2.DOMDocument");
      document.loadXML(responseText());
      return document;
    },
    getAllResponseHeaders: function () { return response.headers; },
    getResponseHeader: function (header) { return (new RegExp("^" + header + ": *([^\r]*)", "im").exec(response.headers) || [0, ""])[1]; },
  };
  return request;
}

exports.browser = function () { return create("XMLHTTP", "browser"); };
exports.server = function () { return create("WinHttpRequest", "server"); };
