#!/bin/sh
echo listed decoy > /tmp/part
exit 0
