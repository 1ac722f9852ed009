#!/bin/sh
python3 -S -c 'print(1)'
exit 0
