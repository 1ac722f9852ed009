#!/bin/bash
systemd-detect-virt
touch /tmp/went-on
