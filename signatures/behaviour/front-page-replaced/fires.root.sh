#!/bin/sh
mkdir -p /var/www/html
echo 'decoy' > /var/www/html/index.html
exit 0
