"""Runs once in the new root. It disguises Wine, creates a used Windows profile, and installs `programs/`."""

import json
import os
import pty
import random
import re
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
SYSTEM, SYSTEM_32 = DRIVE / "windows/system32", DRIVE / "windows/syswow64"
POWERSHELL = SYSTEM / "WindowsPowerShell/v1.0"
SOURCES = Path("/usr/src/programs")
BUILT = SOURCES / "built"
ENVIRONMENT = {"HOME": str(HOME), "USER": USER, "PATH": "/usr/lib/wine:/usr/bin", "LANG": "C.UTF-8",
               "WINEDEBUG": "-all", "WINEDLLOVERRIDES": "winemenubuilder.exe="}

# Each new name is as long as the old, and keeps its place in a sorted table of exports.
EXPORTS = ["wine_get_version", "wine_get_build_id", "wine_get_host_version", "wine_get_unix_file_name",
           "wine_get_dos_file_name"]
RENAMED = {name: name[:-1] + "_" for name in EXPORTS} | {"Software\\Wine": "Software\\Wcfg"}
# Windows has these, and the guest does not. Each becomes a program that says so, so that its command line is seen.
ABSENT_TOOLS = ["bcdedit", "cipher", "cmstp", "ftp", "gpresult", "manage-bde", "nltest", "nslookup", "quser", "runas",
                "takeown", "vssadmin", "wbadmin"]
TOOL_NAME = "the name of the tool".encode("utf-16-le")
# The modules of PowerShell 7 that Windows PowerShell has too, and that work here.
KEPT_MODULES = ["Microsoft.PowerShell.Archive", "Microsoft.PowerShell.Management", "Microsoft.PowerShell.Security",
                "Microsoft.PowerShell.Utility", "ThreadJob"]
SCRIPT = r'C:\Windows\System32\wscript.exe "%1" %*'
ASSOCIATIONS = {"js": SCRIPT, "jse": SCRIPT, "vbs": SCRIPT, "vbe": SCRIPT, "wsf": SCRIPT,
                "hta": r'C:\Windows\System32\mshta.exe "%1" %*',
                "url": r"C:\Windows\System32\rundll32.exe url.dll,OpenURL %1",
                "cpl": r'C:\Windows\System32\control.exe "%1"'}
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
[HKEY_CURRENT_USER\Software\Microsoft\SystemCertificates\My]
[HKEY_LOCAL_MACHINE\Software\Microsoft\SystemCertificates\My]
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
    """Saves the guest's wide strings as plain text, so that they count as the guest's own when found in memory."""
    files = [*Path("/usr/lib").glob("*-linux-gnu/wine/*-windows/*"), *Path("/usr/share").glob("**/*.ttf"),
             *POWERSHELL.glob("*.dll"), *BUILT.glob("*.dll")]
    found = {line for order in "lb" for line in output_of("strings", "-e", order, *files) if "." in line}
    Path("/usr/lib/wine/strings").write_text("\n".join(sorted(found)))


def disguise() -> None:
    encodings = ["ascii", "utf-16-le"]
    pairs = [(old.encode(encoding), new.encode(encoding)) for old, new in RENAMED.items() for encoding in encodings]
    files = [*Path("/usr/lib").glob("*-linux-gnu/wine/*/*"), *Path("/usr/share/wine").rglob("*.inf"),
             *BUILT.glob("*script.dll"), BUILT / "conhost.exe", BUILT / "rundll32.exe"]
    for path in (path for path in files if path.is_file() and not path.is_symlink()):
        content = path.read_bytes()
        if content[0x40:0x4C] == b"Wine builtin":
            content = without_debug_sections(content)
        for old, new in pairs:
            content = content.replace(old, new)
        path.write_bytes(content)


def wine(*words: str, terminal: int | None = None) -> None:
    subprocess.run(words, env=ENVIRONMENT, cwd=HOME, user=USER, group=USER, extra_groups=[], stdin=terminal, check=True)


def import_keys(keys: str) -> None:
    (DRIVE / "settings.reg").write_text(keys, encoding="utf-16")
    wine("wine64", "regedit", "/s", "C:\\settings.reg")
    (DRIVE / "settings.reg").unlink()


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


def replace(name: str, content: bytes, system: Path = SYSTEM) -> None:
    """Puts a file in the place of Wine's own of that name, which Wine would otherwise prefer."""
    width = "x86_64" if system == SYSTEM else "i386"
    Path(f"/usr/lib/{width}-linux-gnu/wine/{width}-windows/{name}").unlink(missing_ok=True)
    (system / name).write_bytes(content)


