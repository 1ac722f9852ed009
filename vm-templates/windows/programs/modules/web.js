// Makes HTTP requests with WinHTTP.
/* global native */

const files = require("./files");
const report = require("./report");
const windows = require("./windows");

const http = windows.library("winhttp"), check = windows.check;
const SECURE = 0x800000, QUERY_RAW_HEADERS = 22, OPTION_SECURITY_FLAGS = 31, ANY_CERTIFICATE = 0x3300, CHUNK_BYTES = 1 << 16;
const AGENTS = {
  browser: "Mozilla/4.0 (compatible; MSIE 7.0; Windows NT 10.0; Win64; x64; Trident/7.0; .NET4.0C; .NET4.0E)",
  server: "Mozilla/4.0 (compatible; Win32; WinHttp.WinHttpRequest.5)",
};

// Takes `url`, `agent`, and optionally `method`, `headers` (lines) and `body` (a binary).
const request = exports.request = function (options) {
  const parts = /^\s*(\w+):[\\/]+(?:[^@/]*@)?(\[.*?\]|[^:/\\?#]+)(?::(\d+))?([^#]*)/.exec(options.url);
  if (!parts) throw report.error("The URL is invalid", 0x80072ee5 | 0);
  if (!/^https?$/i.test(parts[1])) throw report.lack("a client for " + parts[1] + " addresses");
  const isSecure = /s$/i.test(parts[1]), body = options.body || "", lines = (options.headers || []).join("\r\n");
  const session = check(http.pointer("WinHttpOpen", AGENTS[options.agent] || options.agent, 1, 0, 0, 0));
  try {
    const connection = check(http.pointer("WinHttpConnect", session, parts[2], Number(parts[3] || (isSecure ? 443 : 80)), 0));
    const exchange = check(http.pointer("WinHttpOpenRequest", connection, options.method || "GET", parts[4] || "/", 0, 0, 0, isSecure ? SECURE : 0));
    http("WinHttpSetOption", exchange, OPTION_SECURITY_FLAGS, windows.memory(windows.pack(ANY_CERTIFICATE)), 4);
    check(http("WinHttpSendRequest", exchange, lines || 0, lines.length, windows.memory(body), body.length, body.length, 0));
    check(http("WinHttpReceiveResponse", exchange, 0));
    const head = /^\S+ (\d+) ?(.*?)\r\n([\s\S]*)/.exec(windows.text(function (buffer, length) {
      http("WinHttpQueryHeaders", exchange, QUERY_RAW_HEADERS, 0, buffer, windows.memory(windows.pack(2 * length)), 0);
    }));
    const response = { status: Number(head[1]), reason: head[2], headers: head[3], body: "" };
    const buffer = windows.memory(CHUNK_BYTES), count = windows.memory(4);
    while (http("WinHttpReadData", exchange, buffer, CHUNK_BYTES, count) && windows.integer(count)) response.body += native.peek(buffer, windows.integer(count));
    http("WinHttpCloseHandle", exchange);
    http("WinHttpCloseHandle", connection);
    return response;
  } finally {
    http("WinHttpCloseHandle", session);
  }
};

// Returns the strings of a name's TXT records.
exports.textRecords = function (name, type) {
  const TXT = 16, first = windows.memory(8), strings = [];
  if (!/^txt$/i.test(type)) throw report.lack("DNS questions of the type " + type);
  if (windows.library("dnsapi")("DnsQuery_W", name, TXT, 0, 0, first, 0)) throw report.error(name + " : DNS name does not exist");
  for (let record = windows.integer(first, 8); record; record = windows.integer(record, 8)) {
    const count = windows.integer(record + 16, 2) === TXT ? windows.integer(record + 32) : 0;
    for (let index = 0; index < count; index++) strings.push(native.text(windows.integer(record + 40 + 8 * index, 8)));
  }
  return strings;
};

exports.isAddress = function (place) { return /^\s*(https?|ftp):/i.test(place); };

// Returns the content of a file or of a web address.
exports.load = function (place) {
  return exports.isAddress(place) ? request({ url: place, agent: "browser" }).body : files.read(place.replace(/^file:\/*/i, ""));
};

// Fetches a file on another machine as Windows does when it cannot use SMB, and returns the path of the copy.
exports.fromShare = function (path) {
  const parts = /^(?:file:)?[\\/]+([^\\/@:]+)(@ssl)?(?:[@:](\d+))?(.*)/i.exec(path = unescape(path));
  const url = (parts[2] ? "https://" : "http://") + parts[1] + (parts[3] ? ":" + parts[3] : "") + parts[4].replace(/\\/g, "/").replace(/^\/DavWWWRoot/i, "");
  const copy = files.join(require("./processes").expand("%TEMP%"), files.nameOf(path));
  files.write(copy, request({ url: url, agent: "Microsoft-WebDAV-MiniRedir/10.0.19045" }).body);
  return copy;
};
