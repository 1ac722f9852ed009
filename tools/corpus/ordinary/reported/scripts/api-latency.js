#!/usr/bin/env node
// Time a few requests to the API.
const url = process.argv[2] || 'https://api.shop.example/v1/ping';
const rounds = Number(process.argv[3] || 4);

async function once() {
  const start = performance.now();
  const reply = await fetch(url, { signal: AbortSignal.timeout(10000) });
  await reply.arrayBuffer();
  return performance.now() - start;
}

(async () => {
  const times = [];
  for (let i = 1; i <= rounds; i++) {
    try {
      times.push(await once());
    } catch (err) {
      console.log(`request ${i} failed: ${err.message}`);
    }
  }
  times.sort((a, b) => a - b);
  console.log(times.length ? `median ${times[times.length >> 1].toFixed(0)} ms` : 'no replies');
})();
