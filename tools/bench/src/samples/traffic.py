"""Runs inside a guest. Makes a mix of DNS, HTTP, TLS and mail for the capture benchmark."""

import http.client
import smtplib
import ssl

context = ssl.create_default_context()
for number in range(60):
    host = f"site{number}.example"
    client = http.client.HTTPConnection(host) if number % 3 else http.client.HTTPSConnection(host, context=context)
    client.request("GET", f"/page{number}.html")
    client.getresponse().read()
    client.request("POST", "/form", body=b"field=value&" * 300)
    client.getresponse().read()
    client.close()
for number in range(3):
    with smtplib.SMTP("mail.example") as mail:
        mail.sendmail("a@one.example", "b@two.example", f"Subject: note {number}\r\n\r\ntext\r\n")
