#!/bin/sh
kill -STOP "$(pidof -s systemd-journald)"
sleep 1
kill -CONT "$(pidof -s systemd-journald)"
