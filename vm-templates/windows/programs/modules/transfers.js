// curl, certutil and bitsadmin.
/* global native */

const encodings = require("./encodings");
const files = require("./files");
const options = require("./options");
const report = require("./report");
const web = require("./web");

const CURL_LETTERS = { o: "output", O: "remote-name", d: "data", H: "header", A: "user-agent", X: "request", T: "upload-file", F: "form", I: "head", w: "write-out", e: "referer", b: "cookie", f: "fail", i: "include" };
const CURL_VALUED = /^(output(-dir)?|data.*|json|header|user-agent|request|upload-file|form|write-out|referer|cookie(-jar)?|url|user|proxy|max-.*|connect-timeout|retry(-delay)?|[mucxrC])$/;
const CURL_HTTP_ERROR = 22;

// Returns each option's values by its long name. The addresses are the values of `url`.
function curlOptions(words) {
  const given = { url: [], header: [] };
  function add(name, value) { (given[name] = given[name] || []).push(CURL_VALUED.test(name) ? value || words.shift() : true); }
  while (words.length) {
    const word = words.shift();
    if (/^--/.test(word)) add(word.slice(2).replace(/^data.*|^json$/, "data"));
    else if (!/^-./.test(word)) given.url.push(word);
    for (let index = 1; /^-[^-]/.test(word) && index < word.length; index++) {
      const name = CURL_LETTERS[word.charAt(index)] || word.charAt(index);
      add(name, word.slice(index + 1));
      if (CURL_VALUED.test(name)) break;
    }
  }
  return given;
}

exports.curl = function (words) {
  const given = curlOptions(words);
  function first(name) { return (given[name] || [])[0]; }
  function content(value) {
    const parts = /^([^=@]*=)?@([^;]*)/.exec(value);
    return parts ? (parts[1] || "") + files.read(parts[2]) : encodings.encode(value, encodings.UTF8);
  }
  if (first("K") || first("config")) throw report.lack("curl's configuration files");
  const body = first("upload-file") ? files.read(first("upload-file")) : (given.data || given.form || []).map(content).join("&");
  const method = first("request") || (first("head") ? "HEAD" : first("upload-file") ? "PUT" : body ? "POST" : "GET");
  const headers = given.header.concat("Accept: */*", first("referer") ? "Referer: " + first("referer") : [], first("cookie") ? "Cookie: " + first("cookie") : []);
  return given.url.reduce(function (code, address, index) {
    const url = /^\w+:\//.test(address) ? address : "http://" + address;
    const response = web.request({ url: url, method: method, headers: headers, body: body, agent: first("user-agent") || "curl/8.4.0" });
    const name = first("remote-name") ? files.nameOf(url.split("?")[0]) : (given.output || [])[index];
    const shown = (first("head") || first("include") ? "HTTP/1.1 " + response.status + " " + response.reason + "\r\n" + response.headers : "") + response.body;
    if (first("fail") && response.status >= 400) return CURL_HTTP_ERROR;
    if (name && first("create-dirs")) files.makeFolders(files.parentOf(files.absolute(name)));
    if (name && name !== "-") files.write(files.join(first("output-dir"), name), shown);
    else files.writeTo(files.standard(1), shown);
    files.writeTo(files.standard(1), (first("write-out") || "").replace(/%\{(http|response)_code\}/g, response.status).replace(/\\n/g, "\n"));
    return code;
  }, 0);
};

function digest(binary, algorithm) {
  const windows = require("./windows"), sum = windows.memory(64), length = windows.memory(windows.pack(64));
  windows.check(windows.library("crypt32")("CryptHashCertificate2", algorithm, 0, 0, windows.memory(binary), binary.length, sum, length));
  return encodings.toHexadecimal(native.peek(sum, windows.integer(length)));
}

exports.certutil = function (words) {
  const given = options.read(words, ""), source = given.rest[0], target = given.rest[1];
  function input() { return encodings.decodeMarked(files.read(source), encodings.ANSI); }
  if ((given.urlcache || given.verifyctl) && web.isAddress(source)) {
    if (target !== "delete") files.write(target || files.nameOf(source), web.request({ url: source, agent: "Microsoft-CryptoAPI/10.0" }).body);
  } else if (given.decode) {
    files.write(target, encodings.fromBase64((/-----BEGIN[^-]*-----([^-]*)/.exec(input()) || [0, input()])[1]));
  } else if (given.decodehex) {
    files.write(target, encodings.fromHexadecimal(input()));
  } else if (given.encode) {
    files.write(target, "-----BEGIN CERTIFICATE-----\r\n" + encodings.toBase64(files.read(source)) + "-----END CERTIFICATE-----\r\n");
  } else if (given.hashfile) {
    const algorithm = (target || "SHA1").toUpperCase();
    files.print(algorithm + " hash of " + source + ":\r\n" + digest(files.read(source), algorithm));
  } else {
    throw report.lack("certutil " + words[0]);
  }
  files.print("CertUtil: command completed successfully.");
};

const download = exports.download = function (url, path) {
  files.write(path, web.isAddress(url) ? web.request({ url: url, agent: "Microsoft BITS/7.8" }).body : files.read(url));
};

// A job that takes several commands fetches each file as it is added. Its notification is treated as a task.
exports.bitsadmin = function (words) {
  const given = options.read(words, "priority aclflags"), rest = given.rest;
  if (given.upload) throw report.lack("uploads by bitsadmin");
  for (let index = 1; (given.transfer || given.addfile) && index + 1 < rest.length; index += 2) download(rest[index], rest[index + 1]);
  if (given.setnotifycmdline) report.task("BITS job " + rest[0], /^null$/i.test(rest[2]) ? rest[1] : rest[2].indexOf(files.nameOf(rest[1])) >= 0 ? rest[2] : rest.slice(1).join(" "));
};
