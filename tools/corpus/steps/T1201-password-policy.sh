#!/bin/sh
grep '^PASS_' /etc/login.defs
grep -v '^#' /etc/pam.d/common-password
