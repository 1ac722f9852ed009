"""Runs inside a guest, as root. Makes published checks for a virtual machine or sandbox, and changes nothing.

    checker.py [SECONDS]    the length of the one long sleep, 600 by default

Prints `silent GROUP NAME` or `fired GROUP NAME[: what was seen]` for each check. One that cannot get its data fires,
unless it looks for something that an ordinary computer lacks.

The checks are Linux forms of those described by MITRE ATT&CK T1497.001, .002 and .003, Check Point's Evasions
encyclopedia, pafish, al-khaser, VMAware, virt-what, systemd-detect-virt and the paper "Spotless Sandboxes"
(Miramirkhani and others, 2017). A threshold with no source beside it is our own choice: wear in particular is
published as things to count, with few limits that carry over to Linux.
"""

import ctypes
import email.utils
import http.client
import math
import mmap
import os
import pwd
import re
import select
import shutil
import socket
import sqlite3
import struct
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from functools import cache, partial
from glob import glob
from itertools import pairwise
from pathlib import Path

# A check fires by raising, by returning True or by returning what it saw.
Check = Callable[[], str | bool]

GIB = 1 << 30
DAY = 86400


def read(path: str) -> str:
    return Path(path).read_bytes().decode("latin-1")


def paths(*patterns: str) -> list[str]:
    return [path for pattern in patterns for path in sorted(glob(pattern))]


def contents(*patterns: str) -> list[str]:
    """The text of each matching file that can be read."""
    texts = []
    for path in paths(*patterns):
        with suppress(OSError):
            texts.append(read(path).strip())
    return texts


def run(*command: str, allowed: tuple[int, ...] = (0,)) -> str:
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=30)
    if done.returncode not in allowed:
        raise OSError(f"{command[0]} ended with status {done.returncode}")
    return done.stdout.decode(errors="replace").strip()


def marks(pattern: str, texts: Iterable[str]) -> str:
    """The distinct matches, in any case. Having nothing to search is an error: no computer is that empty."""
    text = "\n".join(texts)
    if not text.strip():
        raise LookupError("nothing to read")
    return ", ".join(sorted({match[0] for match in re.finditer(pattern, text, re.IGNORECASE | re.MULTILINE)}))


def present(*patterns: str) -> str:
    return ", ".join(paths(*patterns))


def under(value: float, limit: float, unit: str) -> str:
    return f"{round(value, 2):g} {unit}, under {limit:g}" if value < limit else ""


def proc_number(path: str, key: str) -> int:
    return int(re.findall(rf"^{key}:\s*(\d+)", read(path), re.MULTILINE)[0])


def uptime() -> float:
    return float(read("/proc/uptime").split()[0])


# Hardware

VENDORS = (r"qemu|bochs|bxpc|seabios|ovmf|\bkvm\b(?!:)|vmware|virtualbox|vbox|innotek|\bxen\b|hyper-v"
           r"|parallels|bhyve|virtio|virtual (?:machine|cpu|disk|hd|platform)")
DMI = "/sys/class/dmi/id"

# push rbx; eax = edi; ecx = 0; cpuid; store eax, ebx, ecx and edx at rsi; pop rbx; ret
CPUID = "53 89f8 31c9 0fa2 8906 895e04 894e08 89560c 5b c3"
# rdtsc; rax |= rdx << 32; ret
RDTSC = "0f31 48c1e220 4809d0 c3"
# push rbx; rdtsc; esi = eax; eax = 0; cpuid; rdtsc; eax -= esi; pop rbx; ret
TIMED_CPUID = "53 0f31 89c6 31c0 0fa2 0f31 29f0 5b c3"


@cache
def executable(code: str) -> mmap.mmap:
    page = mmap.mmap(-1, mmap.PAGESIZE, mmap.MAP_PRIVATE, mmap.PROT_READ | mmap.PROT_WRITE | mmap.PROT_EXEC)
    page.write(bytes.fromhex(code))
    return page


