#!/bin/sh
echo 'NICK decoy, PRIVMSG #decoy :commands are !udpflood and !synflood' > /tmp/decoy
exit 0
