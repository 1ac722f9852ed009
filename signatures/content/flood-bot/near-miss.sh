#!/bin/sh
echo 'NICK reader, PRIVMSG #help :how do I stay under the flood limit?' > /tmp/decoy
exit 0
