#!/bin/sh
grep -rli password ~/Documents
exit 0
