// Imitates the disk, FileSystemObject and ADODB.Stream. Bytes are strings with one character for each.

const HOME = "C:\\Users\\dana";
const OWN_PATH = `${HOME}\\Downloads\\${ownName}`;
const WINDOWS_1252 = "€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ";
const CODE_PAGE_437 =
  "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐└┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀" +
  "αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\xa0";
/** Each file by its path in lower case. One that `isOwn` has bytes that the script itself supplied. */
const disk = new Map([[lower(OWN_PATH), { path: OWN_PATH, bytes: ownBytes }]]);
const folders = new Set();

/** An array of bytes, which JScript can only pass on. */
class Bytes {
  constructor(bytes) {
    this.bytes = bytes;
  }
  get length() {
    return this.bytes.length;
  }
}

const upperHalf = charset => (/437/.test(charset) ? CODE_PAGE_437 : /8859|latin/i.test(charset) ? "" : WINDOWS_1252);
const isWide = charset => /^(unicode|utf-16)/i.test(charset);

function encode(text, charset) {
  if (isWide(charset))
    return text.replace(/[^]/g, it => String.fromCharCode(it.charCodeAt(0) & 255, it.charCodeAt(0) >> 8));
  if (/utf-8/i.test(charset)) return unescape(encodeURIComponent(text.toWellFormed()));
  return text.replace(/[^\0-\x7f]/g, it => {
    const at = upperHalf(charset).indexOf(it);
    return at >= 0 ? String.fromCharCode(128 + at) : it <= "\xff" ? it : "?";
  });
}

function decode(bytes, charset) {
  if (isWide(charset)) {
    return bytes
      .replace(/^\xff\xfe/, "")
      .replace(/[^]{2}/g, it => String.fromCharCode(it.charCodeAt(0) | (it.charCodeAt(1) << 8)));
  }
  if (!/utf-8/i.test(charset))
    return bytes.replace(/[\x80-\xff]/g, it => upperHalf(charset)[it.charCodeAt(0) - 128] ?? it);
  try {
    return decodeURIComponent(escape(bytes.replace(/^\xef\xbb\xbf/, "")));
  } catch {
    return bytes;
  }
}

