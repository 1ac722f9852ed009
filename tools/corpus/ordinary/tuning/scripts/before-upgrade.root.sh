#!/bin/bash
# Checks whether the machine is ready for the next Debian release.
echo "Debian $(cat /etc/debian_version), kernel $(uname -r)"
dpkg --audit
echo "Held: $(apt-mark showhold | xargs)"
echo 'Leftover configuration:'
find /etc -name '*.dpkg-*' -o -name '*.ucf-*'
systemctl --failed --no-legend
(($(df --output=avail -m /var | tail -1) > 4096)) || echo 'Less than 4 GB is free in /var.'
tar -czf "/var/backups/dpkg-state-$(date +%F).tgz" -C /var/lib/dpkg status diversions alternatives
