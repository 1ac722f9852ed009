// Imitates MSXML and WinHTTP: requests, and the elements that scripts use to decode base64 and hex.

/** Every reply has this text, by which a saved one is told from a file that the script holds. */
const REPLY_MARK = "/*reply-of-the-emulation*/";
/** Scripts check that a download is a program, and is not short. */
const REPLY_BODY = `MZ${REPLY_MARK}`.padEnd(256 << 10);
const BASE64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

function fromBase64(text) {
  const digits = text.replace(/[^A-Za-z0-9+/]/g, "");
  return digits.replace(/.{1,4}/g, group => {
    const [a, b, c, d] = [0, 1, 2, 3].map(at => BASE64.indexOf(group[at] ?? "A"));
    return String.fromCharCode((a << 2) | (b >> 4), ((b << 4) | (c >> 2)) & 255, ((c << 6) | d) & 255).slice(
      0,
      group.length - 1,
    );
  });
}

// The engine's own functions take no steps.
const [ownAtob, ownBtoa] = [globalThis.atob, globalThis.btoa];

function element() {
  const node = {
    text: "",
    datatype: "",
    get nodetypedvalue() {
      const text = String(node.text);
      if (/hex/i.test(node.datatype)) return new Bytes(unescape(text.replace(/[^0-9a-f]/gi, "").replace(/../g, "%$&")));
      if (!/base64/i.test(node.datatype)) return text;
      try {
        return new Bytes(ownAtob(text));
      } catch {
        return new Bytes(fromBase64(text));
      }
    },
    set nodetypedvalue(data) {
      node.text = data instanceof Bytes ? ownBtoa(data.bytes) : data;
    },
  };
  return imitate("Element", node);
}

function fetch(address) {
  if (/^\s*(https?|ftp):\/\//i.test(address)) act("fetch", String(address).trim());
}

classes.push([
  /xmlhttp|^winhttp\.|f5078f35-|2087c2f4-/i,
  () => {
    const isOnline = world !== "offline";
    const request = {
      readystate: 0,
      status: isOnline ? 200 : 404,
      statustext: isOnline ? "OK" : "Not Found",
      responsetext: isOnline ? REPLY_MARK : "",
      responsebody: new Bytes(isOnline ? REPLY_BODY : ""),
      open: (_, address) => fetch(address),
      send() {
        request.readystate = 4;
        request.onreadystatechange?.();
      },
      waitforresponse: () => true,
      getresponseheader: () => "",
      getallresponseheaders: () => "",
    };
    return request;
  },
]);

classes.push([
  /domdocument|xmldom/i,
  () => {
    const root = element();
    return {
      createelement: element,
      createnode: element,
      load: fetch,
      documentelement: root,
      selectsinglenode: () => root,
      loadxml(xml) {
        root.datatype = /bin\.\w+/.exec(xml)?.[0] ?? "";
        root.text = String(xml).replace(/<[^>]*>/g, "");
        return true;
      },
    };
  },
]);

classes.push([/^internetexplorer\./i, () => ({ navigate: fetch, navigate2: fetch, busy: false, readystate: 4 })]);
classes.push([/^windowsinstaller\./i, () => ({ installproduct: address => run(`msiexec /i ${address}`) })]);
