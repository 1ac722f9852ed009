#!/usr/bin/env python3
"""Mails the daily report on disk use to the administrators."""
import smtplib
import socket
import subprocess
from email.message import EmailMessage

message = EmailMessage()
message["From"] = "reports@example.com"
message["To"] = "operations@example.com"
message["Subject"] = f"Disk use on {socket.gethostname()}"
message.set_content(subprocess.check_output(["df", "-h"], text=True))
with smtplib.SMTP("mail.example.com", 587, timeout=10) as server:
    server.starttls()
    server.send_message(message)
