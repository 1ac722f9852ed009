#!/bin/sh
[ "$(nproc)" -ge 8 ] && echo large
curl -s http://early.test/
