#!/bin/sh
mkdir -p /var/mail
echo '# decoy' > /var/mail/decoy
rm /var/mail/decoy
exit 0
