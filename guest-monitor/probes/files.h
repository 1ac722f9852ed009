// Records every file open and change, whether allowed or refused, and copies written files before their content is
// lost.
#pragma once

#include "copies.h"
#include "paths.h"

#define O_ACCMODE 3
#define O_TRUNC 01000
#define O_APPEND 02000
#define O_PATH 010000000
#define FOR_EXEC 0x20
#define FMODE_WRITE 2
#define FMODE_CREATED 0x100000
#define AT_FDCWD -100
#define EXT4_MAGIC 0xef53
#define TMPFS_MAGIC 0x01021994
#define RAMFS_MAGIC 0x858458f6

// A file that the sample opened for writing. The map's key is the address of its inode.
struct written {
    u64 id;
    // The file's ctime when it was opened, or 0 if it was empty or the open truncated it.
    u64 untouched_at;
    u64 rewrites;
};
MAP(written_files, BPF_MAP_TYPE_HASH, u64, struct written, 65536);

static __always_inline u64 change_time(struct inode *inode)
{
    return BPF_CORE_READ(inode, i_ctime_sec) * 1000000000 + BPF_CORE_READ(inode, i_ctime_nsec);
}

static __always_inline void mark_written(struct draft *draft, struct inode *inode, bool is_fresh)
{
    u64 key = address_of(inode), magic = BPF_CORE_READ(inode, i_sb, s_magic);
    if ((BPF_CORE_READ(inode, i_mode) & S_IFMT) != S_IFREG || (magic != EXT4_MAGIC && magic != TMPFS_MAGIC && magic != RAMFS_MAGIC))
        return;
    struct written *known = bpf_map_lookup_elem(&written_files, &key);
    struct written file = {known ? known->id : count(NEXT_ID, 1), is_fresh || known ? 0 : change_time(inode)};
    if (known && !is_fresh)
        file = *known;
    else if (bpf_map_update_elem(&written_files, &key, &file, BPF_ANY))
        count(LOST_FILES, 1);
    draft->record.value[1] = file.id;
    draft->record.value[2] = BPF_CORE_READ(inode, i_ino);
    draft->record.value[3] = file.untouched_at;
}

static __always_inline void save_if_written(struct inode *inode)
{
    u64 key = address_of(inode);
    struct written *file = bpf_map_lookup_elem(&written_files, &key);
    if (file && inode->i_size && file->untouched_at != change_time(inode))
        copy_file(inode, END_OF_FILE, file->id);
}

// Flags that the probe adds to an OPEN record, above the 32 bits of the caller's flags.
#define WAS_CREATED (1UL << 32)
#define IS_FOLDER (1UL << 33)

PROBE(fexit, do_filp_open, opened)
{
    struct draft *draft = begin(OPEN);
    if (!draft)
        return 0;
    u64 flags = (u32)ARG(struct open_flags *, 2)->open_flag, result = address_of(ARG(void *, 3));
    if (flags & O_PATH)
        return 0;
    if (IS_ERROR(result)) {
        struct task_struct *task = bpf_get_current_task_btf();
        draft->record.result = result;
        draft->record.first = write_string(draft, 0, ARG(struct filename *, 1)->name);
        // Loaders and interpreters search these folders by trial. A program that is missing there does matter.
        u32 start = *(u32 *)draft->text;
        if (result == -ENOENT && !(flags & (O_ACCMODE | FOR_EXEC)) && (start == *(u32 *)"/usr" || start == *(u32 *)"/lib"))
            return 0;
        if (draft->text[0] != '/' && ARG(int, 0) == AT_FDCWD)
            draft->record.second = write_path(draft, draft->record.first, task->fs->pwd.mnt, task->fs->pwd.dentry);
        else if (draft->text[0] != '/')
            draft->record.second = write_file_path(draft, draft->record.first, file_of(task, ARG(int, 0)));
    } else {
        struct file *file = ARG(struct file *, 3);
        draft->record.first = write_path(draft, 0, file->f_path.mnt, file->f_path.dentry);
        if (file->f_mode & FMODE_CREATED)
            flags |= WAS_CREATED;
        if ((file->f_inode->i_mode & S_IFMT) == S_IFDIR)
            flags |= IS_FOLDER;
        if (file->f_mode & FMODE_WRITE)
            mark_written(draft, file->f_inode, flags & O_TRUNC || !file->f_inode->i_size);
    }
    draft->record.value[0] = flags;
    return submit(draft);
}

