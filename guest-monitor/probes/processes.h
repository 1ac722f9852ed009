// Tracks which processes belong to the sample, and records their forks, execs and exits and what they do to other
// processes and to the kernel.
#pragma once

#include "guard.h"
#include "memory.h"

#define SIGNAL_GROUP_EXIT 4
// A timer sends its signal from an interrupt, in whichever process was running.
#define SENT_BY_KERNEL 1
// The kernel's own limit on arguments and environment, at the default stack size.
#define MAX_COMMAND_LINE_BYTES (2 << 20)

// The roles of the guest's own services, keyed by their program's inode. If they counted as the sample, every run would
// last until its time limit.
MAP(services, BPF_MAP_TYPE_HASH, u64, u8, 256);
// The programs that generate code at run time, keyed by inode.
MAP(runtimes, BPF_MAP_TYPE_HASH, u64, u8, 256);
// While the guest boots, only these units act for the sample.
struct unit { char name[256]; };
MAP(sample_units, BPF_MAP_TYPE_HASH, struct unit, u8, 1024);

PROBE(tp_btf, sched_process_fork, forked)
{
    struct task_struct *child = ARG(struct task_struct *, 1);
    u32 pid = current_pid(), child_pid = child->tgid;
    struct process *parent = bpf_map_lookup_elem(&processes, &pid), shell = {.role = STARTER, .is_first = true};
    if (pid == counter(MONITOR_PID) && counter(IS_LAUNCHING))
        bpf_map_update_elem(&processes, &child_pid, &shell, BPF_ANY);
    if (!parent)
        return 0;
    if (child_pid == pid) {
        count(TASKS, parent->role >= PENDING);
        return 0;
    }
    // A process that systemd forks from one of its own helpers, such as a generator, is not the sample's.
    if (parent->role == PENDING)
        return 0;
    bool is_started = parent->role == STARTER;
    struct process process = {.role = is_started ? PENDING : parent->role, .is_first = is_started && parent->is_first};
    process.is_runtime = parent->is_runtime;
    if (bpf_map_update_elem(&processes, &child_pid, &process, BPF_ANY))
        count(LOST_EVENTS, 1);
    count(TASKS, process.role >= PENDING);
    struct draft *draft = begin(FORK);
    if (!draft)
        return 0;
    draft->record.pid = child_pid;
    draft->record.value[0] = pid;
    return submit(draft);
}

PROBE(lsm, task_alloc, limit_tasks)
{
    if (!current_sample() || (s64)counter(TASKS) < (s64)counter(TASK_LIMIT))
        return 0;
    count(HIT_TASK_LIMIT, 1);
    return -EAGAIN;
}

PROBE(fentry, begin_new_exec, before_exec)
{
    struct process *process = current_sample();
    if (process && process->has_own_program)
        dump_last_state(process);
    return 0;
}

struct arguments {
    struct draft *draft;
    u64 start, size;
};

static long send_arguments(u32 index, struct arguments *arguments)
{
    u64 done = (u64)index * STRING_BYTES, size = arguments->size - done;
    if (done >= arguments->size)
        return 1;
    if (size > STRING_BYTES)
        size = STRING_BYTES;
    arguments->draft->record.first = size;
    if (bpf_probe_read_user(arguments->draft->text, size, (void *)(arguments->start + done)))
        count(LOST_EVENTS, 1);
    return submit(arguments->draft);
}

enum input { OTHER_INPUT, PIPE_INPUT, SOCKET_INPUT };

static __always_inline enum input input_of(struct task_struct *task)
{
    struct file *file = file_of(task, 0);
    u16 kind = BPF_CORE_READ(file, f_inode, i_mode) & S_IFMT;
    struct socket *socket = BPF_CORE_READ(file, private_data);
    if (kind == S_IFSOCK && BPF_CORE_READ(socket, sk, __sk_common.skc_family) != AF_UNIX)
        return SOCKET_INPUT;
    return kind == S_IFIFO ? PIPE_INPUT : OTHER_INPUT;
}

// Returns the role of a process that systemd started, now that it has executed `program`. 0 means that it is not
// tracked.
static __always_inline u8 role_of_service(struct task_struct *task, struct inode *program)
{
    u64 number = program->i_ino, address = address_of(program);
    u8 *role = bpf_map_lookup_elem(&services, &number);
    if (role && *role != HOST && !bpf_map_lookup_elem(&written_files, &address))
        return *role;
    u32 zero = 0;
    struct draft *draft = counter(IS_BOOTING) ? bpf_map_lookup_elem(&drafts, &zero) : 0;
    if (!draft)
        return SAMPLE;
    __builtin_memset(draft->text, 0, sizeof(struct unit));
    bpf_probe_read_kernel_str(draft->text, sizeof(struct unit), BPF_CORE_READ(task, cgroups, dfl_cgrp, kn, name));
    return bpf_map_lookup_elem(&sample_units, draft->text) ? SAMPLE : 0;
}

