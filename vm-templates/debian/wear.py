"""Gives a freshly built root the files, histories and logs of 1.5 to 3 years of use.
Usage: python3 - USER [ROOT]"""
import gzip
import hashlib
import io
import os
import re
import sqlite3
import struct
import sys
import time
import zipfile
import zlib
from contextlib import closing
from pathlib import Path
from random import choice, choices, randbytes, randint, sample, uniform

DAY = 86400
NOW = time.time()
BORN = NOW - uniform(550, 1090) * DAY
STAMP, ISO = "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%SZ"
TOPICS = "budget invoice agenda minutes report proposal schedule inventory expenses forecast contract roadmap".split()
WORDS = TOPICS + "the the and for with review next quarter team supplier order approved pending total send".split()
SITES = [f"{name}.example" for name in (
    "wiki.northfield mail.northfield git.northfield tickets.northfield www.harbourpost forum.trailmaps "
    "shop.oakandiron www.weekdaykitchen bank.millbrook weather.coastline docs.ledgerworks www.railplanner").split()]
SERVERS = [f"{name}.northfield.example" for name in ("git", "files", "build", "backup")] + ["198.51.100.47"]
FOLDERS = {"Documents": "odt pdf txt docx", "Documents/Work": "docx odt md pdf", "Documents/Finance": "ods csv pdf",
           "Documents/Archive": "odt pdf txt", "Downloads": "pdf csv docx png", "Desktop": "txt md ods",
           "Pictures": "png"}
COMMANDS = ("ls;ls -la;cd ..;cd;df -h;free -h;git status;git diff;git pull;git push;git log --oneline;make;top;ip a;"
            "git commit -am 'Fix {w}';less {f};file {f};cp {f} ~/Desktop/;cd ~/{d};du -sh ~/{d};grep -ri {w} ~/{d};"
            "ssh {s};scp {f} {s}:;ping -c 3 {s};sudo apt update;sudo apt upgrade;zip -r {w}.zip ~/{d}").split(";")
Session = tuple[float, float]


def date(form: str, when: float) -> str:
    return time.strftime(form, time.gmtime(when))


def moment() -> float:
    return uniform(BORN + DAY, NOW - 3600)


def recent() -> float:
    return NOW - uniform(0.1, 5) * DAY


def touch(path: Path, when: float) -> None:
    if os.path.lexists(path):
        os.utime(path, (when, when), follow_symlinks=False)


def put(path: Path, content: str | bytes, when: float, mode: int = 0o644) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    path.chmod(mode)
    touch(path, when)


def read(path: Path) -> str:
    return path.read_text() if path.exists() else ""


def record(path: Path, name: str) -> list[str]:
    """Returns the fields of a name's line in etc/passwd or etc/group."""
    for line in path.read_text().splitlines():
        if line.startswith(f"{name}:"):
            return line.split(":")
    sys.exit(f"{path} has no entry for {name}")


def sentence() -> str:
    return " ".join(choices(WORDS, k=randint(5, 10))).capitalize() + "."


def png(width: int, height: int) -> bytes:
    rows = b"".join(b"\0" + (randbytes(3 * width) if randint(0, 7) == 0 else randbytes(3) * width)
                    for _ in range(height))
    chunks = b"IHDR" + struct.pack(">2I5B", width, height, 8, 2, 0, 0, 0), b"IDAT" + zlib.compress(rows), b"IEND"
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)


def pdf(lines: list[str]) -> str:
    text = "BT /F 10 Tf 12 TL 60 800 Td\n" + "".join(f"({line}) '\n" for line in lines[:randint(8, 60)]) + "ET"
    objects = ["<</Type/Catalog/Pages 2 0 R>>", "<</Type/Pages/Kids[3 0 R]/Count 1>>",
               "<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R/Resources<</Font<</F 5 0 R>>>>>>",
               f"<</Length {len(text)}>>\nstream\n{text}\nendstream", "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"]
    body, table = "%PDF-1.4\n", "xref\n0 6\n0000000000 65535 f \n"
    for number, item in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{item}\nendobj\n"
    return f"{body}{table}trailer\n<</Size 6/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF\n"