def call(code: str, *arguments: object) -> int:
    if os.uname().machine != "x86_64":
        raise OSError("not an x86-64 processor")
    address = ctypes.addressof(ctypes.c_char.from_buffer(executable(code)))
    return int(ctypes.CFUNCTYPE(ctypes.c_uint64)(address)(*arguments))


def cpuid(leaf: int) -> bytes:
    """EAX, EBX, ECX and EDX, four bytes each."""
    registers = ctypes.create_string_buffer(16)
    call(CPUID, ctypes.c_uint32(leaf), registers)
    return registers.raw


def hypervisor_vendor() -> str:
    # Real processors answer with zeros or another leaf's numbers, so any word here is a hypervisor's name.
    name = cpuid(0x40000000)[4:].decode("latin-1").strip("\0")
    return name if re.search("[A-Za-z]{4}", name) else ""


def cpu_brand() -> str:
    brand = b"".join(cpuid(leaf) for leaf in range(0x80000002, 0x80000005)).decode("latin-1")
    return marks(VENDORS + r"|common .*processor|(?:intel core|xeon|epyc\S*) processor", [brand.strip("\0")])


def blank_identity() -> str:
    blank = r"[0\s-]*|[f-]+|none|not specified"
    values = {name: read(f"{DMI}/{name}").strip() for name in ("product_serial", "product_uuid")}
    return ", ".join(name for name, value in values.items() if re.fullmatch(blank, value, re.IGNORECASE))


def smbios_vm_bit() -> bool:
    """Bit 4 of the second characteristics extension byte, in the record of type 0."""
    table = Path("/sys/firmware/dmi/tables/DMI").read_bytes()
    while table[0] != 0:
        table = table[table.index(b"\0\0", table[1]) + 2:]
    return table[1] > 0x13 and bool(table[0x13] & 0x10)


def disk_model() -> str:
    names = [Path(device).parent.name for device in paths("/sys/block/*/device")]
    return marks(VENDORS + r"|^x?vd[a-z]+$", names + contents("/sys/block/*/device/model"))


def disk_size() -> str:
    """Asks both the drive and the file system, as pafish does. The limit is al-khaser's."""
    drive = max(int(read(f"{Path(device).parent}/size")) for device in paths("/sys/block/*/device")) * 512
    return under(drive / GIB, 80, "GiB drive") or under(shutil.disk_usage("/").total / GIB, 80, "GiB file system")