PROBE(tp_btf, sched_process_exec, executed)
{
    struct task_struct *task = ARG(struct task_struct *, 0);
    struct file *program = ARG(struct linux_binprm *, 2)->file;
    u32 pid = current_pid();
    struct process *process = bpf_map_lookup_elem(&processes, &pid);
    if (!process || process->role == STARTER)
        return 0;
    u64 inode = program->f_inode->i_ino, address = address_of(program->f_inode);
    bool is_stock = !bpf_map_lookup_elem(&written_files, &address);
    u8 *own_role = bpf_map_lookup_elem(&services, &inode);
    if ((process->role == HOST || process->role == JOB_RUNNER) && own_role && *own_role == process->role && is_stock)
        return 0;
    u8 role = process->role == PENDING && !process->is_first ? role_of_service(task, program->f_inode) : SAMPLE;
    if (role == PENDING)
        return 0;
    if (role != SAMPLE) {
        process->role = role;
        if (!role)
            bpf_map_delete_elem(&processes, &pid);
        count(TASKS, -1);
        return 0;
    }
    count(TASKS, process->role < PENDING);
    *process = (struct process){.role = SAMPLE, .is_first = process->is_first, .has_own_program = true};
    process->is_runtime = is_stock && bpf_map_lookup_elem(&runtimes, &inode);

    struct draft *draft = begin(ARGUMENTS);
    if (!draft)
        return 0;
    struct arguments arguments = {draft, task->mm->arg_start, task->mm->arg_end - task->mm->arg_start};
    bpf_loop(MAX_COMMAND_LINE_BYTES / STRING_BYTES, send_arguments, &arguments, 0);
    count(LOST_EVENTS, arguments.size > MAX_COMMAND_LINE_BYTES);

    struct record *record = &draft->record;
    record->kind = EXEC;
    record->first = write_file_path(draft, 0, program);
    record->second = write_path(draft, record->first, task->fs->pwd.mnt, task->fs->pwd.dentry);
    record->value[0] = task->real_parent->tgid;
    record->value[1] = task->cred->euid.val;
    record->value[2] = input_of(task);
    submit(draft);
    if (*(u32 *)draft->text == *(u32 *)"memf" && !program->f_inode->i_nlink)
        copy_file(program->f_inode, END_OF_DUMP, DUMP_MEMFD);
    return 0;
}

// Every exiting thread calls acct_collect while it still has its memory. The second argument says whether it is the
// last.
PROBE(fentry, acct_collect, exited)
{
    u32 pid = current_pid();
    struct process *process = bpf_map_lookup_elem(&processes, &pid);
    if (!process)
        return 0;
    bool is_counted = process->role >= PENDING, is_last = ARG(int, 1);
    struct draft *draft = is_last ? begin(EXIT) : 0;
    if (draft) {
        struct signal_struct *signal = bpf_get_current_task_btf()->signal;
        draft->record.value[0] = signal->flags & SIGNAL_GROUP_EXIT ? signal->group_exit_code : ARG(int, 0);
        submit(draft);
        dump_last_state(process);
    }
    if (is_last)
        bpf_map_delete_elem(&processes, &pid);
    // The count drops last, so that a monitor which sees no task left finds every record already written.
    count(TASKS, -is_counted);
    return 0;
}

PROBE(fexit, check_kill_permission, signalled)
{
    struct task_struct *target = ARG(struct task_struct *, 2);
    bool is_sent = ARG(int, 0) && ARG(u64, 1) != SENT_BY_KERNEL;
    struct draft *draft = is_sent && target->tgid != current_pid() ? begin(SIGNAL) : 0;
    if (!draft)
        return 0;
    name_target(draft, target);
    draft->record.value[2] = ARG(int, 0);
    draft->record.result = ARG(int, 3);
    return submit(draft);
}

// This one hook covers ptrace, /proc/PID/mem and process_vm_writev.
PROBE(fexit, __ptrace_may_access, traced)
{
    struct task_struct *target = ARG(struct task_struct *, 0);
    struct draft *draft = ARG(u32, 1) & PTRACE_MODE_ATTACH && target->tgid != current_pid() ? begin(TRACE) : 0;
    if (!draft)
        return 0;
    name_target(draft, target);
    draft->record.result = ARG(int, 2);
    return submit(draft);
}

PROBE(lsm, ptrace_traceme, traced_by_parent)
{
    struct draft *draft = begin(TRACE_SELF);
    return draft ? submit(draft) : 0;
}

PROBE(fentry, commit_creds, changed_user)
{
    u32 before = bpf_get_current_task_btf()->cred->euid.val, after = ARG(struct cred *, 0)->euid.val;
    struct draft *draft = before != after ? begin(PRIVILEGE) : 0;
    if (!draft)
        return 0;
    draft->record.value[0] = before, draft->record.value[1] = after;
    return submit(draft);
}

// These are probed at the system call, where an attempt without privilege still shows.
#define ON_MODULE(call, descriptor) \
    PROBE(fexit, call, after) \
    { \
        struct draft *draft = begin(MODULE); \
        if (!draft) \
            return 0; \
        int file = descriptor; \
        if (file >= 0) \
            draft->record.first = write_file_path(draft, 0, file_of(bpf_get_current_task_btf(), file)); \
        draft->record.result = ARG(int, 1); \
        return submit(draft); \
    }
ON_MODULE(__x64_sys_init_module, -1)
ON_MODULE(__ia32_sys_init_module, -1)
ON_MODULE(__x64_sys_finit_module, ARG(struct pt_regs *, 0)->di)
ON_MODULE(__ia32_sys_finit_module, ARG(struct pt_regs *, 0)->bx)

#define ON_BPF(call, command, attributes) \
    PROBE(fexit, call, after) \
    { \
        struct pt_regs *registers = ARG(struct pt_regs *, 0); \
        struct draft *draft = (int)registers->command == BPF_PROG_LOAD ? begin(BPF_LOAD) : 0; \
        if (!draft) \
            return 0; \
        char *load = (char *)registers->attributes; \
        bpf_probe_read_user(draft->record.value, sizeof(u32), load); \
        bpf_probe_read_user(draft->text, BPF_OBJ_NAME_LEN, load + __builtin_offsetof(union bpf_attr, prog_name)); \
        draft->record.first = BPF_OBJ_NAME_LEN; \
        draft->record.result = ARG(int, 1); \
        return submit(draft); \
    }
ON_BPF(__x64_sys_bpf, di, si)
ON_BPF(__ia32_sys_bpf, bx, cx)
