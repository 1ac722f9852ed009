#!/bin/sh
cp "$0" /tmp/copy
rm /tmp/copy
exit 0
