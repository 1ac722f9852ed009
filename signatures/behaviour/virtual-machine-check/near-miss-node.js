#!/usr/bin/env node
const os = require('os');
console.log(os.cpus().length, os.totalmem());
require('child_process').execSync('java -version; php -r "echo 1;"');
