#!/bin/sh
find ~/Documents -name '*.pem' -o -name '*.p12'
exit 0
