#!/bin/sh
echo '192.0.2.10 decoy.example' >> /etc/hosts
exit 0
