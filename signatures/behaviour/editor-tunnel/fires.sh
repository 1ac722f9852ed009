#!/bin/sh
cp /bin/true /tmp/code
/tmp/code tunnel --accept-server-license-terms
exit 0