def archive(members: dict[str, str], when: float) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as file:
        for name, text in members.items():
            method = zipfile.ZIP_STORED if name == "mimetype" else zipfile.ZIP_DEFLATED
            file.writestr(zipfile.ZipInfo(name, time.gmtime(when)[:6]), text, method)
    return packed.getvalue()


def opendocument(kind: str, lines: list[str]) -> dict[str, str]:
    mime, urn = f"application/vnd.oasis.opendocument.{kind}", "urn:oasis:names:tc:opendocument:xmlns"
    body = "".join(f"<text:p>{line}</text:p>" for line in lines)
    if kind == "spreadsheet":
        rows = re.sub("<text:p>.*?</text:p>", r"<t:table-row><t:table-cell>\g<0></t:table-cell></t:table-row>", body)
        body = f"<t:table><t:table-column/>{rows}</t:table>"
    return {"mimetype": mime,
            "content.xml": f'<o:document-content xmlns:o="{urn}:office:1.0" xmlns:text="{urn}:text:1.0" xmlns:t='
            f'"{urn}:table:1.0"><o:body><o:{kind}>{body}</o:{kind}></o:body></o:document-content>',
            "META-INF/manifest.xml": f'<m:manifest xmlns:m="{urn}:manifest:1.0"><m:file-entry m:full-path="/" m:media-'
            f'type="{mime}"/><m:file-entry m:full-path="content.xml" m:media-type="text/xml"/></m:manifest>'}


def docx(lines: list[str]) -> dict[str, str]:
    space, mime = "http://schemas.openxmlformats.org", "application/vnd.openxmlformats"
    body = "".join(f"<w:p><w:r><w:t>{line}</w:t></w:r></w:p>" for line in lines)
    return {"[Content_Types].xml": f'<Types xmlns="{space}/package/2006/content-types"><Default Extension="rels" '
            f'ContentType="{mime}-package.relationships+xml"/><Override PartName="/word/document.xml" '
            f'ContentType="{mime}-officedocument.wordprocessingml.document.main+xml"/></Types>',
            "_rels/.rels": f'<Relationships xmlns="{space}/package/2006/relationships"><Relationship Id="rId1" Type='
            f'"{space}/officeDocument/2006/relationships/officeDocument" Target="word/document.xml"/></Relationships>',
            "word/document.xml": f'<w:document xmlns:w="{space}/wordprocessingml/2006/main"><w:body>{body}</w:body>'
            "</w:document>"}


def content(kind: str, when: float) -> str | bytes:
    lines = [sentence() for _ in range(int(2 ** uniform(3, 10)))]
    if kind == "png":
        return png(randint(320, 800), randint(240, 600))
    if kind == "csv":
        return "item,quantity,price\n" + "".join(
            f"{choice(TOPICS)},{randint(1, 40)},{uniform(2, 900):.2f}\n" for _ in lines)
    if kind == "docx":
        return archive(docx(lines), when)
    if kind in ("odt", "ods"):
        return archive(opendocument("text" if kind == "odt" else "spreadsheet", lines), when)
    return pdf(lines) if kind == "pdf" else ("# " if kind == "md" else "") + "\n".join(lines) + "\n"