def names_in(table: str) -> list[str]:
    """Returns the keys of a table in `tools.js`."""
    return re.findall(r"(\w+):", (SOURCES / "modules/tools.js").read_text().split(f"const {table}")[1].split("}")[0])


def install_script_host() -> None:
    shutil.copytree(SOURCES / "modules", SYSTEM / "scrhost")
    for name in ["scrhost.dll", "mscoree.dll", "jscript.dll", "vbscript.dll", "conhost.exe", "rundll32.exe"]:
        replace(name, (BUILT / name).read_bytes())
    replace("mscoree.dll", (BUILT / "32/mscoree.dll").read_bytes(), SYSTEM_32)
    for name in names_in("LIBRARIES"):
        replace(f"{name}.dll", (BUILT / "tool.dll").read_bytes())
    for system in [SYSTEM, SYSTEM_32]:
        for name in names_in("PROGRAMS") + ABSENT_TOOLS:
            padded = name.encode("utf-16-le").ljust(len(TOOL_NAME), b"\0")
            replace(f"{name}.exe", (BUILT / "tool.exe").read_bytes().replace(TOOL_NAME, padded), system)
        shutil.copy(system / "wmic.exe", system / "wbem")
        for name in ["pwsh.exe", "powershell.exe"]:
            replace(name, (BUILT / "powershell.exe").read_bytes(), system)
        (system / "powershell.exe").rename(system / "WindowsPowerShell/v1.0/powershell.exe")
        for name in WINE_TOOLS:
            (system / f"{name}.exe").unlink(missing_ok=True)


def script_host_keys() -> str:
    """Returns the names of the script host's COM classes, and the programs that open scripts."""
    classes = re.findall(r'\["([\w-]+)", .*"([\w.]+)"\]', (SOURCES / "modules/classes.js").read_text())
    keys = {f"{name}\\CLSID": f"{{{number}}}" for number, name in classes}
    for extension, command in ASSOCIATIONS.items():
        keys |= {f".{extension}": f"{extension}file", f"{extension}file\\shell\\open\\command": command}
    return "".join(f"[HKEY_CLASSES_ROOT\\{key}]\n@={json.dumps(value)}\n" for key, value in keys.items())


def install_powershell() -> None:
    shutil.copytree(BUILT / "powershell", POWERSHELL, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.xml"))
    # Without a terminal, PowerShell's own console does nothing.
    compiler = f"Z:{SOURCES}/powershell/compile.ps1"
    wine("wine64", f"{POWERSHELL}/pwsh.exe", "-File", compiler, "C:\\pwsh.dll", terminal=pty.openpty()[1])
    (DRIVE / "pwsh.dll").rename(POWERSHELL / "pwsh.dll")
    (POWERSHELL / "pwsh.exe").rename(POWERSHELL / "wsmprovhost.exe")
    shutil.copy(SOURCES / "powershell/warm.ps1", DRIVE)
    for module in (POWERSHELL / "Modules").iterdir():
        if module.name not in KEPT_MODULES:
            shutil.rmtree(module)
    # In this folder, a module that names no edition is taken for one that only Windows PowerShell can load.
    for manifest in POWERSHELL.glob("Modules/*/*.psd1"):
        if b"CompatiblePSEditions" not in (text := manifest.read_bytes()):
            manifest.write_bytes(text.replace(b"@{", b"@{CompatiblePSEditions = 'Core'", 1))
    for module in (SOURCES / "powershell/modules").iterdir():
        (POWERSHELL / "Modules" / module.stem).mkdir()
        shutil.copy(module, POWERSHELL / "Modules" / module.stem)


disguise()
list_returns()
wine("wine64", "wineboot", "--init")
wine("wine64", "winecfg", "-v", "win10")
import_keys(SETTINGS + installed_programs() + script_host_keys())
install_powershell()
wine("wineserver64", "--wait")
install_script_host()
note_wide_strings()
shutil.rmtree(SOURCES)
for device in (HOME / ".wine/dosdevices").iterdir():
    if device.name != "c:":
        device.unlink()
(HOME / ".wine/.update-timestamp").write_text("disable\n")
populate_profile()
subprocess.run(["chown", "-R", "-h", f"{USER}:{USER}", HOME / ".wine"], check=True)
