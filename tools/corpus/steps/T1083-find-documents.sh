#!/bin/sh
find /home -type f \( -name '*.pdf' -o -name '*.docx' -o -name '*.xlsx' \) > /tmp/f.txt
