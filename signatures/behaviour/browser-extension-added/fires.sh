#!/bin/sh
mkdir -p ~/.mozilla/firefox/decoy/extensions
echo '# decoy' > ~/.mozilla/firefox/decoy/extensions/decoy@host.example.xpi
exit 0