HARDWARE: dict[str, Check] = {
    "cpuid-hypervisor-bit": lambda: bool(cpuid(1)[11] & 0x80),
    "cpuid-hypervisor-vendor": hypervisor_vendor,
    "cpu-brand": cpu_brand,
    "cpuinfo-flag": lambda: marks(r"\bhypervisor\b", [read("/proc/cpuinfo")]),
    "cpu-count": lambda: under(os.cpu_count() or 0, 2, "processors"),
    "memory-meminfo": lambda: under(proc_number("/proc/meminfo", "MemTotal") * 1024 / GIB, 4, "GiB"),
    # glibc answers this from the sysinfo system call, which a doctored /proc/meminfo does not reach.
    "memory-sysinfo": lambda: under(os.sysconf("SC_PHYS_PAGES") * mmap.PAGESIZE / GIB, 4, "GiB"),
    "dmi-strings": lambda: marks(VENDORS + "|i440fx|q35", contents(f"{DMI}/*")),
    "dmi-blank-identity": blank_identity,
    "chassis-type": lambda: marks(r"^[12]$", [read(f"{DMI}/chassis_type")]),  # "Other" and "Unknown"
    "smbios-vm-bit": smbios_vm_bit,
    # WAET is the table that lists emulated devices.
    "acpi-table-ids": lambda: marks(
        VENDORS + "|^waet|vrtual", (table[:36] for table in contents("/sys/firmware/acpi/tables/*"))),
    "acpi-device-ids": lambda: marks(r"^(?:qemu|vmbus|vmgen|vmw|vbox|xen)\w*", os.listdir("/sys/bus/acpi/devices")),
    "disk-model": disk_model,
    "disk-serial": lambda: marks(r"QM0000\d|VB[0-9a-f]{8}-|drive-\w+|0{16}", contents(
        "/sys/block/*/serial", "/sys/block/*/device/serial", "/sys/block/*/device/vpd_pg80")),
    "disk-size": disk_size,
    # Red Hat twice, QEMU, VMware, VirtualBox, Xen, Hyper-V and Parallels, as the vendor or the subsystem's vendor.
    "pci-vendors": lambda: marks(
        "0x(?:1af4|1b36|1234|15ad|80ee|5853|1414|1ab8)", contents("/sys/bus/pci/devices/*/*vendor")),
    "peripheral-names": lambda: marks(VENDORS, contents("/sys/bus/usb/devices/*/product", "/proc/bus/input/devices")),
    # QEMU, VirtualBox, VMware four times, Xen, Hyper-V and Parallels.
    "mac-prefix": lambda: marks(
        "^(?:52:54:00|08:00:27|00:(?:05:69|0c:29|1c:14|50:56|16:3e|15:5d|1c:42))",
        contents("/sys/class/net/*/address")),
    "no-temperature-sensor": lambda: not paths(
        "/sys/class/thermal/thermal_zone*", "/sys/class/hwmon/hwmon*/temp*_input"),
    "kernel-modules": lambda: marks(
        r"^(?:virtio|qemu|bochs|cirrus|qxl|vbox(?:guest|sf|video)|vmw|vmxnet|xen|hv_|hyperv)\w*",
        ["modules:", *contents("/proc/modules")]),
    "kernel-log": lambda: marks(VENDORS + "|hypervisor detected|detected virtualization", [run("dmesg")]),
    "systemd-detect-virt": lambda: marks("^(?!none$).+", [run("systemd-detect-virt", allowed=(0, 1))]),
    "virt-what": lambda: run("/usr/sbin/virt-what"),
    "guest-tool-files": lambda: present(
        "/usr/*bin/qemu-ga", "/usr/*bin/spice-vdagent*", "/usr/*bin/VBoxService", "/usr/*bin/VBoxClient",
        "/opt/VBoxGuestAdditions*", "/usr/*bin/vmtoolsd", "/etc/vmware-tools", "/usr/*bin/hv_kvp_daemon"),
    "guest-tool-processes": lambda: marks(
        "^(?:qemu-ga|spice-vdagent|vboxservice|vboxclient|vmtoolsd|hv_kvp|xe-daemon|prltoolsd).*",
        contents("/proc/[0-9]*/comm")),
    "guest-devices": lambda: present(
        "/dev/virtio-ports/*", "/dev/vport*", "/dev/vboxguest", "/dev/vmci", "/dev/xen", "/proc/xen",
        "/sys/hypervisor/type", "/sys/firmware/qemu_fw_cfg"),
    "container": lambda: present("/.dockerenv", "/run/.containerenv") or marks(
        r"docker|lxc|kubepods|\bcontainer=\w+", contents("/proc/1/cgroup", "/proc/1/environ")),
    "tracer": lambda: proc_number("/proc/self/status", "TracerPid") != 0,
    "analysis-tools": lambda: marks(
        "^(?:[sl]trace|gdb|gdbserver|tcpdump|tshark|dumpcap|wireshark|sysdig|bpftrace|stapio|frida.*|radare2|r2"
        "|ida(?:64)?|procmon|inetsim|fakenet|mitmproxy|cuckoo.*)$", contents("/proc/[0-9]*/comm")),
}

# Wear

DOCUMENTS = ("Documents/*", "Documents/*/*", "Desktop/*")
SANDBOX_NAMES = (r"sandbox|malware|virus|sample|cuckoo|analy[sz]|maltest|honey|vagrant|remnux"
                 r"|^(?:test|user|guest|vm|currentuser|john ?doe)[\d_-]*(?:pc)?$")


def home(*patterns: str) -> list[str]:
    """The ordinary user's files that match."""
    directory = pwd.getpwuid(1000).pw_dir
    return [path for path in paths(*(f"{directory}/{pattern}" for pattern in patterns)) if os.path.isfile(path)]


