#!/bin/sh
find ~/Documents -name '*.bak'
exit 0
