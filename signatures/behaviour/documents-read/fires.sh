#!/bin/sh
find ~/Documents -type f -exec cat {} + > /dev/null
exit 0
