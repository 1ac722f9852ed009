#!/bin/bash
dd if=/etc/passwd of=/tmp/decoy
exit 0
