#!/bin/sh
cp /bin/true /tmp/evil-winrm
/tmp/evil-winrm --help
exit 0
