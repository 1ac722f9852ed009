#!/bin/sh
sudo systemd-run --on-active=2 --unit=refresh /bin/touch /tmp/timer-ran
