#!/bin/sh
ls /lib/systemd/system-generators
exit 0
