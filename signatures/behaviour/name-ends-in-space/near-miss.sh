#!/bin/sh
echo decoy > '/tmp/a decoy.txt'
exit 0
