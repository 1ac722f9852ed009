#!/bin/sh
cp /bin/true /tmp/lua
/tmp/lua -v
exit 0
