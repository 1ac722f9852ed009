#!/usr/bin/env node
// Show what is inside a JWT. Does not verify the signature.
const encode = (obj) => Buffer.from(JSON.stringify(obj)).toString('base64url');
const example = `${encode({ alg: 'none' })}.${encode({ sub: 'demo', exp: 1700000000 })}.`;
const token = process.argv[2] || example;

function part(index) {
  try {
    return JSON.parse(Buffer.from(token.split('.')[index], 'base64url').toString());
  } catch {
    console.error('That does not look like a JWT.');
    return process.exit(1);
  }
}

const claims = part(1);
console.log('Header:', part(0));
console.log('Claims:', claims);
if (claims.exp) {
  const when = new Date(claims.exp * 1000);
  console.log(when < new Date() ? 'Expired' : 'Expires', when.toISOString());
}
