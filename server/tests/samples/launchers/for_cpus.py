"""Programs for other CPUs."""

from common import tool

CPUS = {"i686-linux-gnu": "debian", **dict.fromkeys([
    "arm-linux-gnueabi", "aarch64-linux-gnu", "mips-linux-gnu", "mipsel-linux-gnu", "powerpc-linux-gnu",
    "m68k-linux-gnu", "sparc64-linux-gnu", "riscv64-linux-gnu"], "server")}
ECHO = b"#include <stdio.h>\nint main(int count, char **arguments) { puts(arguments[count - 1]); }"


def sh4(path, out):
    command = ["sh4-linux-gnu-gcc", "-static", "-nostdlib", f'-DPATH="{path}"', "in.c", "-o", "out.elf"]
    return tool(command, {"in.c": out.source("sh4.c")})


def build(out):
    for triplet, template in CPUS.items():
        static, dynamic = (tool([f"{triplet}-gcc", "-s", "in.c", "-o", "out.elf", *options], {"in.c": source})
                           for source, options in [(out.source("portable.c"), ["-static"]), (ECHO, [])])
        out.clean(f"{triplet}.dynamic", dynamic, options=["--arg", "hello"],
                  run={"template": template, "stdout": "hello\n"})
        out.found(f"{triplet}.static", static, "decoy-read", options=["--arg", "look"], gaps=[], never=["qemu"],
                  run={"stdout": "look\ndone\n"}, urls=["203.0.113.7", "/tmp/note"],
                  says=[f'"image":"/home/{out.user}/Downloads/{triplet}.static"', '"command_line":"again done"'])
    run = {"template": "server", "stdout": "hello\n"}
    out.clean("plain.sh4", sh4("/etc/issue", out), run=run, says=["/etc/issue"], runs=1)
    out.found("prying.sh4", sh4(out.decoy, out), "decoy-read", run=run, gaps=[], runs=1)
