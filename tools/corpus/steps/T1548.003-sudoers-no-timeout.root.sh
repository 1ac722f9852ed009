#!/bin/sh
echo 'Defaults timestamp_timeout=-1, !tty_tickets' > /etc/sudoers.d/90-cache
chmod 440 /etc/sudoers.d/90-cache