def documents(home: Path) -> dict[str, float]:
    """Writes the user's files, and returns their times by path within the home."""
    files: dict[str, float] = {}
    for number in range(randint(65, 105)):
        folder = list(FOLDERS)[number] if number < len(FOLDERS) else choice(list(FOLDERS))
        kind, when = choice(FOLDERS[folder].split()), recent() if number < 6 else moment()
        ending = date(choice(["-%Y-%m", "_%b%Y", "-%Y%m%d", "-draft", "_final", f"-v{randint(2, 5)}"]), when)
        stem = date("Screenshot_%Y-%m-%d_%H-%M-%S", when) if kind == "png" else choice(TOPICS) + ending
        files[f"{folder}/{stem}.{kind}"] = when
        put(home / folder / f"{stem}.{kind}", content(kind, when), when)
    for name in sample(["morning", "running", "focus", "weekend", "driving"], randint(2, 4)):
        put(home / f"Music/{name}.m3u", "".join(f"https://radio.coastline.example/{name}/{randint(100, 9999)}.ogg\n"
                                                for _ in range(randint(5, 30))), moment())
    tool = choice(TOPICS) + choice(["-tools", "-sum", "-check"])
    for name, text in {"README.md": f"# {tool}\n\nAdds up a column of numbers.\n", "Makefile": "total: total.c\n",
                       "total.c": '#include <stdio.h>\n\nint main(void)\n{\n\tdouble x, sum = 0;\n'
                       '\twhile (scanf("%lf", &x) == 1)\n\t\tsum += x;\n\tprintf("%.2f\\n", sum);\n}\n'}.items():
        put(home / "src" / tool / name, text, moment())
    return files


def dotfiles(home: Path, user: str, files: list[str]) -> None:
    history = (choice(COMMANDS).format(w=choice(TOPICS), f=choice(files), d=choice(list(FOLDERS)), s=choice(SERVERS))
               for _ in range(randint(350, 900)))
    put(home / ".bash_history", "\n".join(history) + "\n", recent(), 0o600)
    put(home / ".lesshst", ".less-history-file:\n.search\n" + "".join(f'"{word}\n' for word in sample(TOPICS, 6)),
        recent(), 0o600)
    put(home / ".gitconfig", f"[user]\n\tname = {user}\n\temail = {user}@northfield.example\n", BORN + 2 * DAY)
    put(home / ".config/user-dirs.dirs", "".join(
        f'XDG_{name.upper().replace("LOADS", "LOAD")}_DIR="$HOME/{name}"\n'
        for name in ("Desktop", "Documents", "Downloads", "Music", "Pictures")), BORN + 1800, 0o600)
    put(home / ".sudo_as_admin_successful", "", BORN + 2400)
    digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
    put(home / ".ssh/known_hosts", "".join(
        f"{host} ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI{choice(digits[:16])}{''.join(choices(digits, k=42))}\n"
        for host in SERVERS), moment(), 0o600)


def desktop(home: Path, inside: str, files: dict[str, float]) -> None:
    """Writes the recent files, thumbnails and Trash. `inside` is the home's path without the root's prefix."""
    marks = "".join('  <bookmark href="file://{0}/{1}" added="{2}" modified="{2}" visited="{2}"/>\n'.format(
        inside, name, date(ISO, files[name])) for name in sorted(files, key=files.__getitem__)[-randint(25, 50):])
    put(home / ".local/share/recently-used.xbel",
        f'<?xml version="1.0" encoding="UTF-8"?>\n<xbel version="1.0">\n{marks}</xbel>\n', max(files.values()), 0o600)
    for name, when in files.items():
        if name.endswith((".png", ".pdf")):
            digest = hashlib.md5(f"file://{inside}/{name}".encode()).hexdigest()
            put(home / f".cache/thumbnails/normal/{digest}.png", png(128, 96), when + 60, 0o600)
    for topic in sample(TOPICS, randint(3, 6)):
        kind, when, trash = choice(["pdf", "csv", "odt"]), moment(), home / ".local/share/Trash"
        put(trash / f"files/{topic}-old.{kind}", content(kind, when), when)
        when = uniform(when, NOW)
        put(trash / f"info/{topic}-old.{kind}.trashinfo", f"[Trash Info]\nPath={inside}/Documents/{topic}-old.{kind}\n"
            f"DeletionDate={date(ISO[:-1], when)}\n", when, 0o600)


def database(path: Path, tables: dict[str, list[tuple[object, ...]]]) -> None:
    """Writes an SQLite file. Each key is a table's name and its columns after `id`, which counts from 1."""
    path.unlink(missing_ok=True)
    with closing(sqlite3.connect(path)) as store, store:
        for head, rows in tables.items():
            name, columns = head.split(" ", 1)
            store.execute(f"CREATE TABLE {name} (id INTEGER PRIMARY KEY, {columns})")
            store.executemany(f"INSERT INTO {name} VALUES (NULL{', ?' * len(rows[0])})", rows)
    touch(path, recent())


