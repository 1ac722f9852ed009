#!/bin/sh
systemctl --no-pager status apparmor
exit 0
