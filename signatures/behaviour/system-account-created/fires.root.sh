#!/bin/sh
useradd --system --shell /usr/sbin/nologin decoy
exit 0
