#!/bin/sh
sed -i '1i auth optional pam_exec.so quiet /bin/true' /etc/pam.d/su
