// Records memory that becomes executable, and decides when a process's memory is dumped.
#pragma once

#include "copies.h"
#include "files.h"

#define PROT_WRITE 2
#define PROT_EXEC 4
#define SIGINT 2
#define UNUSUAL_SIGNAL 63

#define MAX_DUMP_BYTES (32 << 20)
// A script may start thousands of subshells and of the guest's own tools, which hold none of the sample's code that is
// not dumped elsewhere. So only the first few of each are dumped, and the rest do not count as skipped.
#define DUMPS_PER_STOCK_PROGRAM 16
#define MAX_STOCK_DUMP_BYTES (8 << 20)
// A just-in-time compiler makes memory executable all the time.
#define EXECUTABLE_DUMPS_PER_PROCESS 64

MAP(dumps_by_program, BPF_MAP_TYPE_HASH, u64, u32, 4096);

// Returns how many bytes of the current process may be dumped now.
static __always_inline u32 dump_allowance(struct process *process, enum dump_reason reason)
{
    struct task_struct *task = bpf_get_current_task_btf();
    u64 program = (u64)BPF_CORE_READ(task, mm, exe_file, f_inode);
    if (process->is_first || process->runs_script || bpf_map_lookup_elem(&written_files, &program))
        return MAX_DUMP_BYTES;
    // Subshells and dumps on connect are counted apart, so that they do not use up the quota of a shell started later.
    u64 key = program + process->has_own_program + 2 * (reason == DUMP_CONNECT);
    u32 one = 1, *dumps = bpf_map_lookup_elem(&dumps_by_program, &key);
    if (!dumps)
        bpf_map_update_elem(&dumps_by_program, &key, &one, BPF_ANY);
    return !dumps || ++*dumps <= DUMPS_PER_STOCK_PROGRAM ? MAX_STOCK_DUMP_BYTES : 0;
}

// Global, so that the verifier checks the walk once in each probe and not once in each branch.
__noinline int dump_range(int reason, int selection, u64 start, u64 end, u32 most_bytes)
{
    dump_memory(reason, selection, start, end, most_bytes);
    return 0;
}

static __always_inline void dump_private(struct process *process, enum dump_reason reason, enum selection selection)
{
    u32 allowance = dump_allowance(process, reason);
    if (allowance)
        dump_range(reason, selection, 0, USER_END, allowance);
}

static __always_inline void dump_executable(struct process *process, u64 start, u64 end)
{
    if (process->executable_dumps < EXECUTABLE_DUMPS_PER_PROCESS) {
        process->executable_dumps++;
        dump_range(DUMP_EXECUTABLE, PRIVATE, start, end, MAX_DUMP_BYTES);
    } else {
        count(SKIPPED_DUMPS, 1);
    }
}

// Dumps a process that is about to lose its memory to an exit or an exec.
static __always_inline void dump_last_state(struct process *process)
{
    if (process->has_executable_memory)
        dump_range(DUMP_EXECUTABLE, EXECUTABLE, 0, USER_END, MAX_DUMP_BYTES);
    dump_private(process, DUMP_EXIT, process->is_first ? PRIVATE : UNSHARED);
}

static __always_inline void record_executable(u64 address, u64 size, bool writable, bool made_later)
{
    struct draft *draft = begin(EXECUTABLE_MEMORY);
    if (!draft)
        return;
    u64 *value = draft->record.value;
    value[0] = address, value[1] = size, value[2] = writable, value[3] = made_later;
    submit(draft);
}

// Records a library from outside /usr as executed once its code is mapped. That it was opened shows nothing.
static __always_inline void record_library(struct file *file)
{
    struct draft *draft = begin(OPEN);
    if (!draft || (u64)file == (u64)BPF_CORE_READ(bpf_get_current_task_btf(), mm, exe_file))
        return;
    u32 length = draft->record.first = write_file_path(draft, 0, file);
    draft->record.value[0] = FOR_EXEC;
    // A path's names are written from the last to the first.
    if (*(u32 *)(draft->text + ((length - sizeof("usr")) & (STRING_BYTES - 1))) != *(u32 *)"usr")
        submit(draft);
}