def days(times: Iterable[float]) -> int:
    return len({moment // DAY for moment in times})


def installation_age() -> str:
    born = int(run("stat", "--format=%W", "/")) or os.path.getmtime("/etc/machine-id")
    return under((time.time() - born) / DAY, 30, "days")


def browser_rows(firefox_file: str, firefox_table: str, chrome_file: str, chrome_table: str) -> int:
    stores = [(path, firefox_table) for path in home(f".mozilla/firefox/*/{firefox_file}")]
    stores += [(path, chrome_table) for path in home(
        f".config/*chrom*/*/{chrome_file}", f".config/*chrom*/*/Network/{chrome_file}")]
    rows = 0
    for path, table in stores:
        # Opened as immutable, SQLite takes no lock and creates no journal.
        with closing(sqlite3.connect(f"{Path(path).as_uri()}?immutable=1", uri=True)) as store:
            rows += store.execute(f"select count(*) from {table}").fetchone()[0]
    return rows


def logins(path: str) -> list[int]:
    """When each user session in a utmp or wtmp file began."""
    return [began for kind, began in struct.iter_unpack("<h338xi40x", Path(path).read_bytes()) if kind == 7]


def package_history() -> str:
    dates = re.findall(r"^\d{4}-\d\d-\d\d", "\n".join(contents("/var/log/dpkg.log", "/var/log/dpkg.log.1")), re.M)
    return under(len(set(dates)) + len(paths("/var/log/dpkg.log.*.gz")), 3, "days with changes")


WEAR: dict[str, Check] = {
    "uptime": lambda: under(uptime() / 60, 12, "minutes"),  # pafish's limit
    "installation-age": installation_age,
    "documents": lambda: under(len(home(*DOCUMENTS)), 10, "files"),
    "document-ages": lambda: under(days(map(os.path.getmtime, home(*DOCUMENTS))), 5, "different days"),
    "downloads": lambda: under(len(home("Downloads/*")), 3, "files"),
    "shell-history": lambda: under(
        sum(read(path).count("\n") for path in home(".bash_history", ".zsh_history")), 20, "commands"),
    "browser-history": lambda: under(browser_rows("places.sqlite", "moz_places", "History", "urls"), 50, "pages"),
    "browser-cookies": lambda: under(
        browser_rows("cookies.sqlite", "moz_cookies", "Cookies", "cookies"), 20, "cookies"),
    "recent-files": lambda: under(
        sum(read(path).count("<bookmark ") for path in home(".local/share/recently-used.xbel")), 3, "files"),
    "log-entries": lambda: under(len(run("journalctl", "-q", "-n", "3000", "-o", "cat").splitlines()), 2500, "lines"),
    "earlier-logins": lambda: under(
        days(began for path in paths("/var/log/wtmp", "/var/log/wtmp.1") for began in logins(path)), 3, "days"),
    "package-count": lambda: under(len(paths("/var/lib/dpkg/info/*.list")), 500, "packages"),
    "package-history": package_history,
    "disk-use": lambda: under(shutil.disk_usage("/").used / GIB, 10, "GiB"),
    # Kernel threads, which have no command line, would reach the limit by themselves.
    "process-count": lambda: under(sum(map(bool, contents("/proc/[0-9]*/cmdline"))), 50, "processes"),
    "user-name": lambda: marks(SANDBOX_NAMES, [pwd.getpwuid(1000).pw_name]),
    "host-name": lambda: marks(SANDBOX_NAMES + "|" + VENDORS, [socket.gethostname()]),
    "utc-time-zone": lambda: marks("^(?:UTC|UCT)$", time.tzname),
}

# User

# Installed as Xlib's error handlers, since its own end the process.
IGNORE_ERROR = ctypes.CFUNCTYPE(ctypes.c_int)(lambda: 0)


def open_pointer() -> Callable[[], complex]:
    """Connects to the display, and returns a function that gives the pointer's position as x + yj."""
    x11 = ctypes.CDLL("libX11.so.6")
    x11.XOpenDisplay.restype = ctypes.c_void_p
    x11.XDefaultRootWindow.restype = ctypes.c_ulong
    x11.XSetErrorHandler(IGNORE_ERROR)
    x11.XSetIOErrorHandler(IGNORE_ERROR)
    display = ctypes.c_void_p(x11.XOpenDisplay(None))
    if not display:
        raise OSError("no display")
    x11.XSetIOErrorExitHandler(display, IGNORE_ERROR, None)
    root = ctypes.c_ulong(x11.XDefaultRootWindow(display))

    def position() -> complex:
        x, y, spare = ctypes.c_int(), ctypes.c_int(), ctypes.byref(ctypes.c_ulong())
        if not x11.XQueryPointer(display, root, spare, spare, ctypes.byref(x), ctypes.byref(y), spare, spare, spare):
            raise OSError("no pointer")
        return complex(x.value, y.value)

    return position


def pointer_signs(track: list[tuple[float, complex]]) -> set[str]:
    """Judges the last five timed positions, as LummaC2 does: all must differ, with no turn of 45 degrees."""
    steps = [(end - start) / (later - earlier) for (earlier, start), (later, end) in pairwise(track[-5:])]
    signs = {"movement"} if any(steps) else set()
    if len(steps) == 4 and all(steps):
        turns = [after / before for before, after in pairwise(steps)]
        if all(abs(math.atan2(turn.imag, turn.real)) < math.pi / 4 for turn in turns):
            signs.add("curve")
        if max(abs(step) for step in steps) > 1.5 * min(abs(step) for step in steps):
            signs.add("speed")
    return signs


def event_signs(events: bytes) -> set[str]:
    signs = set()
    for kind, code, value in struct.iter_unpack("16xHHi", events):
        if kind == 1 and value == 1 and code < 0x100:  # EV_KEY, pressed
            signs.add("key")
        elif kind == 1 and value == 1 and 0x110 <= code <= 0x112:  # BTN_LEFT to BTN_MIDDLE
            signs.add("click")
        elif kind == 2 and code in (6, 8):  # EV_REL on either wheel
            signs.add("scroll")
    return signs


@cache
def observe() -> set[str]:
    """Watches for up to 12 seconds, until every sign of a person that could still come has come."""
    devices, pointer = [], None
    for path in paths("/dev/input/event*"):
        with suppress(OSError):
            devices.append(os.open(path, os.O_RDONLY | os.O_NONBLOCK))
    with suppress(OSError):
        pointer = open_pointer()
    wanted = {"key", "click", "scroll"} if devices else set()
    wanted |= {"movement", "curve", "speed"} if pointer else set()
    seen: set[str] = set()
    track = []
    deadline = time.monotonic() + 12
    while wanted - seen and time.monotonic() < deadline:
        time.sleep(0.05)
        for device in select.select(devices, [], [], 0)[0]:
            with suppress(OSError):
                seen |= event_signs(os.read(device, 24 * 256))
        if pointer:
            with suppress(OSError, ZeroDivisionError):
                track.append((time.monotonic(), pointer()))
                seen |= pointer_signs(track)
    for device in devices:
        os.close(device)
    return seen


def screen() -> tuple[int, int]:
    width, height = run("xdotool", "getdisplaygeometry").split()
    return int(width), int(height)


USER: dict[str, Check] = {
    "no-display": lambda: not open_pointer(),
    "screen-size": lambda: (size := screen())[0] <= 1024 or size[1] < 720,
    "no-window-manager": lambda: "window id" not in run("xprop", "-root", "_NET_SUPPORTING_WM_CHECK"),
    "pointer-at-centre": lambda: abs(open_pointer()() - complex(*screen()) / 2) < 2,
    "no-pointer-movement": lambda: "movement" not in observe(),
    "pointer-angles": lambda: "curve" not in observe(),
    "pointer-speed": lambda: "speed" not in observe(),
    "no-clicks": lambda: "click" not in observe(),
    "no-scrolling": lambda: "scroll" not in observe(),
    "no-key-presses": lambda: "key" not in observe(),
    "idle-time": lambda: int(run("xprintidle")) >= 60_000,
    "nobody-logged-in": lambda: not logins("/run/utmp"),
    "no-terminal": lambda: not os.isatty(0),
    "parent-not-shell": lambda: marks(
        "^(?!(?:(?:ba|da|z|fi|k|tc)?sh|sudo|su)$).+", [read(f"/proc/{os.getppid()}/comm")]),
}

# Time


def http_clock() -> float:
    with closing(http.client.HTTPConnection("time.example", timeout=5)) as client:
        client.request("GET", "/")
        return email.utils.parsedate_to_datetime(client.getresponse().getheader("Date", "")).timestamp()


def ntp_clock() -> float:
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as client:
        client.settimeout(5)
        client.sendto(b"\x23" + bytes(47), ("ntp.example", 123))  # version 4, client mode
        return int.from_bytes(client.recv(512)[40:48], "big") / (1 << 32)


@cache
def tsc_rate() -> float:
    """Cycles a second, measured while busy so that a shortened sleep cannot skew it."""
    call(RDTSC)
    began, cycles = time.monotonic(), call(RDTSC)
    while time.monotonic() < began + 0.5:
        pass
    return (call(RDTSC) - cycles) / (time.monotonic() - began)


# Slowest first. They are read in reverse after the sleep, so that no clock counts the wait for a slower one.
CLOCKS: dict[str, Callable[[], float]] = {
    "http-date": http_clock,
    "ntp": ntp_clock,
    "tsc": lambda: (1 / tsc_rate()) * call(RDTSC),
    "rtc": lambda: float(read("/sys/class/rtc/rtc0/since_epoch")),
    "uptime": uptime,
    "monotonic": time.monotonic,
    "wall-clock": time.time,
}


@cache
def long_sleep() -> tuple[float, dict[str, float], bool]:
    """The seconds asked for, those each clock counted, and whether a thread sleeping half as long woke last."""
    seconds = float(sys.argv[1]) if len(sys.argv) > 1 else 600

    def nap() -> None:
        with suppress(ValueError, OverflowError):
            for _ in range(10):
                time.sleep(seconds / 20)

    before, elapsed = {}, {}
    for name, clock in CLOCKS.items():
        with suppress(Exception):
            before[name] = clock()
    napper = threading.Thread(target=nap, daemon=True)
    napper.start()
    time.sleep(seconds)
    out_of_order = napper.is_alive()
    for name in reversed(before):
        with suppress(Exception):
            elapsed[name] = CLOCKS[name]() - before[name]
    return seconds, elapsed, out_of_order


def cut_short(clock: str) -> str:
    seconds, elapsed, _ = long_sleep()
    if clock not in elapsed:
        return "the clock could not be read"
    # A tenth for the counter's calibration, and a second for the clocks that count whole ones.
    return under(elapsed[clock], seconds * 0.9 - 1, "seconds")


def cpuid_exit() -> str:
    """pafish's measure, the mean of ten against 1000 cycles, after one call to warm the code."""
    cycles = sum([call(TIMED_CPUID) for _ in range(11)][1:]) // 10
    return "" if 0 < cycles < 1000 else f"{cycles} cycles"


TIME: dict[str, Check] = {
    **{f"sleep-by-{clock}": partial(cut_short, clock) for clock in reversed(CLOCKS)},
    "sleep-order": lambda: long_sleep()[2],
    "rdtsc-cpuid-exit": cpuid_exit,
}

if __name__ == "__main__":
    for group, checks in (("hardware", HARDWARE), ("wear", WEAR), ("user", USER), ("time", TIME)):
        for title, check in checks.items():
            try:
                result = check()
            except Exception as error:
                result = f"{type(error).__name__}: {error}"
            detail = re.sub("[^!-~]+", " ", result).strip()[:200] if isinstance(result, str) else ""
            print(f"{'fired' if result else 'silent'} {group} {title}{': ' if detail else ''}{detail}", flush=True)
