#!/bin/bash
# Puts a new release of the site in place in one step.
set -euo pipefail
release=/var/www/site/releases/$(date +%Y%m%d%H%M%S)
mkdir -p build "$release"
echo '<h1>Shop</h1>' > build/index.html
echo 'body { margin: 0 }' > build/site.css
cp -r build/. "$release"
chown -R www-data:www-data "$release"
find "$release" -type f -exec chmod 644 {} +
ln -sfn "$release" /var/www/site/next
mv -T /var/www/site/next /var/www/site/current
curl -fsS -m 5 -o /dev/null -X POST https://cdn.example.net/api/purge/shop
