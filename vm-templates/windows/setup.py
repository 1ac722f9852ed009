"""Runs once in the new root. It hides the obvious signs of Wine, and creates a used Windows profile."""

import os
import random
import shutil
import struct
import subprocess
import sys
import time
from pathlib import Path

USER = sys.argv[1]
HOME = Path("/home") / USER
DRIVE = HOME / ".wine/drive_c"
PROFILE = DRIVE / "users" / USER

# Each new name is as long as the old, and keeps its place in a sorted table of exports.
EXPORTS = ["wine_get_version", "wine_get_build_id", "wine_get_host_version", "wine_get_unix_file_name",
           "wine_get_dos_file_name"]
RENAMED = {name: name[:-1] + "_" for name in EXPORTS} | {"Software\\Wine": "Software\\Wcfg"}
# Windows has these, and Wine does not. Each becomes a program that does nothing, so that its command line is seen.
ABSENT_TOOLS = ["bcdedit", "bitsadmin", "cipher", "cmstp", "curl", "forfiles", "ftp", "gpresult", "manage-bde",
                "nltest", "nslookup", "pwsh", "quser", "runas", "takeown", "tar", "vssadmin", "wbadmin"]
# Patches for bugs in this Wine that stop most scripts. Each has a file, a function, the old code and the new code.
# WScript.Sleep is missing, and becomes Linux's poll(NULL, 0, milliseconds). An expanded string is one NUL too long.
PATCHES = [
    ("x86_64-windows/[cw]script.exe", "Host_Sleep", "", "5756 31ff 31f6 b807000000 0f05 5e5f 31c0 c3"),
    ("i386-windows/[cw]script.exe", "Host_Sleep", "", "53 8b54240c 31db 31c9 b8a8000000 cd80 5b 31c0 c20800"),
    ("x86_64-windows/wshom.ocx", "WshShell3_ExpandEnvironmentStrings", "31c9 89c2 89c6", "96 8d56ff 31c9"),
    ("i386-windows/wshom.ocx", "WshShell3_ExpandEnvironmentStrings", "89442404 c7042400000000",
     "48 89442404 83242400 9090"),
]
# These functions of VBScript are missing too. Each jumps to the one that does the same for Western text.
REDIRECTS = {"Global_ChrW": "Global_Chr", "Global_AscW": "Global_Asc"}
WINE_TOOLS = ["winecfg", "wineconsole", "winedbg", "winefile", "winemenubuilder", "winemine", "winemsibuilder",
              "winepath"]
PROGRAMS = [("7-Zip 23.01 (x64)", "7-Zip"), ("Mozilla Firefox (x64 en-US)", "Mozilla Firefox"),
            ("Notepad++ (64-bit x64)", "Notepad++"), ("VLC media player", "VideoLAN"), ("KeePass 2.55", "KeePass"),
            ("Microsoft Office Standard 2019", "Microsoft Office"), ("Adobe Acrobat Reader", "Adobe")]
SETTINGS = rf"""Windows Registry Editor Version 5.00
[HKEY_CURRENT_USER\Software\Wcfg\DllOverrides]
"winemenubuilder.exe"=""
[HKEY_CURRENT_USER\Environment]
"TEMP"="C:\\Users\\{USER}\\AppData\\Local\\Temp"
"TMP"="C:\\Users\\{USER}\\AppData\\Local\\Temp"
[-HKEY_LOCAL_MACHINE\Software\Microsoft\Windows NT\CurrentVersion\AeDebug]
[-HKEY_LOCAL_MACHINE\Software\Wow6432Node\Microsoft\Windows NT\CurrentVersion\AeDebug]
[HKEY_LOCAL_MACHINE\Software\Microsoft\Windows NT\CurrentVersion]
"RegisteredOwner"="{USER.title()}"
"RegisteredOrganization"="Northfield"
"""


def without_debug_sections(image: bytes) -> bytes:
    """Strips a PE file's debug sections, which come last and make up four fifths of each library."""
    header = struct.unpack_from("<I", image, 0x3C)[0]
    count, optional_size = struct.unpack_from("<H12xH", image, header + 6)
    table = header + 24 + optional_size
    kept = count
    while kept > 1 and image[table + 40 * (kept - 1)] == ord("/") and image[table + 40 * kept - 1] & 2:
        kept -= 1
    if kept == count:
        return image
    address, _, offset = struct.unpack_from("<III", image, table + 40 * kept + 12)
    slim = bytearray(image[:offset])
    struct.pack_into("<H", slim, header + 6, kept)
    struct.pack_into("<II", slim, header + 12, 0, 0)
    struct.pack_into("<I", slim, header + 24 + 56, address)
    return bytes(slim)


def output_of(*words: str | Path) -> list[str]:
    return subprocess.run(words, check=True, capture_output=True, text=True).stdout.splitlines()


def offset_of(function: str, path: Path) -> int:
    """Returns a function's file offset, which in these files equals its offset in memory."""
    symbols = (line.split() for line in output_of("nm", "--defined-only", path))
    address = next(int(symbol[0], 16) for symbol in symbols if symbol[2].lstrip("_").split("@")[0] == function)
    return address - next(int(line.split()[1], 16) for line in output_of("objdump", "-p", path) if "ImageBase" in line)


def overwrite(path: Path, start: int, old: bytes, new: bytes) -> None:
    image = bytearray(path.read_bytes())
    start = image.index(old, start, start + 200)
    image[start:start + len(new)] = new
    path.write_bytes(image)


