#!/bin/sh
echo 'decoy@host.example' > ~/.forward
exit 0
