// Loads the other modules, and answers scrhost.dll. A question is JSON: a module, its function, and the arguments.
// All modules are ES5 with `let` and `const`, which is what Wine's JScript has.
/* global native */
(function () {
  const FOLDER = "C:\\Windows\\System32\\scrhost\\";
  const MAX_MODULE_BYTES = 1 << 16;
  const loaded = {};

  function call(name, a, b, c, d) {
    return native.callForPointer(native.find("ucrtbase", name), a, b, c, d);
  }

  function require(path) {
    const name = path.replace("./", "");
    if (!loaded[name]) {
      const file = call("_wfopen", FOLDER + name + ".js", "rb");
      const buffer = native.allocate(MAX_MODULE_BYTES);
      const code = native.peek(buffer, call("fread", buffer, 1, MAX_MODULE_BYTES, file));
      call("fclose", file);
      native.free(buffer);
      loaded[name] = {};
      new Function("exports", "require", code)(loaded[name], require);
    }
    return loaded[name];
  }

  require("./classes").register();
  return function (request, question) {
    const words = JSON.parse(question);
    try {
      return JSON.stringify({ answer: require(words[0])[words[1]].apply(null, words.slice(2)) });
    } catch (error) {
      return JSON.stringify({ error: require("./report").failure(error).message });
    }
  };
})()
