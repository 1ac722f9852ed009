#!/bin/bash
grep -c root /etc/passwd
exit 0
