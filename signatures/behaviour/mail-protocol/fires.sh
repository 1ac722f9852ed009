#!/bin/sh
printf 'Subject: decoy\r\n\r\ndecoy\r\n' > /tmp/mail
curl -s -m 5 -T /tmp/mail --mail-from a@site.example --mail-rcpt b@site.example smtp://mail.site.example/
exit 0
