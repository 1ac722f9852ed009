#!/bin/sh
echo '# decoy' > ~/.google_authenticator
rm ~/.google_authenticator
exit 0
