// Writes absolute paths, as the kernel resolved them, into a record. The components are written last to first, each
// followed by NUL, because the walk finds them in that order. The monitor reverses them.
#pragma once

#include "record.h"

struct walk {
    struct draft *draft;
    struct dentry *dentry;
    struct mount *mount;
    u32 start;
};

static __always_inline void add_name(struct walk *walk, struct dentry *dentry)
{
    char *end = walk->draft->text + ((walk->start + walk->draft->walked) & (2 * STRING_BYTES - 1));
    long written = bpf_probe_read_kernel_str(end, 256, BPF_CORE_READ(dentry, d_name.name));
    if (written > 0)
        walk->draft->walked += written;
}

static long step_up(u32 index, struct walk *walk)
{
    struct dentry *dentry = walk->dentry;
    struct mount *mount = walk->mount;
    if (dentry == BPF_CORE_READ(mount, mnt.mnt_root)) {
        walk->mount = BPF_CORE_READ(mount, mnt_parent);
        walk->dentry = BPF_CORE_READ(mount, mnt_mountpoint);
        return walk->mount == mount;
    }
    add_name(walk, dentry);
    walk->dentry = BPF_CORE_READ(dentry, d_parent);
    return walk->dentry == dentry || walk->draft->walked >= STRING_BYTES - 256;
}

// Writes the path of `dentry` at `start` in the draft's text, and returns its length.
static __noinline u32 write_path(struct draft *draft, u32 start, struct vfsmount *mount, struct dentry *dentry)
{
    struct walk walk = {
        .draft = draft,
        .dentry = (void *)address_of(dentry),
        .mount = (void *)(address_of(mount) - __builtin_preserve_field_info(((struct mount *)0)->mnt, BPF_FIELD_BYTE_OFFSET)),
        .start = start,
    };
    draft->walked = 0;
    bpf_loop(STRING_BYTES, step_up, &walk, 0);
    return draft->walked;
}

static __always_inline u32 write_file_path(struct draft *draft, u32 start, struct file *file)
{
    return write_path(draft, start, BPF_CORE_READ(file, f_path.mnt), BPF_CORE_READ(file, f_path.dentry));
}

static __always_inline u32 write_string(struct draft *draft, u32 start, const char *string)
{
    long written = bpf_probe_read_kernel_str(draft->text + (start & (STRING_BYTES - 1)), PAGE_SIZE, string);
    return written > 0 ? written - 1 : 0;
}
