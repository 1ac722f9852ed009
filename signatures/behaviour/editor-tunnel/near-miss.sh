#!/bin/sh
cp /bin/true /tmp/code
/tmp/code --version
exit 0