def firefox(home: Path) -> None:
    profile = home / ".mozilla/firefox/k3v8q1zt.default-esr"
    put(profile.parent / "profiles.ini", f"[Profile0]\nName=default-esr\nIsRelative=1\nPath={profile.name}\n"
        "Default=1\n\n[General]\nStartWithLastProfile=1\nVersion=2\n", BORN + 3000)
    put(profile / "prefs.js", f'user_pref("browser.startup.homepage", "https://{SITES[0]}/");\n'
        f'user_pref("places.database.lastMaintenance", {int(NOW - 6 * DAY)});\n', recent(), 0o600)
    pages = [(choice(SITES), choice(TOPICS), [int(moment() * 1e6) for _ in range(randint(1, 5))])
             for _ in range(randint(450, 1200))]
    visits = sorted((when, place) for place, page in enumerate(pages, 1) for when in page[2])
    database(profile / "places.sqlite", {
        "moz_places url TEXT, title TEXT, rev_host TEXT, visit_count INTEGER, last_visit_date INTEGER, guid TEXT": [
            (f"https://{site}/{topic}/{randint(100, 999999)}", topic.title(), site[::-1] + ".", len(times), max(times),
             randbytes(6).hex()) for site, topic, times in pages],
        "moz_historyvisits from_visit INTEGER, place_id INTEGER, visit_date INTEGER, visit_type INTEGER": [
            (0, place, when, choice([1, 1, 2])) for when, place in visits],
        "moz_bookmarks type INTEGER, fk INTEGER, parent INTEGER, title TEXT, dateAdded INTEGER": [
            (2, None, 0, "toolbar", int(BORN * 1e6)),
            *((1, place, 1, pages[place - 1][1].title(), when) for when, place in sample(visits, randint(15, 40)))]})
    names = "lang theme consent region tz visitor layout currency seen prefs _ga _gid cart banner".split()
    database(profile / "cookies.sqlite", {
        "moz_cookies name TEXT, value TEXT, host TEXT, path TEXT, expiry INTEGER, lastAccessed INTEGER, "
        "creationTime INTEGER, isSecure INTEGER, isHttpOnly INTEGER": [
            (name, randbytes(8).hex(), site, "/", int(NOW) + randint(30, 400) * DAY, int(uniform(made, NOW) * 1e6),
             int(made * 1e6), 1, 0)
            for site in SITES for name in sample(names, randint(9, 14)) for made in [moment()]]})
    database(profile / "formhistory.sqlite", {
        "moz_formhistory fieldname TEXT, value TEXT, timesUsed INTEGER, firstUsed INTEGER, lastUsed INTEGER": [
            (choice(["q", "searchbar-history"]), " ".join(sample(TOPICS, 2)), randint(2, 9), *sorted(
                int(moment() * 1e6) for _ in range(2))) for _ in range(randint(30, 90))]})


def settle(home: Path, uid: int, gid: int) -> None:
    """Gives the home to its user, and each folder the time of its newest entry."""
    for path in [*sorted(home.rglob("*"), reverse=True), home]:
        os.chown(path, uid, gid, follow_symlinks=False)
        if path.is_dir() and not path.is_symlink():
            if path.name in (".ssh", ".cache", ".config", ".local", ".mozilla", "Trash"):
                path.chmod(0o700)
            touch(path, max((entry.lstat().st_mtime for entry in path.iterdir()), default=BORN))


