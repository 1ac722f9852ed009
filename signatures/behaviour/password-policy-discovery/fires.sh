#!/bin/sh
grep ^PASS_ /etc/login.defs
exit 0
