#!/bin/sh
curl -s -m 2 -o /tmp/setup.sh http://files.site.example/setup.sh
sha256sum /tmp/setup.sh
exit 0
