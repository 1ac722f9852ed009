// Protects the monitor and its probes from a sample that runs as root.
#pragma once

#include "record.h"

#define PTRACE_MODE_ATTACH 2
#define CGROUP2_MAGIC 0x63677270

enum tampering { BY_SIGNAL, BY_TRACING, BY_LIMITS, BY_PROBES, BY_CGROUP };

static __always_inline bool is_aimed_at_monitor(struct task_struct *target)
{
    u64 monitor = counter(MONITOR_PID);
    return target->tgid == monitor && current_pid() != monitor;
}

static __always_inline int refuse(enum tampering how)
{
    struct draft *draft = begin(TAMPER);
    if (draft) {
        draft->record.value[0] = how;
        submit(draft);
    }
    return -EPERM;
}

PROBE(lsm, task_kill, guard_signals)
{
    // The monitor sends itself signal 0 to learn that the probes still fire.
    if (current_pid() == counter(MONITOR_PID))
        count(TEST_CALLS, 1);
    if (!is_aimed_at_monitor(ARG(struct task_struct *, 0)))
        return 0;
    return ARG(int, 2) ? refuse(BY_SIGNAL) : -ESRCH;
}

// F_SETOWN with F_SETSIG has the kernel deliver any signal on the sample's behalf.
PROBE(lsm, file_send_sigiotask, guard_io_signals)
{
    return ARG(struct task_struct *, 0)->tgid == counter(MONITOR_PID) ? -EPERM : 0;
}

// Read access is refused too, since it exposes the monitor's namespace and descriptors. `ps` asks for it, so only an
// attempt to attach is recorded as tampering.
PROBE(lsm, ptrace_access_check, guard_tracing)
{
    if (!is_aimed_at_monitor(ARG(struct task_struct *, 0)))
        return 0;
    return ARG(u32, 1) & PTRACE_MODE_ATTACH ? refuse(BY_TRACING) : -EPERM;
}

#define GUARD_LIMITS(hook) \
    PROBE(lsm, hook, guard) \
    { \
        return is_aimed_at_monitor(ARG(struct task_struct *, 0)) ? refuse(BY_LIMITS) : 0; \
    }
GUARD_LIMITS(task_setrlimit)
GUARD_LIMITS(task_setnice)
GUARD_LIMITS(task_setscheduler)

// Whoever holds a descriptor for a link or a map can detach the probe or empty the map, so only the monitor gets one.
PROBE(lsm, bpf, guard_probes)
{
    int command = ARG(int, 0);
    bool lists = command == BPF_PROG_GET_NEXT_ID || command == BPF_MAP_GET_NEXT_ID || command == BPF_LINK_GET_NEXT_ID;
    if (lists && counter(HIDDEN_PID))
        return -ENOENT;
    bool takes_hold = command == BPF_PROG_GET_FD_BY_ID || command == BPF_MAP_GET_FD_BY_ID || command == BPF_LINK_GET_FD_BY_ID;
    return takes_hold && current_pid() != counter(MONITOR_PID) ? refuse(BY_PROBES) : 0;
}

// Root can move any process into a control group, and then freeze or kill the group without a signal.
PROBE(lsm, file_open, guard_control_groups)
{
    struct file *file = ARG(struct file *, 0);
    if (!(file->f_mode & FMODE_WRITE) || file->f_inode->i_sb->s_magic != CGROUP2_MAGIC || !current_sample())
        return 0;
    u64 name = 0;
    bpf_probe_read_kernel(&name, sizeof(name), file->f_path.dentry->d_name.name);
    return name == *(u64 *)"cgroup.f" || name == *(u64 *)"cgroup.k" ? refuse(BY_CGROUP) : 0;
}

#define CAP_SYS_BOOT 22
#define SIGSTOP 19
#define REBOOT_KEYS_ON 0x89abcdef

// A reboot would lose the evidence that the monitor has not yet sent. So the probe stops the caller, and leaves the
// reboot to the monitor.
PROBE(fentry, __x64_sys_reboot, before_reboot)
{
    u32 command = ARG(struct pt_regs *, 0)->dx;
    set_counter(REBOOT_CALLER, command && command != REBOOT_KEYS_ON ? current_pid() : 0);
    return 0;
}

PROBE(lsm, capable, hold_reboot)
{
    if (ARG(int, 2) != CAP_SYS_BOOT || counter(REBOOT_CALLER) != current_pid())
        return 0;
    set_counter(WANTS_REBOOT, 1);
    bpf_send_signal(SIGSTOP);
    return -EPERM;
}
