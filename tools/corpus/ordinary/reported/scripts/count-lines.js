#!/usr/bin/env node
// Lines of code by extension.
const fs = require('fs/promises');
const path = require('path');

const skip = new Set(['node_modules', '.git', 'dist']);
const wanted = new Set(['.js', '.ts', '.py', '.sh', '.css', '.html', '.md']);
const totals = {};

async function walk(dir) {
  for (const entry of await fs.readdir(dir, { withFileTypes: true })) {
    const full = path.join(dir, entry.name);
    const ext = path.extname(entry.name);
    if (entry.isDirectory() && !skip.has(entry.name)) {
      await walk(full);
    } else if (entry.isFile() && wanted.has(ext)) {
      const lines = (await fs.readFile(full, 'utf8')).split('\n').filter((l) => l.trim());
      totals[ext] = (totals[ext] || 0) + lines.length;
    }
  }
}

walk(process.argv[2] || '.')
  .then(() => console.table(totals))
  .catch((err) => { console.error(err.message); process.exitCode = 1; });
