#!/bin/sh
find ~/Documents -name '*.pdf' -o -name '*.docx'
exit 0
