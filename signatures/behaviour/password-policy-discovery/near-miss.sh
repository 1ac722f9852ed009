#!/bin/sh
grep bash /etc/shells
exit 0
