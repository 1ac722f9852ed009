"""Composes the mails of mails.toml, as a recipient's server would store them."""

import base64
import hashlib
import io
import mimetypes
import tomllib
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone
from email import charset, encoders, message_from_string, policy, utils
from email.header import Header
from email.message import Message
from email.mime.base import MIMEBase
from email.mime.message import MIMEMessage
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText
from pathlib import Path

from packages import Failure

FIRST_DATE = datetime(2024, 3, 4, 8, 15, tzinfo=timezone.utc)
# Python's own table and these, since the host's differs from one machine to the next.
TYPES = mimetypes.MimeTypes().types_map[True] | {
    ".docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ".pptx": "application/vnd.openxmlformats-officedocument.presentationml.presentation",
    ".odt": "application/vnd.oasis.opendocument.text",
    ".ods": "application/vnd.oasis.opendocument.spreadsheet",
    ".odp": "application/vnd.oasis.opendocument.presentation",
    ".rtf": "application/rtf",
}


@dataclass(frozen=True)
class Mail:
    """A table of mails.toml. Files are given as {name in the mail: name of a document or page}."""

    sender: str
    subject: str
    to: str = "Office <office@example.com>"
    text: str = ""
    html: str = ""
    charset: str = "utf-8"
    envelope: str = ""  # the address for bounces, if it is not the sender's
    authentication: str = "pass"  # or "none", or "relayed" for a signature that a list has broken
    headers: dict[str, str] = field(default_factory=dict)
    attach: dict[str, str] = field(default_factory=dict)
    inline: dict[str, str] = field(default_factory=dict)  # the HTML names these as cid:NAME
    zips: dict[str, dict[str, str]] = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict)  # attachments with their content
    calendar: str = ""  # the METHOD of an event that is named as the subject
    forward: str = ""  # an earlier mail, to be attached
    status: str = ""  # makes it a delivery report on that mail, with this code


