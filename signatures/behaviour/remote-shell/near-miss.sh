#!/bin/sh
echo hello | nc -w 1 192.0.2.10 7
echo hello | sh -c cat
exit 0
