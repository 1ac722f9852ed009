"""Mends a fault in QEMU's emulation of AMD's virtualisation extensions, in the nested hosts' own copy of QEMU.

When VMRUN injects an interrupt, `helper_vmrun` delivers it, and also leaves it in `exception_index`. If QEMU's loop is
interrupted soon after, the guest gets it a second time, even with interrupts off, and sooner or later crashes. QEMU 10
and 11.1 do this. Building QEMU takes longer than the checks do, so this removes that one store from the binary.
"""

import re
import subprocess
import sys

NOP = b"\x90"
# The CPU's general state lies just below its x86 state, and %esi holds the vector.
STORE = re.compile(r"^ *(\w+):\t([\w ]+)\tmov +%esi,-0x\w+\(%r\w+\)\n(?:.*\n){0,10}?.*<do_interrupt_x86_hardirq", re.M)


def main(emulator: str) -> None:
    listing = subprocess.check_output(["objdump", "--wide", "--disassemble=helper_vmrun", emulator], text=True)
    found = STORE.findall(listing)
    if len(found) != 1:
        sys.exit(f"{emulator} is not built as {__file__} expects. If QEMU has mended the fault, delete that script")
    offset, store = int(found[0][0], 16), bytes.fromhex(found[0][1])
    with open(emulator, "r+b") as file:
        file.seek(offset)
        assert file.read(len(store)) == store, "addresses are not offsets in this file"
        file.seek(offset)
        file.write(NOP * len(store))


if __name__ == "__main__":
    main(sys.argv[1])
