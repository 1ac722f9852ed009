#!/usr/bin/env node
// Accessibility contrast of the brand colours against a background.
const background = process.argv[2] || '#ffffff';
const palette = { ink: '#1b1f24', accent: '#0a6cbd', warning: '#e0a100', muted: '#8a8f98' };

function luminance(hex) {
  if (!/^#[0-9a-f]{6}$/i.test(hex)) {
    console.error(`not a colour: ${hex}`);
    process.exit(2);
  }
  const [r, g, b] = [1, 3, 5]
    .map((i) => parseInt(hex.slice(i, i + 2), 16) / 255)
    .map((c) => (c <= 0.03928 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4));
  return 0.2126 * r + 0.7152 * g + 0.0722 * b;
}

console.table(Object.entries(palette).map(([name, hex]) => {
  const [low, high] = [luminance(hex), luminance(background)].sort((a, b) => a - b);
  const ratio = (high + 0.05) / (low + 0.05);
  return { name, hex, ratio: ratio.toFixed(2), passes: ratio >= 4.5 };
}));
