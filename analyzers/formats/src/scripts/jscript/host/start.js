// Sets up the host that the script expects, Windows Script Host or an HTA's window, and runs it.

const MAX_TIMERS = 100;
const timers = [];
const blocks = [...script.blocks];
const elements = new Map(script.elements);

function attempt(work) {
  try {
    work();
  } catch (error) {
    if (error !== STOP && world === "obliging")
      record(
        "error",
        String(error ?? "out of memory")
          .slice(0, MAX_SHOWN_CHARACTERS)
          .toWellFormed(),
        "",
      );
  }
}

function provideScriptHost() {
  const none = () => imitate("Arguments", { all: [], length: 0, item() {}, exists: () => false, count: () => 0 });
  const host = imitate("WScript", {
    text: "Windows Script Host",
    name: "Windows Script Host",
    version: "5.812",
    interactive: true,
    fullname: "C:\\Windows\\System32\\wscript.exe",
    path: "C:\\Windows\\System32",
    scriptfullname: OWN_PATH,
    scriptname: ownName,
    arguments: Object.assign(none(), { named: none(), unnamed: none() }),
    stdin: reader(""),
    createobject: create,
    getobject: getObject,
    echo() {},
    sleep(milliseconds) {
      now += +milliseconds || 0;
    },
    quit() {
      if (world !== "later") note("quit", "");
    },
  });
  hide(globalThis, { WScript: host, WSH: host, getResource: id => elements.get(id) });
}

function provideWindow() {
  const byId = id => {
    const text = elements.get(id) ?? "";
    return imitate("Element", { innertext: text, innerhtml: text, value: text, text });
  };
  const write = html => {
    for (const found of String(html).matchAll(/<script[^>]*>([^]*?)<\/script/gi)) blocks.push(layer(found[1]) ?? "");
  };
  const later = (work, milliseconds) => timers.push([work, +milliseconds || 0]);
  const location = imitate("location", {
    href: `file:///${OWN_PATH}`,
    text: `file:///${OWN_PATH}`,
    pathname: OWN_PATH,
  });
  const listen = (_, work) => later(work);
  for (const id of elements.keys()) if (!(id in globalThis)) hide(globalThis, { [id]: byId(id) });
  for (const name of [
    "close",
    "blur",
    "focus",
    "moveTo",
    "moveBy",
    "resizeTo",
    "alert",
    "clearTimeout",
    "clearInterval",
  ]) {
    hide(globalThis, { [name]() {} });
  }
  hide(globalThis, {
    window: globalThis,
    self: globalThis,
    top: globalThis,
    location,
    setTimeout: later,
    setInterval: later,
    attachEvent: listen,
    addEventListener: listen,
    confirm: () => true,
    atob: ownAtob,
    execScript: (code, language) =>
      /vbs/i.test(language) ? note("file", "emulated-layer.vbs", encode(String(code), "")) : indirectEval(code),
    document: imitate("document", { getelementbyid: byId, write, writeln: write, location, url: `file://${OWN_PATH}` }),
    screen: imitate("screen", { width: 1920, height: 1080, availwidth: 1920, availheight: 1040 }),
    navigator: imitate("navigator", {
      useragent: "Mozilla/4.0 (compatible; MSIE 7.0; Windows NT 10.0)",
      userlanguage: "en-US",
    }),
    XMLHttpRequest: function () {
      return create("MSXML2.XMLHTTP");
    },
  });
}

return function (hasEnded) {
  if (hasEnded) return disk.forEach(keep);
  (script.has_window ? provideWindow : provideScriptHost)();
  for (const [id, name] of script.objects) attempt(() => hide(globalThis, { [id]: create(name) }));
  for (const block of blocks) attempt(() => realEval(standard(block)));
  if (script.has_window && globalThis.onload) timers.unshift([globalThis.onload, 0]);
  for (let at = 0; at < Math.min(timers.length, MAX_TIMERS); at++) {
    const [work, milliseconds] = timers[at];
    now += milliseconds;
    attempt(() => (typeof work === "function" ? work() : indirectEval(work)));
  }
};
