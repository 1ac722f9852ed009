#!/bin/bash
cp /bin/true /tmp/decoy
sudo setcap cap_net_bind_service+ep /tmp/decoy
exit 0
