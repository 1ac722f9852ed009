#!/bin/sh
systemctl --no-pager list-units --type=service
exit 0
