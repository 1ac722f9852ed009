#!/bin/sh
tail -n 5 ~/.bash_history
exit 0
