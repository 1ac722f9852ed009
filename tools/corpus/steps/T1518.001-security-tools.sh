#!/bin/sh
pgrep -l 'falcon|osquery|auditd|clamd|wazuh'
ls -d /opt/CrowdStrike /var/ossec
