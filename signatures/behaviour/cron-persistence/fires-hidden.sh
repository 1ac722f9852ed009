#!/bin/sh
echo "0 4 * * * $HOME/.config/decoy/run" | crontab -
exit 0
