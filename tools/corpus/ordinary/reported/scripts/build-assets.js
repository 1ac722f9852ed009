#!/usr/bin/env node
// Minify the style sheet, name it by its hash and pre-compress it.
const fs = require('fs');
const path = require('path');
const zlib = require('zlib');
const crypto = require('crypto');

const [source, outDir = 'public'] = process.argv.slice(2);
const starter = '/* base */\nbody {\n  margin: 0;\n  font: 16px sans-serif;\n}\n';
const minify = (css) => css.replace(/\/\*.*?\*\//gs, '').replace(/\s*([{};:])\s*/g, '$1').trim();

try {
  const css = minify(source ? fs.readFileSync(source, 'utf8') : starter);
  const name = `site.${crypto.createHash('sha1').update(css).digest('hex').slice(0, 8)}.css`;
  fs.mkdirSync(outDir, { recursive: true });
  fs.writeFileSync(path.join(outDir, name), css);
  fs.writeFileSync(path.join(outDir, `${name}.gz`), zlib.gzipSync(css));
  fs.writeFileSync(path.join(outDir, 'manifest.json'), JSON.stringify({ 'site.css': name }));
  console.log(`Built ${name} (${css.length} bytes)`);
} catch (err) {
  console.error(`Build failed: ${err.message}`);
  process.exitCode = 1;
}
