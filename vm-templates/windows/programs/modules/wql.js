// Reads WMI's queries.

const report = require("./report");

const TOKEN = /'(?:\\.|[^'])*'|"(?:\\.|[^"])*"|<>|!=|<=|>=|[=<>()]|[\w.-]+/g;
const COMPARISONS = { "=": [0], is: [0], "<>": [-1, 1], "!=": [-1, 1], "<": [-1], ">": [1], "<=": [-1, 0], ">=": [0, 1] };

const property = exports.property = function (row, name) {
  const known = Object.keys(row).filter(function (key) { return key.toLowerCase() === name.toLowerCase(); })[0];
  return known ? row[known] : null;
};

function literal(token) { return /^['"]/.test(token) ? token.slice(1, -1).replace(/\\(.)/g, "$1") : token; }

function compare(value, operator, wanted) {
  const own = String(value).toLowerCase(), other = wanted.toLowerCase();
  if (operator === "like") return new RegExp("^" + other.replace(/[.*+?${}()|\\]/g, "\\$&").replace(/%/g, ".*").replace(/_/g, ".") + "$").test(own);
  const order = isNaN(own - other) ? (own > other) - (own < other) : (own - other > 0) - (own - other < 0);
  return COMPARISONS[operator].indexOf(order) >= 0;
}

// Returns a test for rows.
function condition(text) {
  const tokens = text.match(TOKEN) || [];
  function takes(word) { return String(tokens[0]).toLowerCase() === word && tokens.shift(); }
  function negated(test) { return function (row) { return !test(row); }; }
  function chain(word, next, method) {
    const tests = [next()];
    while (takes(word)) tests.push(next());
    return function (row) { return tests[method](function (test) { return test(row); }); };
  }
  function any() { return chain("or", function () { return chain("and", single, "every"); }, "some"); }
  function single() {
    if (takes("not")) return negated(single());
    if (takes("(")) return [any(), takes(")")][0];
    const name = tokens.shift(), isBefore = takes("not"), operator = String(tokens.shift()).toLowerCase(), isAfter = takes("not"), wanted = literal(String(tokens.shift()));
    if (operator !== "like" && !COMPARISONS[operator]) throw report.lack("the WMI condition " + text);
    function test(row) { return compare(property(row, name), operator, wanted); }
    return isBefore || isAfter ? negated(test) : test;
  }
  return tokens.length ? any() : Boolean;
}

// Returns the `className`, a `test` for its rows, and the `values` that the condition asks to be equal.
exports.parse = function (query) {
  const parts = /^\s*select\s[\s\S]*?from\s+(\w+)(?:\s+where\s([\s\S]*))?\s*$/i.exec(query), values = {};
  if (!parts) throw report.lack("the WMI query " + query);
  (parts[2] || "").replace(/(\w+)\s*=\s*('[^']*'|"[^"]*")/g, function (all, name, value) { values[name.toLowerCase()] = literal(value); });
  return { className: parts[1], test: condition(parts[2] || ""), values: values };
};
