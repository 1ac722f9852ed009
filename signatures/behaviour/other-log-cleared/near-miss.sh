#!/bin/bash
tail -n 1 /var/log/dpkg.log
exit 0
