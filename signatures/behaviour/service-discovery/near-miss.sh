#!/bin/sh
systemctl --version
exit 0
