#!/bin/sh
grep -rli invoice ~/Documents
exit 0
