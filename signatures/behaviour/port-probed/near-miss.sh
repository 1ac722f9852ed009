#!/bin/sh
echo hello | nc -q 0 -w 1 192.0.2.10 7
exit 0
