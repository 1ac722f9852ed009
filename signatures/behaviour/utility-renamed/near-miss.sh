#!/bin/sh
mkdir /tmp/bin
cp /bin/sh /tmp/bin/
exit 0
