#!/bin/sh
pkill -KILL -f "^@"
exit 0