def patch_wine() -> None:
    for pattern, function, old, new in PATCHES:
        for path in Path("/usr/lib").glob(f"{pattern.split('-')[0]}-linux-gnu/wine/{pattern}"):
            overwrite(path, offset_of(function, path), bytes.fromhex(old), bytes.fromhex(new))
    for path in Path("/usr/lib").glob("*-linux-gnu/wine/*-windows/vbscript.dll"):
        for missing, present in REDIRECTS.items():
            start = offset_of(missing, path)
            overwrite(path, start, b"", struct.pack("<Bi", 0xE9, offset_of(present, path) - start - 5))


def list_returns() -> None:
    """Lists the return instructions of Wine's system calls, for the monitor's probes."""
    lines = []
    for path in Path("/usr/lib").glob("*-linux-gnu/wine/*-unix/*.so"):
        if path.name in ("ntdll.so", "win32u.so"):
            code = (line.split() for line in output_of("objdump", "-d", "--no-show-raw-insn", path))
            returns = [int(words[0][:-1], 16) for words in code if words[1:2] == ["ret"]]
            for symbol in (line.split() for line in output_of("nm", "-DS", path) if " T Nt" in line):
                start, size = int(symbol[0], 16), int(symbol[1], 16)
                lines += [f"{path} {symbol[3]} {place}\n" for place in returns if start <= place < start + size]
    Path("/usr/lib/wine/returns").write_text("".join(lines))


def note_wide_strings() -> None:
    """Saves Wine's wide strings as plain text, so that they count as the guest's own when found in memory."""
    files = [*Path("/usr/lib").glob("*-linux-gnu/wine/*-windows/*"), *Path("/usr/share").glob("**/*.ttf")]
    found = {line for order in "lb" for line in output_of("strings", "-e", order, *files) if "." in line}
    Path("/usr/lib/wine/strings").write_text("\n".join(sorted(found)))


def disguise() -> None:
    encodings = ["ascii", "utf-16-le"]
    pairs = [(old.encode(encoding), new.encode(encoding)) for old, new in RENAMED.items() for encoding in encodings]
    files = [*Path("/usr/lib").glob("*-linux-gnu/wine/*/*"), *Path("/usr/share/wine").rglob("*.inf")]
    for path in (path for path in files if path.is_file() and not path.is_symlink()):
        content = path.read_bytes()
        if content[0x40:0x4C] == b"Wine builtin":
            content = without_debug_sections(content)
        for old, new in pairs:
            content = content.replace(old, new)
        path.write_bytes(content)


def wine(*words: str) -> None:
    environment = {"HOME": str(HOME), "USER": USER, "PATH": "/usr/lib/wine:/usr/bin", "LANG": "C.UTF-8",
                   "WINEDEBUG": "-all", "WINEDLLOVERRIDES": "winemenubuilder.exe="}
    subprocess.run(words, env=environment, cwd=HOME, user=USER, group=USER, extra_groups=[], check=True)


def installed_programs() -> str:
    keys = ""
    for name, folder in PROGRAMS:
        (DRIVE / "Program Files" / folder).mkdir()
        keys += f"[HKEY_LOCAL_MACHINE\\Software\\Microsoft\\Windows\\CurrentVersion\\Uninstall\\{folder}]\n"
        keys += f'"DisplayName"="{name}"\n"InstallLocation"="C:\\\\Program Files\\\\{folder}"\n'
    return keys


def populate_profile() -> None:
    """Copies the Linux home's documents into the Windows profile, and adds shortcuts to Recent."""
    for folder in PROFILE.iterdir():
        if folder.is_symlink():
            folder.unlink()
            folder.mkdir()
    for name in ["Desktop", "Documents", "Pictures"]:
        if (HOME / name).is_dir():
            shutil.copytree(HOME / name, PROFILE / name, dirs_exist_ok=True)
    recent = PROFILE / "AppData/Roaming/Microsoft/Windows/Recent"
    for folder in [recent, PROFILE / "AppData/Local/Temp", recent.parent / "Start Menu/Programs/StartUp"]:
        folder.mkdir(parents=True, exist_ok=True)
    for document in [path for path in (PROFILE / "Documents").rglob("*") if path.is_file()][:40]:
        target = "C:\\" + str(document.relative_to(DRIVE)).replace("/", "\\")
        header = struct.pack("<I16sI", 76, bytes.fromhex("0114020000000000c000000000000046"), 0x88).ljust(76, b"\0")
        shortcut = recent / f"{document.name}.lnk"
        shortcut.write_bytes(header + struct.pack("<H", len(target)) + target.encode("utf-16-le") + bytes(4))
        os.utime(shortcut, (time.time() - random.randrange(3600, 60 * 86400),) * 2)


def stock_tools() -> None:
    for system in [DRIVE / "windows/system32", DRIVE / "windows/syswow64"]:
        for name in ABSENT_TOOLS:
            shutil.copy(system / "WindowsPowerShell/v1.0/powershell.exe", system / f"{name}.exe")
        for name in WINE_TOOLS:
            (system / f"{name}.exe").unlink(missing_ok=True)


patch_wine()
disguise()
list_returns()
note_wide_strings()
wine("wine64", "wineboot", "--init")
wine("wine64", "winecfg", "-v", "win10")
(DRIVE / "settings.reg").write_text(SETTINGS + installed_programs(), encoding="utf-16")
wine("wine64", "regedit", "/s", "C:\\settings.reg")
wine("wineserver64", "--wait")
(DRIVE / "settings.reg").unlink()
for device in (HOME / ".wine/dosdevices").iterdir():
    if device.name != "c:":
        device.unlink()
(HOME / ".wine/.update-timestamp").write_text("disable\n")
populate_profile()
stock_tools()
subprocess.run(["chown", "-R", "-h", f"{USER}:{USER}", HOME / ".wine"], check=True)
