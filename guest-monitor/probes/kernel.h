// Declares the fields of kernel structures that the probes read. The loader finds their offsets in the kernel's BTF.
#pragma once

#include <linux/bpf.h>
#include <linux/errno.h>
#include <stdbool.h>

#include <bpf/bpf_helpers.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_endian.h>

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;
typedef __s32 s32;
typedef __s64 s64;

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)
typedef struct { u32 val; } kuid_t;
struct qstr { u32 len; const unsigned char *name; };
struct dentry { struct dentry *d_parent; struct qstr d_name; struct inode *d_inode; };
struct vfsmount { struct dentry *mnt_root; };
struct mount { struct mount *mnt_parent; struct dentry *mnt_mountpoint; struct vfsmount mnt; };
struct path { struct vfsmount *mnt; struct dentry *dentry; };
struct super_block { unsigned long s_magic; };
struct xarray { void *xa_head; };
struct xa_node { unsigned char shift; void *slots[64]; };
struct address_space { struct xarray i_pages; unsigned long nrpages; };
struct inode {
    u16 i_mode; kuid_t i_uid; unsigned int i_nlink; unsigned long i_ino; s64 i_size; u64 i_blocks;
    s64 i_ctime_sec; u32 i_ctime_nsec; struct super_block *i_sb; struct address_space *i_mapping;
};
struct file { struct path f_path; struct inode *f_inode; unsigned int f_flags; unsigned int f_mode; void *private_data; };
struct filename { const char *name; };
struct open_flags { int open_flag; };
struct fdtable { struct file **fd; };
struct files_struct { struct fdtable *fdt; };
struct fs_struct { struct path root; struct path pwd; };
typedef struct { int counter; } atomic_t;
struct cred { kuid_t euid; };
struct page { unsigned long flags; struct address_space *mapping; atomic_t _mapcount; };
struct mm_struct { void *pgd; unsigned long start_code, end_code, arg_start, arg_end; struct file *exe_file; atomic_t mm_users; };
struct vm_area_struct { unsigned long vm_flags; };
struct kernfs_node { const char *name; };
struct cgroup { struct kernfs_node *kn; };
struct css_set { struct cgroup *dfl_cgrp; };
struct upid { int nr; };
struct pid { struct upid numbers[1]; };
struct proc_inode { struct pid *pid; struct inode vfs_inode; };
struct iov_iter { void *ubuf; };
struct tty_struct { int index; };
struct poll_table_struct { void *_qproc; };
struct timerqueue_node { s64 expires; };
struct hrtimer_clock_base { s64 offset; };
struct hrtimer { struct timerqueue_node node; struct hrtimer_clock_base *base; u8 state; };
struct signal_struct { unsigned int flags; int group_exit_code; };
struct task_struct {
    unsigned int flags, __state; int pid, tgid; char comm[16]; struct task_struct *real_parent; const struct cred *cred;
    struct mm_struct *mm; struct fs_struct *fs; struct files_struct *files; struct signal_struct *signal;
    struct css_set *cgroups;
};
struct linux_binprm { struct file *file; };
struct in6_addr { u8 bytes[16]; };
struct sock_common {
    u32 skc_daddr, skc_rcv_saddr; u16 skc_dport, skc_num, skc_family;
    struct in6_addr skc_v6_daddr, skc_v6_rcv_saddr;
};
struct sock { struct sock_common __sk_common; u16 sk_protocol; };
struct socket { struct sock *sk; };
struct msghdr { void *msg_name; };
struct pt_regs { unsigned long ax, di, si, dx, bx, cx, r8, r9, r10, sp, cs; };
struct sigaction { void *sa_handler; };
struct k_sigaction { struct sigaction sa; };
#pragma clang attribute pop

enum pageflags { PG_swapbacked };

#define PAGE_SIZE 4096
#define PF_EXITING 4
#define S_IFMT 0170000
#define S_IFSOCK 0140000
#define S_IFREG 0100000
#define S_IFDIR 0040000
#define S_IFIFO 0010000
#define AF_UNIX 1
#define AF_INET 2
#define AF_INET6 10
#define AF_PACKET 17
#define IS_ERROR(value) ((u64)(value) >= (u64)-4095)

// The loader reads the hook from the probe's name.
#define PROBE(kind, hook, purpose) SEC(#kind "/" #hook) int purpose##__##hook(u64 *ctx)

// A probe's arguments are 64-bit slots. In an exit probe, the function's result follows its arguments.
#define ARG(type, index) ((type)ctx[index])

// Converts a pointer to a plain number, on which the verifier allows arithmetic.
static __always_inline u64 address_of(const void *pointer)
{
    u64 address;
    bpf_probe_read_kernel(&address, sizeof(address), &pointer);
    return address;
}

static __always_inline struct file *file_of(struct task_struct *task, int descriptor)
{
    struct file **table = BPF_CORE_READ(task, files, fdt, fd), *file = 0;
    bpf_probe_read_kernel(&file, sizeof(file), table + descriptor);
    return file;
}