def sessions() -> list[Session]:
    """Returns boot and shutdown times for most weekdays and the odd weekend."""
    days = [day * DAY for day in range(int(BORN // DAY) + 1, int(NOW // DAY))
            if randint(0, 9) < (9 if time.gmtime(day * DAY).tm_wday < 5 else 2)]
    return [(BORN, BORN + 3600)] + [(day + uniform(7, 10) * 3600, day + uniform(16, 20) * 3600) for day in days]


def wtmp(user: str, kernel: str, boots: list[Session]) -> bytes:
    def entry(kind: int, pid: int, line: str, name: str, host: str, when: float) -> bytes:
        return struct.pack("<h2xi32s4s32s256s8x2i36x", kind, pid, line.encode(), b"~~" if line == "~" else b"1",
                           name.encode(), host.encode(), int(when), randint(0, 999999))
    return b"".join(entry(2, 0, "~", "reboot", kernel, up) + entry(7, pid, "tty1", user, "", up + 40)
                    + entry(8, pid, "tty1", "", "", down - 5) + entry(1, 0, "~", "shutdown", kernel, down)
                    for up, down in boots for pid in [randint(500, 1400)])


def logins(path: Path, user: str, kernel: str, boots: list[Session]) -> None:
    """Writes wtmpdb's database, which `last` reads."""
    database(path, {
        "wtmp Type INTEGER, User TEXT, Login INTEGER, Logout INTEGER, TTY TEXT, RemoteHost TEXT, Service TEXT": [
            row for up, down in boots for row in [
                (1, "reboot", int(up * 1e6), int(down * 1e6), "~", kernel, None),
                (3, user, int((up + 40) * 1e6), int((down - 5) * 1e6), "tty1", "", "login")]]})


def messages(log: str, user: str, kernel: str, up: float, down: float) -> list[tuple[float, str]]:
    if log == "auth.log":
        return [(up + 40, f"login[{randint(500, 1400)}]: pam_unix(login:session): session opened for user {user}"),
                *((uniform(up + 60, down), f"sudo: {user:>8} : TTY=tty1 ; PWD=/home/{user} ; USER=root ; "
                   "COMMAND=/usr/bin/apt update") for _ in range(randint(0, 2)))]
    boot = [(up + delay, f"kernel: [{delay:12.6f}] {text}") for delay, text in [
        (0, f"Linux version {kernel}"), (uniform(2, 3), "EXT4-fs (sda): mounted filesystem with ordered data mode."),
        (uniform(7, 9), "e1000e 0000:00:1f.6 eth0: NIC Link is Up 1000 Mbps Full Duplex, Flow Control: Rx/Tx")]]
    return boot if log == "kern.log" else boot + [
        (up + 10, "systemd[1]: Reached target multi-user.target - Multi-User System."),
        (up + 41, f"systemd[1]: Started session-1.scope - Session 1 of User {user}."),
        *((hour, f"CRON[{randint(1500, 30000)}]: (root) CMD (cd / && run-parts --report /etc/cron.hourly)")
          for hour in range(int(up // 3600 + 1) * 3600 + 1021, int(down), 3600)),
        (down, "systemd[1]: Reached target shutdown.target - System Shutdown.")]


def logs(root: Path, user: str, boots: list[Session]) -> None:
    host = read(root / "etc/hostname").strip() or "debian"
    kernel = max((path.name for path in root.glob("lib/modules/*")), default="6.12.43+deb13-amd64")
    for log in ("syslog", "auth.log", "kern.log"):
        for suffix, week in ("", boots[-4:]), (".1", boots[-9:-4]), (".2.gz", boots[-14:-9]):
            lines = sorted(line for boot in week for line in messages(log, user, kernel, *boot))
            text = "".join(f"{date(ISO[:-1], when)}.{int(when % 1 * 1e6):06}+00:00 {host} {line}\n"
                           for when, line in lines).encode()
            path, last = root / f"var/log/{log}{suffix}", lines[-1][0]
            put(path, gzip.compress(text, mtime=int(last)) if suffix == ".2.gz" else text, last, 0o640)
            os.chown(path, 0, int(record(root / "etc/group", "adm")[2]))
    put(root / "var/log/wtmp", wtmp(user, kernel, boots), boots[-1][1], 0o664)
    os.chown(root / "var/log/wtmp", 0, int(record(root / "etc/group", "utmp")[2]))
    logins(root / "var/log/wtmp.db", user, kernel, boots)
    for name in ("bootstrap.log", "apt/term.log", "apt/eipp.log.xz"):
        (root / "var/log" / name).unlink(missing_ok=True)


def redate(text: str) -> str:
    """Spreads a log's lines over the first 15 minutes of the machine's life."""
    lines = text.splitlines(keepends=True)
    stamp = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d")
    return "".join(stamp.sub(date(STAMP, BORN + 900 * number / len(lines)), line, count=1)
                   for number, line in enumerate(lines))


def earlier(version: str) -> str:
    base, _, update = version.rpartition("deb13u")
    return base[:-1] if update == "1" else f"{base}deb13u{int(update) - 1}"


def packages(root: Path, boots: list[Session]) -> None:
    """Installs everything on the first day, then upgrades packages whose versions show a stable update."""
    found = re.findall(r"(?ms)^Package: (\S+).*?^Architecture: (\S+).*?^Version: (\S+)",
                       read(root / "var/lib/dpkg/status"))
    new: dict[str, str] = {f"{name}:{arch}": version for name, arch, version in found}
    patched = [name for name in new if re.search(r"(\+deb13u1|deb13u([2-9]|\d\d))$", new[name])]
    old = {name: earlier(new[name]) for name in sample(patched, min(len(patched), len(new) // 4))}
    days = [up + 900 for up, _ in sample(boots[1:], randint(12, 24))]
    times = {name: choice(days) if name in old else BORN + uniform(0, 900) for name in new}
    # The tool that builds the root may have removed dpkg's log.
    log = redate(read(root / "var/log/dpkg.log") or "".join(
        f"{date(STAMP, BORN)} {step} {version}\n" for name, version in new.items()
        for step in (f"install {name} <none>", f"status installed {name}")))
    for name in old:
        log = log.replace(f" {name} {new[name]}", f" {name} {old[name]}").replace(
            f" {name} <none> {new[name]}", f" {name} <none> {old[name]}")
    listing = ", ".join(f"{name} ({old.get(name, new[name])})" for name in new)
    runs = [(BORN, 900, f"Install: {listing}")]
    for day in sorted({times[name] for name in old}):
        names = [name for name in old if times[name] == day]
        log += "".join(f"{date(STAMP, day)} {step} {new[name]}\n" for name in names
                       for step in (f"upgrade {name} {old[name]}", f"status installed {name}"))
        listing = ", ".join(f"{name} ({old[name]}, {new[name]})" for name in names)
        runs.append((day, randint(4, 60), f"Commandline: apt upgrade\nUpgrade: {listing}"))
    last, form = runs[-1][0] + runs[-1][1], STAMP.replace(" ", "  ")
    put(root / "var/log/dpkg.log", log, last)
    put(root / "var/log/apt/history.log", "".join(
        f"\nStart-Date: {date(form, day)}\n{text}\nEnd-Date: {date(form, day + took)}\n" for day, took, text in runs),
        last)
    put(root / "var/log/alternatives.log", redate(read(root / "var/log/alternatives.log")), BORN + 900)
    for name, when in times.items():
        for stem in (name, name.split(":")[0]):
            touch(root / f"var/lib/dpkg/info/{stem}.list", when)


def main(user: str, root: Path) -> None:
    os.umask(0o022)
    account, home, boots = record(root / "etc/passwd", user), root / "home" / user, sessions()
    files = documents(home)
    dotfiles(home, user, list(files))
    desktop(home, f"/home/{user}", files)
    firefox(home)
    chores = ["apt update", "apt upgrade", "apt autoremove", "df -h", "journalctl -b", "lsblk", "dmesg | tail", "exit"]
    put(root / "root/.bash_history", "\n".join(choices(chores, k=randint(15, 40))) + "\n", moment(), 0o600)
    logs(root, user, boots)
    packages(root, boots)
    for path in [*(root / "etc" / name for name in ("passwd", "fstab", "hostname", "machine-id")), root / "home",
                 *(home / skeleton.name for skeleton in root.glob("etc/skel/.*"))]:
        touch(path, BORN + uniform(0, 900))
    settle(home, int(account[2]), int(account[3]))


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(sys.argv[1], Path(sys.argv[2] if len(sys.argv) == 3 else "/"))
