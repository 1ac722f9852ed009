#!/bin/sh
cp /bin/true /tmp/lua
/tmp/lua -e 'print(1)'
exit 0