// Executable memory is empty when it is mapped, so it is dumped later, when it is unmapped or its process ends.
PROBE(fexit, vm_mmap_pgoff, mapped)
{
    u64 protection = ARG(u64, 3);
    struct process *process = protection & PROT_EXEC ? current_sample() : 0;
    if (!process || process->is_runtime || IS_ERROR(ARG(u64, 6)))
        return 0;
    u64 file = address_of(ARG(void *, 0));
    if (file && !(protection & PROT_WRITE)) {
        record_library((struct file *)file);
        return 0;
    }
    process->has_executable_memory = true;
    record_executable(ARG(u64, 6), ARG(u64, 2), protection & PROT_WRITE, false);
    return 0;
}

// Returns the first four bytes of the name of the current process's program.
static __always_inline u32 program_name(void)
{
    u32 name = 0;
    struct task_struct *task = bpf_get_current_task_btf();
    bpf_probe_read_kernel(&name, sizeof(name), BPF_CORE_READ(task, mm, exe_file, f_path.dentry, d_name.name));
    return name;
}

// Before it reads any script, the guest's bash lets its tracer rewrite its code and the page below its headers.
#define BASH_HEADER_BYTES (1 << 20)

static __always_inline bool is_tracer_at_work(struct process *process, u64 start, u64 end)
{
    struct mm_struct *memory = BPF_CORE_READ(bpf_get_current_task_btf(), mm);
    u64 program = (u64)BPF_CORE_READ(memory, exe_file, f_inode);
    return !process->runs_script && program_name() == *(u32 *)"bash" && !bpf_map_lookup_elem(&written_files, &program)
        && start >= BPF_CORE_READ(memory, start_code) - BASH_HEADER_BYTES && end <= BPF_CORE_READ(memory, end_code) + PAGE_SIZE
        && !BPF_CORE_READ(memory, exe_file, f_inode, i_uid.val);
}

PROBE(fentry, mprotect_fixup, protected)
{
    u64 before = ARG(struct vm_area_struct *, 2)->vm_flags, after = ARG(u64, 6), start = ARG(u64, 4), end = ARG(u64, 5);
    bool gains = after & PROT_EXEC && ~before & after & (PROT_EXEC | PROT_WRITE);
    struct process *process = gains ? current_sample() : 0;
    if (!process || process->is_runtime || is_tracer_at_work(process, start, end))
        return 0;
    process->has_executable_memory |= !!(after & PROT_WRITE);
    record_executable(start, end - start, after & PROT_WRITE, true);
    dump_executable(process, start, end);
    return 0;
}

PROBE(fentry, __vm_munmap, before_unmapping)
{
    struct process *process = current_sample();
    if (process && process->has_executable_memory)
        dump_range(DUMP_EXECUTABLE, EXECUTABLE, ARG(u64, 0), ARG(u64, 0) + ARG(u64, 1), MAX_DUMP_BYTES);
    return 0;
}

// Interpreters free a script's strings before they exit, so they are dumped as their shutdown begins. At that point
// Python resets its SIGINT handler, and Perl queries the handler of every signal.
PROBE(fentry, do_sigaction, before_interpreter_shuts_down)
{
    struct k_sigaction *action = ARG(struct k_sigaction *, 1);
    bool is_question = !address_of(action);
    bool as_python = ARG(int, 0) == SIGINT && !is_question && !BPF_CORE_READ(action, sa.sa_handler);
    bool as_perl = ARG(int, 0) == UNUSUAL_SIGNAL && is_question;
    struct process *process = as_python || as_perl ? current_sample() : 0;
    if (!process || !process->has_own_program)
        return 0;
    if (program_name() == (as_python ? *(u32 *)"pyth" : *(u32 *)"perl"))
        dump_private(process, DUMP_EXIT, PRIVATE);
    return 0;
}