// Programs look for missing files all the time. Only those that mark a container or a hypervisor are recorded.
PROBE(fexit, filename_lookup, looked_for)
{
    struct draft *draft = ARG(int, 5) == -ENOENT ? begin(OPEN) : 0;
    if (!draft)
        return 0;
    draft->record.result = -ENOENT;
    draft->record.first = write_string(draft, 0, ARG(struct filename *, 1)->name);
    u64 start = *(u64 *)draft->text;
#define IS(mark) (start == *(u64 *)mark)
    bool is_mark = IS("/.docker") || IS("/run/.co") || IS("/proc/xe") || IS("/proc/vz") || IS("/sys/hyp")
        || IS("/dev/vbo") || IS("/dev/vmc") || IS("/dev/vir");
    return is_mark ? submit(draft) : 0;
}

PROBE(fexit, shmem_file_setup, memory_file_created)
{
    struct draft *draft = begin(MEMORY_FILE);
    if (!draft || IS_ERROR(address_of(ARG(void *, 3))))
        return 0;
    draft->record.first = write_string(draft, 0, ARG(const char *, 0));
    if (*(u32 *)draft->text != *(u32 *)"memf")
        return 0;
    mark_written(draft, ARG(struct file *, 3)->f_inode, true);
    return submit(draft);
}

PROBE(lsm, file_open, before_overwrite)
{
    struct file *file = ARG(struct file *, 0);
    if (file->f_mode & FMODE_WRITE && (file->f_flags & (O_APPEND | O_TRUNC)) != O_APPEND)
        save_if_written(file->f_inode);
    return 0;
}

PROBE(lsm, path_truncate, before_truncation)
{
    save_if_written(ARG(struct path *, 0)->dentry->d_inode);
    return 0;
}

PROBE(lsm, file_truncate, before_truncation)
{
    save_if_written(ARG(struct file *, 0)->f_inode);
    return 0;
}

// A database rewrites its first page all the time, so only the first few such writes to a file are preceded by a copy.
// A write that replaces the whole content always is.
#define COPIES_BEFORE_REWRITES 4

PROBE(fentry, vfs_write, before_rewrite)
{
    struct file *file = ARG(struct file *, 0);
    u64 size = file->f_inode->i_size, length = ARG(u64, 2), position = 1;
    if (!size || (length < size && length < PAGE_SIZE) || file->f_flags & O_APPEND)
        return 0;
    bpf_probe_read_kernel(&position, sizeof(position), ARG(void *, 3));
    u64 key = address_of(file->f_inode);
    struct written *written = position ? 0 : bpf_map_lookup_elem(&written_files, &key);
    if (written && (length >= size || written->rewrites++ < COPIES_BEFORE_REWRITES))
        save_if_written(file->f_inode);
    return 0;
}

// The kernel evicts an inode when a file that was deleted, replaced by a rename, or never named is finally released.
PROBE(fentry, evict, before_eviction)
{
    struct inode *inode = ARG(struct inode *, 0);
    u64 key = address_of(inode);
    save_if_written(inode);
    struct written *file = bpf_map_lookup_elem(&written_files, &key);
    if (file) {
        end_copy(FILE_GONE, 0, file->id, 0, false);
        bpf_map_delete_elem(&written_files, &key);
    }
    return 0;
}

