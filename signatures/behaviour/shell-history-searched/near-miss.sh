#!/bin/sh
grep -c make ~/.bash_history
exit 0
