// Counters sandbox detection: hides the monitor and its network card from the sample, and reports the persona's RAM
// size and a changed world's CPUs.
#pragma once

#include "record.h"

#define PROC_MAGIC 0x9fa0
#define SYSFS_MAGIC 0x62656572
#define PROC_ROOT_INODE 1
#define MAX_ENTRIES 4096

// This is a global function so that each probe has only one call to the helper: the kernel logs a warning whenever the
// verifier meets one.
__noinline int overwrite(u64 address, u64 value, u64 size)
{
    bpf_probe_write_user((void *)address, &value, ((size - 1) & (sizeof(value) - 1)) + 1);
    return 0;
}

// A `struct linux_dirent64`, as far as it is read here.
struct entry { u64 inode, offset; u16 length; u8 type; char name[16]; };
#define LENGTH_AT __builtin_offsetof(struct entry, length)
#define NAME_AT __builtin_offsetof(struct entry, name)

struct listing {
    u64 previous, at, end;
    // For /proc: the monitor's pid as text, and a mask that covers that text and its NUL.
    u64 pid, mask;
};

// In /proc, the monitor's pid is hidden. In /sys, its network card is (matched after the PCI domain), and so are the
// device and the ACPI table that only QEMU's firmware has, and the virtio drivers that are built into Debian's kernel.
static __always_inline bool is_hidden(struct listing *listing, u64 start, u64 after_domain)
{
    if (listing->pid)
        return (start & listing->mask) == listing->pid;
    return after_domain == counter(HIDDEN_SLOT) || start == *(u64 *)"QEMU0002" || (u32)start == *(u32 *)"WAET"
        || start << 16 == *(u64 *)"\0\0virtio";
}

static long hide_entry(u32 index, struct listing *listing)
{
    struct entry entry = {};
    u64 at = listing->at, previous = listing->previous, start = 0, after_domain = 0;
    bpf_probe_read_user(&entry.length, sizeof(entry.length), (void *)(at + LENGTH_AT));
    bpf_probe_read_user(&start, sizeof(start), (void *)(at + NAME_AT));
    bpf_probe_read_user(&after_domain, sizeof(after_domain), (void *)(at + NAME_AT + sizeof("0000") - 1));
    if (at >= listing->end || !entry.length)
        return 1;
    listing->at += entry.length;
    // The previous entry is lengthened to cover the hidden one. A first entry is marked as deleted instead.
    if (is_hidden(listing, start, after_domain))
        overwrite(previous ? previous + LENGTH_AT : at, previous ? listing->at - previous : 0, previous ? 2 : 8);
    else
        listing->previous = at;
    return 0;
}

PROBE(fexit, __x64_sys_getdents64, listed)
{
    struct pt_regs *registers = ARG(struct pt_regs *, 0);
    u64 pid = counter(HIDDEN_PID);
    if (ARG(s64, 1) <= 0 || !pid || !current_sample())
        return 0;
    struct inode *folder = BPF_CORE_READ(file_of(bpf_get_current_task_btf(), registers->di), f_inode);
    u64 magic = BPF_CORE_READ(folder, i_sb, s_magic);
    struct listing listing = {.at = registers->si, .end = registers->si + ARG(s64, 1)};
    if (magic == PROC_MAGIC && BPF_CORE_READ(folder, i_ino) == PROC_ROOT_INODE)
        listing.pid = pid, listing.mask = pid >> 24 ? 0xffffffffff : pid >> 16 ? 0xffffffff : 0xffffff;
    else if (magic != SYSFS_MAGIC)
        return 0;
    bpf_loop(MAX_ENTRIES, hide_entry, &listing, 0);
    return 0;
}

static __always_inline int hide_monitor(struct inode *inode)
{
    if (inode->i_sb->s_magic != PROC_MAGIC || !counter(HIDDEN_PID) || !current_sample())
        return 0;
    u64 offset = __builtin_preserve_field_info(((struct proc_inode *)0)->vfs_inode, BPF_FIELD_BYTE_OFFSET);
    struct proc_inode *entry = (void *)(address_of(inode) - offset);
    return BPF_CORE_READ(entry, pid, numbers[0].nr) == counter(MONITOR_PID) ? -ENOENT : 0;
}

PROBE(lsm, file_open, hide_files) { return hide_monitor(ARG(struct file *, 0)->f_inode); }
PROBE(lsm, inode_getattr, hide_status) { return hide_monitor(ARG(struct path *, 0)->dentry->d_inode); }

// The first three lines of /proc/meminfo give total, free and available memory, each as a name and eight columns of kB.
#define MEMORY_LINES 3
#define LINE_BYTES 28
#define NAME_BYTES 16
#define TWO_SPACES 0x2020
#define SPACES_TO_ZEROS 0x1010101010100000

static long raise_line(u32 index, u64 *text)
{
    u64 at = *text + (u64)index * LINE_BYTES + NAME_BYTES, places = 0, millions = counter(SPARE_MEMORY);
    bpf_probe_read_user(&places, sizeof(places), (void *)at);
    u64 digits = (millions >= 10 ? '0' + millions / 10 : ' ') | ('0' + millions % 10) << 8;
    if ((u16)places == TWO_SPACES)
        overwrite(at, (places ^ TWO_SPACES) | SPACES_TO_ZEROS | digits, sizeof(places));
    return 0;
}

// SPARE_MEMORY is in millions of kB. It goes into the two leading columns, which are blank in a guest of 1 GiB.
PROBE(fexit, seq_read_iter, read_memory_sizes)
{
    if (ARG(s64, 2) < MEMORY_LINES * LINE_BYTES || !counter(SPARE_MEMORY) || !current_sample())
        return 0;
    u64 text = (u64)BPF_CORE_READ(ARG(struct iov_iter *, 1), ubuf), start = 0;
    bpf_probe_read_user(&start, sizeof(start), (void *)text);
    if (start == *(u64 *)"MemTotal")
        bpf_loop(MEMORY_LINES, raise_line, &text, 0);
    return 0;
}

// Total and free RAM follow the uptime and three loads in a `struct sysinfo`.
#define TOTAL_RAM_AT 32

static long raise_field(u32 index, u64 *info)
{
    u64 at = *info + TOTAL_RAM_AT + index * sizeof(u64), bytes = 0;
    bpf_probe_read_user(&bytes, sizeof(bytes), (void *)at);
    return overwrite(at, bytes + counter(SPARE_MEMORY) * 1024000000, sizeof(bytes)) ? 1 : 0;
}

PROBE(fexit, __x64_sys_sysinfo, asked_memory_sizes)
{
    u64 info = ARG(struct pt_regs *, 0)->di;
    if (!ARG(s64, 1) && counter(SPARE_MEMORY) && current_sample())
        bpf_loop(2, raise_field, &info, 0);
    return 0;
}

PROBE(fexit, __x64_sys_sched_getaffinity, asked_cpus)
{
    u64 cpus = counter(CLAIMED_CPUS), mask = ARG(struct pt_regs *, 0)->dx;
    if (ARG(s64, 1) > 0 && cpus && current_sample())
        overwrite(mask, ~0UL >> ((64 - cpus) & 63), sizeof(u64));
    return 0;
}
