#!/bin/sh
find ~/Documents -type f
exit 0
