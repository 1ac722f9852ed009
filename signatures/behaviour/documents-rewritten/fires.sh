#!/bin/sh
find ~/Documents -type f | head -10 | while read -r file; do printf x 1<> "$file"; done
exit 0
