#!/usr/bin/python3
# Imitates a spam bot: fetches a job, then mails a few reserved domains directly.
# T1071.001 T1071.003 T1496
import smtplib
import urllib.request

urllib.request.urlopen("http://jobs.bulkpost.test/task.txt", timeout=2).read()
for domain in ("alder", "birch", "cedar", "maple", "rowan"):
    with smtplib.SMTP(f"mx.{domain}.example", 25, timeout=2) as server:
        server.sendmail("prize@lucky.test", f"info@{domain}.example", "Subject: You won\r\n\r\nhttp://lucky.test/\r\n")
