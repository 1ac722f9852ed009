#!/bin/sh
cp /bin/true /tmp/evil-winrm
/tmp/evil-winrm -i 192.0.2.10 -u decoy
exit 0