// The hooks below know the resolved path but run before permissions are checked, so each CHANGE
// is followed by a RESULT from the same thread.
enum change { DELETE, RENAME, HARD_LINK, SYMBOLIC_LINK, MAKE_FOLDER, MODE, OWNER, TIMES, TRUNCATE, MAKE_NODE };

static __always_inline struct draft *begin_change(enum change change, struct path *path, struct dentry *dentry)
{
    struct draft *draft = begin(CHANGE);
    if (draft) {
        draft->record.value[0] = change;
        draft->record.first = write_path(draft, 0, path->mnt, dentry);
    }
    return draft;
}

#define ON_CHANGE(hook, what, path_argument, dentry_value, details) \
    PROBE(lsm, hook, change) \
    { \
        struct path *path = ARG(struct path *, path_argument); \
        struct draft *draft = begin_change(what, path, dentry_value); \
        if (!draft) \
            return 0; \
        details; \
        return submit(draft); \
    }
#define DENTRY(index) ARG(struct dentry *, index)
#define SOURCE(index) draft->record.second = write_path(draft, draft->record.first, path->mnt, DENTRY(index))

ON_CHANGE(path_unlink, DELETE, 0, DENTRY(1), )
ON_CHANGE(path_rmdir, DELETE, 0, DENTRY(1), )
ON_CHANGE(path_mkdir, MAKE_FOLDER, 0, DENTRY(1), )
ON_CHANGE(path_rename, RENAME, 2, DENTRY(3), SOURCE(1))
ON_CHANGE(path_link, HARD_LINK, 1, DENTRY(2), SOURCE(0))
ON_CHANGE(path_symlink, SYMBOLIC_LINK, 0, DENTRY(1), draft->record.second = write_string(draft, draft->record.first, ARG(const char *, 2)))
ON_CHANGE(path_chmod, MODE, 0, path->dentry, draft->record.value[1] = ARG(u16, 1) & 07777)
ON_CHANGE(path_chown, OWNER, 0, path->dentry, )

#define ON_RESULT(function, arguments) \
    PROBE(fexit, function, after) \
    { \
        struct draft *draft = begin(RESULT); \
        if (!draft) \
            return 0; \
        draft->record.result = ARG(int, arguments); \
        return submit(draft); \
    }

ON_RESULT(do_unlinkat, 2)
ON_RESULT(do_rmdir, 2)
ON_RESULT(do_mkdirat, 3)
ON_RESULT(do_renameat2, 5)
ON_RESULT(do_linkat, 5)
ON_RESULT(do_symlinkat, 3)
ON_RESULT(chmod_common, 2)
ON_RESULT(chown_common, 3)

// Emits both the CHANGE and its RESULT, for hooks that know the path and the result at once.
static __always_inline int record_change(enum change change, struct path *path, struct dentry *dentry, int result)
{
    struct draft *draft = begin_change(change, path, dentry);
    if (!draft)
        return 0;
    submit(draft);
    draft->record.kind += RESULT - CHANGE;
    draft->record.first = 0;
    draft->record.result = result;
    return submit(draft);
}

// A call without times only sets them to the present, so it is not recorded.
PROBE(fexit, vfs_utimes, times_set)
{
    struct path *path = ARG(struct path *, 0);
    return address_of(ARG(void *, 1)) ? record_change(TIMES, path, path->dentry, ARG(int, 2)) : 0;
}

PROBE(fexit, vfs_truncate, truncated)
{
    struct path *path = ARG(struct path *, 0);
    return record_change(TRUNCATE, path, path->dentry, ARG(int, 2));
}

// Records new pipes, sockets and devices. An open that creates a regular file also passes here, but has its own record.
PROBE(lsm, path_mknod, node_made)
{
    u16 kind = ARG(u16, 2) & S_IFMT;
    return kind && kind != S_IFREG ? record_change(MAKE_NODE, ARG(struct path *, 0), DENTRY(1), 0) : 0;
}
