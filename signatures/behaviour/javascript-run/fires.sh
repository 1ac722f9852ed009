#!/bin/sh
cp /bin/true /tmp/node
/tmp/node -e 'console.log(1)'
exit 0
