#!/bin/sh
true > /var/log/wtmp
exit 0
