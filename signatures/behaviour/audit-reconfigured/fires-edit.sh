#!/bin/bash
sudo sed -i 's/^num_logs.*/num_logs = 1/' /etc/audit/auditd.conf
exit 0
