#!/bin/bash
mv /var/log/auth.log /tmp/decoy
exit 0
