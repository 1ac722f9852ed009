#!/usr/bin/env node
// Start a new package with one passing test.
const fs = require('fs');
const path = require('path');
const { execFileSync } = require('child_process');

const name = process.argv[2] || 'my-package';
if (fs.existsSync(name)) {
  console.error(`${name} already exists`);
  process.exit(1);
}
const files = {
  'package.json': JSON.stringify({ name, version: '0.1.0', scripts: { test: 'node test.js' } }, null, 2),
  'index.js': 'exports.add = (a, b) => a + b;',
  'test.js': "require('assert').equal(require('./').add(1, 2), 3);\nconsole.log('ok');",
  '.gitignore': 'node_modules/',
};
fs.mkdirSync(name);
for (const [file, text] of Object.entries(files)) {
  fs.writeFileSync(path.join(name, file), `${text}\n`);
}
execFileSync(process.execPath, ['test.js'], { cwd: name, stdio: 'inherit' });
console.log(`Created ${name}/`);