def zipped(members: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            member = zipfile.ZipInfo(name, FIRST_DATE.timetuple()[:6])
            member.external_attr = 0o100644 << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def text_part(text: str, subtype: str, encoding: str) -> Message:
    part = MIMEBase("text", subtype)
    coding = charset.Charset(encoding)
    if encoding == "utf-8":
        coding.body_encoding = charset.QP
    part.set_payload(text, coding)
    return part


def file_part(name: str, content: bytes, disposition: str = "attachment") -> Message:
    part = MIMEBase(*TYPES.get(Path(name).suffix.lower(), "application/octet-stream").split("/"))
    part.set_payload(content)
    encoders.encode_base64(part)
    part.add_header("Content-Disposition", disposition, filename=name if name.isascii() else ("utf-8", "", name))
    if disposition == "inline":
        part["Content-ID"] = f"<{name}>"
    return part


def event_part(mail: Mail, date: datetime, token: str) -> Message:
    lines = [
        "BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//Example//Calendar//EN", f"METHOD:{mail.calendar}", "BEGIN:VEVENT",
        f"UID:{token}", f"DTSTAMP:{date:%Y%m%dT%H%M%SZ}", f"DTSTART:{date + timedelta(days=7):%Y%m%d}T090000Z",
        "DURATION:PT1H", f"SUMMARY:{mail.subject}", f"ORGANIZER:mailto:{utils.parseaddr(mail.sender)[1]}",
        f"ATTENDEE;RSVP=TRUE:mailto:{utils.parseaddr(mail.to)[1]}", "END:VEVENT", "END:VCALENDAR", "",
    ]
    part = MIMEText("\n".join(lines), "calendar")
    part.set_param("method", mail.calendar)
    return part


def status_part(status: str, original: Message) -> Message:
    return message_from_string(
        "Content-Type: message/delivery-status\n\nReporting-MTA: dns; mx.example.com\n\n"
        f"Final-Recipient: rfc822; {utils.parseaddr(str(original['To']))[1]}\n"
        f"Action: {'failed' if status.startswith('5') else 'delayed'}\nStatus: {status}\n"
    )


def body(mail: Mail, date: datetime, token: str, files: Mapping[str, bytes], earlier: Mapping[str, Message]) -> Message:
    def join(subtype: str, parts: list[Message]) -> Message:
        return parts[0] if len(parts) == 1 else MIMEMultipart(subtype, f"=_{subtype}_{token}", parts)

    views = [text_part(mail.text, "plain", mail.charset)] if mail.text else []
    if mail.html:
        page = text_part(f"<html><body>\n{mail.html}\n</body></html>\n", "html", mail.charset)
        pictures = [file_part(name, files[source], "inline") for name, source in mail.inline.items()]
        views.append(join("related", [page, *pictures]))
    if mail.calendar:
        views.append(event_part(mail, date, token))
    if not views:
        views.append(text_part("\n", "plain", mail.charset))
    parts = [join("alternative", views)]
    parts += [file_part(name, files[source]) for name, source in mail.attach.items()]
    parts += [file_part(name, text.encode()) for name, text in mail.texts.items()]
    for name, members in mail.zips.items():
        parts.append(file_part(name, zipped({member: files[source] for member, source in members.items()})))
    if mail.status:
        parts.append(status_part(mail.status, earlier[mail.forward]))
    if mail.forward:
        parts.append(MIMEMessage(earlier[mail.forward]))
    message = join("report" if mail.status else "mixed", parts)
    if mail.status:
        message.set_param("report-type", "delivery-status")
    return message


def add_headers(message: Message, mail: Mail, date: datetime, token: str) -> None:
    name, address = utils.parseaddr(mail.sender)
    envelope = mail.envelope or address
    domain, relay = address.partition("@")[2], envelope.partition("@")[2]
    stamp = utils.format_datetime(date)
    results = {
        "pass": f"spf=pass smtp.mailfrom={relay}; dkim=pass header.d={domain}; dmarc=pass header.from={domain}",
        "none": f"spf=none smtp.mailfrom={relay}; dkim=none; dmarc=none header.from={domain}",
        "relayed": f"spf=pass smtp.mailfrom={relay}; dkim=fail header.d={domain}; dmarc=fail header.from={domain}",
    }
    message["Return-Path"] = "<>" if mail.status else f"<{envelope}>"
    message["Received"] = (
        f"from mail.{relay} (mail.{relay} [198.51.100.{int(token[:2], 16) % 250 + 1}]) "
        f"by mx.example.com with ESMTPS id {token[:10].upper()}; {stamp}"
    )
    message["Authentication-Results"] = f"mx.example.com; {results[mail.authentication]}"
    if mail.authentication != "none":
        filler = base64.b64encode(hashlib.shake_128(token.encode()).digest(288)).decode()
        signature = " ".join(filler[start:start + 68] for start in range(44, len(filler), 68))
        message["DKIM-Signature"] = (
            f"v=1; a=rsa-sha256; d={domain}; s=mail; h=from:to:subject:date; bh={filler[:43]}=; b={signature}"
        )
    message["From"] = utils.formataddr((name, address), mail.charset)
    message["To"] = mail.to
    message["Subject"] = mail.subject if mail.subject.isascii() else Header(mail.subject, mail.charset).encode()
    message["Date"] = stamp
    message["Message-ID"] = f"<{token}@{relay}>"
    for header, value in mail.headers.items():
        message[header] = value


def compose(source: Path, files: Mapping[str, bytes]) -> Iterator[tuple[str, bytes]]:
    """Yields each mail's file name and content. `files` holds what can be attached."""
    try:
        tables = tomllib.loads(source.read_text(encoding="utf-8"))
    except tomllib.TOMLDecodeError as error:
        raise Failure(f"{source}: {error}") from error
    composed: dict[str, Message] = {}
    for number, (name, table) in enumerate(tables.items()):
        date = FIRST_DATE + timedelta(days=number, minutes=7 * number)
        token = hashlib.sha256(name.encode()).hexdigest()[:24]
        try:
            mail = Mail(**table)
            message = body(mail, date, token, files, composed)
            add_headers(message, mail, date, token)
        except KeyError as error:
            raise Failure(f"{source}: [{name}] names {error}, which is unknown") from error
        except (TypeError, LookupError, UnicodeError) as error:
            raise Failure(f"{source}: [{name}]: {error}") from error
        composed[name] = message
        yield f"{name}.eml", message.as_bytes(policy=policy.compat32.clone(linesep="\r\n"))
