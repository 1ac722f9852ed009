#!/usr/bin/env python3
"""Prepare renewal letters as .eml drafts; --send sends them."""
import argparse
import smtplib
from email.message import EmailMessage
from pathlib import Path

MEMBERS = [("Ines Roth", "ines@mail.example", 45), ("Tom Abara", "tom@mail.example", 30)]


def letter(name, address, fee):
    msg = EmailMessage()
    msg["From"], msg["To"], msg["Subject"] = "club@rowing.example", address, "Membership renewal"
    msg.set_content(f"Dear {name},\n\nYour fee of {fee} EUR is due next month.\n\nThe treasurer\n")
    return msg


ap = argparse.ArgumentParser(description=__doc__)
ap.add_argument("--send", action="store_true")
ap.add_argument("--server", default="smtp.rowing.example")
args = ap.parse_args()
Path("drafts").mkdir(exist_ok=True)
for member in MEMBERS:
    message = letter(*member)
    Path("drafts", member[0].replace(" ", "_") + ".eml").write_bytes(bytes(message))
    if args.send:
        with smtplib.SMTP(args.server, timeout=20) as smtp:
            smtp.send_message(message)
print(len(MEMBERS), "letters", "sent" if args.send else "saved in drafts/")
