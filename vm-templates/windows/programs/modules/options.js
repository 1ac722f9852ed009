// Reads options in Windows's manner: `/name value` or `-name value`, without case.

// Returns the options by their names in lower case, and the other words as `rest`. Only those in `valued` take a value.
exports.read = function (words, valued) {
  const options = { rest: [] };
  for (let index = 0; index < words.length; index++) {
    const name = /^[/-]([\w?]+)(?::(.*))?$/.exec(words[index]), lower = name && name[1].toLowerCase();
    if (!name) options.rest.push(words[index]);
    else options[lower] = name[2] || (valued.split(" ").indexOf(lower) < 0 || words[++index]);
  }
  return options;
};
