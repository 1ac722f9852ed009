#!/bin/bash
sed -i 's/^#Storage=.*/Storage=volatile/' /etc/systemd/journald.conf
exit 0
