#!/bin/sh
systemctl mask --now systemd-journald.service
