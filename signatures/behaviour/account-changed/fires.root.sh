#!/bin/sh
useradd --no-create-home --shell /usr/sbin/nologin decoy
exit 0
