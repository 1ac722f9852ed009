#!/bin/sh
grep -i password ~/.bash_history
exit 0
