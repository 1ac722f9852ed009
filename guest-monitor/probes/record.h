// Defines what all probes share: the record format, the maps, and the roles that say which processes are the sample's.
// src/record.rs mirrors the record and its kinds, and src/sensors.rs mirrors the maps.
#pragma once

#include "kernel.h"

enum kind {
    FORK = 1, ARGUMENTS, EXEC, EXIT, OPEN, CHANGE, RESULT, SOCKET, LOCAL_SOCKET, EXECUTABLE_MEMORY, MEMORY_FILE,
    TRACE, TRACE_SELF, SIGNAL, PRIVILEGE, MODULE, BPF_LOAD, TAMPER, PAGE, END_OF_DUMP, END_OF_FILE, FILE_GONE, CALL,
    SCRIPT,
};

// This flag marks a record made by a process with the role HOST. Its `pid` is then the sample process that the host
// serves.
#define FROM_HOST (1 << 16)

// A record's header. Two strings of `first` and `second` bytes follow it. What `value` means depends on the kind.
struct record {
    u32 kind, pid, tid;
    s32 result;
    u32 first, second;
    u64 time, value[4];
};

// The limit on a string is a power of two, so that a mask can prove to the verifier that the string fits.
#define STRING_BYTES 8192
struct draft {
    struct record record;
    char text[3 * STRING_BYTES];
    // The length of the path being written. If it were on the stack, the verifier would assume that it keeps its first
    // value.
    u32 walked;
};

enum role {
    // The sample's parent shell, and systemd. Their children count as the sample's: the guest gives systemd no work of
    // its own during a run, so whatever it starts was caused by the sample.
    STARTER = 1,
    // cron, the guest's other services, and their forks. They are not the sample, but for the same reason the programs
    // that they execute are.
    JOB_RUNNER,
    // A host program, which was started before the sample and works on its behalf: a browser, an office suite, or
    // Wine's server and services. It does not keep a run alive, and produces only the record kinds in HOST_KINDS. The
    // programs that it executes are the sample's.
    HOST,
    // A child of a STARTER. It joins the sample at its next exec, and until then runs its parent's code.
    PENDING,
    SAMPLE,
};

struct process {
    u8 role, is_first, has_own_program, has_connected, has_executable_memory;
    // Set if the program generates code, as emulators and JIT compilers do. Its executable memory is then not recorded.
    u8 is_runtime;
    // Set once the program has reported code of the sample's, which makes it an interpreter.
    u8 runs_script;
    u8 executable_dumps;
};

enum counter {
    MONITOR_PID, TASK_LIMIT, TASKS, HIT_TASK_LIMIT, LOST_EVENTS, LOST_FILES, TEST_CALLS, SKIPPED_DUMPS,
    IS_LAUNCHING, IS_BOOTING, WANTS_REBOOT, TERMINAL, TERMINAL_WAIT, SPARE_MEMORY, HIDDEN_PID, HIDDEN_SLOT,
    HOST_KINDS, CLIENT, CLAIMED_CPUS, REBOOT_CALLER, NEXT_ID, COUNTERS,
};

#define MAP(name, kind, key_type, value_type, entries) \
    struct { __uint(type, kind); __type(key, key_type); __type(value, value_type); __uint(max_entries, entries); } name SEC(".maps")
#define RING(name, bytes) struct { __uint(type, BPF_MAP_TYPE_RINGBUF); __uint(max_entries, bytes); } name SEC(".maps")

RING(events, 16 << 20);
MAP(processes, BPF_MAP_TYPE_HASH, u32, struct process, 32768);
MAP(counters, BPF_MAP_TYPE_ARRAY, u32, u64, COUNTERS);
// The guest's PowerShell is a server that does the work of one client after another. This maps it to its latest client.
MAP(clients, BPF_MAP_TYPE_LRU_HASH, u32, u32, 256);
MAP(drafts, BPF_MAP_TYPE_PERCPU_ARRAY, u32, struct draft, 1);

static __always_inline u64 counter(u32 which)
{
    u64 *value = bpf_map_lookup_elem(&counters, &which);
    return value ? *value : 0;
}

// Returns the new value.
static __always_inline u64 count(u32 which, s64 step)
{
    u64 *value = bpf_map_lookup_elem(&counters, &which);
    return value ? __sync_fetch_and_add(value, step) + step : 0;
}

static __always_inline void set_counter(u32 which, u64 new)
{
    u64 *value = bpf_map_lookup_elem(&counters, &which);
    if (value)
        *value = new;
}

static __always_inline u32 current_pid(void) { return bpf_get_current_pid_tgid() >> 32; }

static __always_inline struct process *sample_process(u32 pid)
{
    struct process *process = bpf_map_lookup_elem(&processes, &pid);
    return process && process->role == SAMPLE ? process : 0;
}

static __always_inline struct process *current_sample(void) { return sample_process(current_pid()); }

static __always_inline u32 current_client(void)
{
    u32 pid = current_pid(), *client = bpf_map_lookup_elem(&clients, &pid);
    return client ? *client : 0;
}

// Returns the pid of the sample's process that the current one is or serves, or 0.
static __always_inline u32 acting_pid(void)
{
    u32 pid = current_client() ?: current_pid();
    return sample_process(pid) ? pid : 0;
}

static __always_inline void stamp(struct record *record, enum kind kind)
{
    u64 ids = bpf_get_current_pid_tgid();
    *record = (struct record){.kind = kind, .pid = ids >> 32, .tid = ids, .time = bpf_ktime_get_ns()};
}

static __always_inline struct process *recorded_process(enum kind kind)
{
    u32 pid = current_pid();
    struct process *process = bpf_map_lookup_elem(&processes, &pid);
    return process && (process->role == SAMPLE || (process->role == HOST && counter(HOST_KINDS) >> kind & 1)) ? process : 0;
}

static __always_inline void stamp_for(struct process *process, struct record *record, enum kind kind)
{
    stamp(record, kind);
    u32 client = current_client();
    if (client && (kind == CALL || kind == SCRIPT || kind == SOCKET))
        record->pid = client;
    else if (process->role == HOST)
        record->kind |= FROM_HOST, record->pid = counter(CLIENT);
}

// Starts a record, or returns null when the current process does not act for the sample.
static __always_inline struct draft *begin(enum kind kind)
{
    u32 zero = 0;
    struct process *process = recorded_process(kind);
    if (!process)
        return 0;
    struct draft *draft = bpf_map_lookup_elem(&drafts, &zero);
    if (draft)
        stamp_for(process, &draft->record, kind);
    return draft;
}

// The monitor polls. Waking it for each record would cost more than the record does.
static __always_inline int submit(struct draft *draft)
{
    u64 text = (draft->record.first + draft->record.second) & (2 * STRING_BYTES - 1);
    if (bpf_ringbuf_output(&events, draft, sizeof(struct record) + text, BPF_RB_NO_WAKEUP))
        count(LOST_EVENTS, 1);
    return 0;
}

// Puts another process into a record: its id, its name, and whether it is outside the sample.
static __always_inline void name_target(struct draft *draft, struct task_struct *target)
{
    draft->record.value[0] = target->tgid;
    // An exited process is no longer in the map, but its parent can still signal it. It must not count as foreign.
    draft->record.value[1] = !sample_process(target->tgid) && !(target->flags & PF_EXITING);
    bpf_probe_read_kernel(draft->text, 16, target->comm);
    draft->record.first = 16;
}