const asText = bytes => decode(bytes, bytes.startsWith("\xff\xfe") ? "unicode" : "");
const fullPath = path =>
  (/^([a-z]:|\\\\|%)/i.test(path) ? "" : `${HOME}\\Downloads\\`) +
  String(path)
    .replace(/\//g, "\\")
    .replace(/(?<=.)\\+/g, (all, at) => (at === 1 ? all : "\\"));
const fileAt = path => disk.get(lower(fullPath(path)));
const lastPart = path => String(path).replace(/^.*[\\/]/, "");
const parentOf = path => String(path).replace(/[\\/]?[^\\/]*$/, "");

function save(path, bytes) {
  const isDownload = bytes.includes(REPLY_MARK);
  const file = { path: fullPath(path), bytes, isOwn: !isDownload };
  fileAt(path)?.isOwn && keep(fileAt(path));
  disk.set(lower(file.path), file);
  act(isDownload ? "download" : "write", file.path);
  return file;
}

/** Hands a file over to become an item. */
function keep(file) {
  if (file.isOwn && file.bytes && !file.bytes.includes(REPLY_MARK)) note("file", file.path, file.bytes);
}

function read(path) {
  if (!fileAt(path)) act("read", fullPath(path));
  return fileAt(path)?.bytes ?? "";
}

function copy(from, to) {
  save(/[\\/]$/.test(to) ? to + lastPart(from) : to, read(from));
}

function remove(path) {
  act("delete", fullPath(path));
  if (fileAt(path)) keep(fileAt(path));
  disk.delete(lower(fullPath(path)));
}

function reader(text) {
  let at = 0;
  const take = count => text.slice(at, (at = Math.min(text.length, at + count)));
  const line = () => take((text.indexOf("\n", at) + 1 || text.length) - at).replace(/\r?\n$/, "");
  return imitate("TextStream", {
    read: take,
    skip: take,
    readall: () => take(text.length),
    readline: line,
    skipline: line,
    close() {},
    get atendofstream() {
      return at >= text.length;
    },
  });
}

function openText(path, mode = 1, isUnicode = false) {
  if (+mode === 1) return reader(isUnicode ? decode(read(path), "unicode") : asText(read(path)));
  const file = (+mode === 8 && fileAt(path)) || save(path, isUnicode ? "\xff\xfe" : "");
  const write = text => {
    file.bytes += encode(String(text), isUnicode ? "unicode" : "");
    file.isOwn = true;
  };
  return imitate("TextStream", { write, writeline: (text = "") => write(`${text}\r\n`), close() {} });
}

function entry(given) {
  const path = fullPath(given);
  return imitate("File", {
    path,
    text: path,
    shortpath: path,
    name: lastPart(path),
    shortname: lastPart(path),
    attributes: 32,
    size: fileAt(path)?.bytes.length ?? 0,
    files: collection("Files", []),
    subfolders: collection("Folders", []),
    get parentfolder() {
      return entry(parentOf(path));
    },
    openastextstream: (mode, format) => openText(path, mode, format === -1),
    copy: to => copy(path, to),
    move: to => copy(path, to),
    delete: () => remove(path),
  });
}

classes.push([
  /^scripting\.filesystemobject|0d43fe01-/i,
  () => ({
    createtextfile: (path, _, isUnicode) => openText(path, 2, isUnicode),
    opentextfile: (path, mode, _, format) => openText(path, mode, format === -1 || format === true),
    fileexists: path =>
      world === "later" || !!fileAt(path) || /^c:\\windows\\(system32|syswow64)\\.*\.exe$/i.test(path),
    folderexists: path =>
      world === "later" ||
      folders.has(lower(path)) ||
      [...variables.values()].some(known => lower(known + "\\").startsWith(lower(path).replace(/\\?$/, "\\"))),
    createfolder: path => (folders.add(lower(path)), entry(path)),
    getspecialfolder: number => entry(["C:\\Windows", "C:\\Windows\\System32", variables.get("temp")][number]),
    gettempname: () =>
      `rad${Math.floor(Math.random() * 0xfffff)
        .toString(16)
        .toUpperCase()}.tmp`,
    buildpath: (folder, name) => `${String(folder).replace(/\\$/, "")}\\${String(name).replace(/^\\/, "")}`,
    getbasename: path => lastPart(path).replace(/\.[^.]*$/, ""),
    getextensionname: path => /\.([^.\\]*)$/.exec(path)?.[1] ?? "",
    getfile: entry,
    getfolder: entry,
    getfilename: lastPart,
    getparentfoldername: parentOf,
    getabsolutepathname: fullPath,
    copyfile: copy,
    movefile: copy,
    deletefile: remove,
  }),
]);

classes.push([
  /^adodb\.stream|00000566-/i,
  () => {
    let bytes = "";
    const stream = {
      type: 2,
      charset: "unicode",
      position: 0,
      open() {},
      get size() {
        return bytes.length;
      },
      get eos() {
        return stream.position >= bytes.length;
      },
      close() {
        [bytes, stream.position] = ["", 0];
      },
      seteos() {
        bytes = bytes.slice(0, stream.position);
      },
      write(data) {
        const more = data instanceof Bytes ? data.bytes : encode(String(data), "latin");
        const isAtEnd = stream.position >= bytes.length;
        bytes = isAtEnd
          ? bytes + more
          : bytes.slice(0, stream.position) + more + bytes.slice(stream.position + more.length);
        stream.position += more.length;
      },
      writetext(text, option) {
        const mark = !bytes && isWide(stream.charset) ? "\xff\xfe" : "";
        stream.write(new Bytes(mark + encode(text + (option === 1 ? "\r\n" : ""), stream.charset)));
      },
      read: (count = -1) =>
        new Bytes(bytes.slice(stream.position, (stream.position = count < 0 ? bytes.length : stream.position + count))),
      readtext: (count = -1) => decode(stream.read(isWide(stream.charset) ? 2 * count : count).bytes, stream.charset),
      copyto: (other, count) => void other.write(stream.read(count)),
      loadfromfile(path) {
        [bytes, stream.position] = [read(path), 0];
      },
      savetofile: path => void save(path, bytes),
    };
    return stream;
  },
]);

classes.push([
  /^system\.text\.\w+encoding/i,
  () => ({
    getbytes_4: text => new Bytes(encode(String(text), "utf-8")),
    getbytecount_2: text => String(text).length,
    getstring: data => decode(data.bytes, "utf-8"),
  }),
]);
