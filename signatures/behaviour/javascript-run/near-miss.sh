#!/bin/sh
cp /bin/true /tmp/node
/tmp/node --version
exit 0
