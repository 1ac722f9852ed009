"""Runs inside a guest. Says whether the CPU has five-level paging, and leaves a file and memory to be rescued."""

import ctypes
import mmap
import os

# push rbx; mov eax, 7; xor ecx, ecx; cpuid; mov eax, ecx; pop rbx; ret
FEATURES = bytes.fromhex("53b80700000031c90fa289c85bc3")
LA57 = 1 << 16

code = mmap.mmap(-1, 4096, flags=mmap.MAP_PRIVATE)
code.write(FEATURES + b"kept in memory"[::-1])
address = ctypes.addressof(ctypes.c_char.from_buffer(code))
ctypes.CDLL(None).mprotect(ctypes.c_void_p(address), 4096, mmap.PROT_READ | mmap.PROT_EXEC)
print(bool(ctypes.CFUNCTYPE(ctypes.c_uint)(address)() & LA57))

with open("/tmp/deleted", "w") as file:
    file.write("kept from the page cache")
os.remove("/tmp/deleted")
