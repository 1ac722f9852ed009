// Copies the messages of the tracers in the guest's interpreters. `vm-templates/tracers/report.h` is the other end.
#pragma once

#include "record.h"

#define REPORT_DESCRIPTOR 0x7ffffff5
#define CODE_MESSAGE 1
#define SERVING_MESSAGE 10

PROBE(fentry, __x64_sys_pwrite64, traced)
{
    struct pt_regs *registers = ARG(struct pt_regs *, 0);
    struct process *process = (u32)registers->di == REPORT_DESCRIPTOR ? recorded_process(SCRIPT) : 0;
    if (process && registers->r10 == SERVING_MESSAGE) {
        u32 pid = current_pid(), client = registers->dx;
        if (sample_process(client))
            bpf_map_update_elem(&clients, &pid, &client, BPF_ANY);
        return 0;
    }
    struct draft *draft = process ? begin(SCRIPT) : 0;
    if (!draft)
        return 0;
    u32 length = registers->dx & (STRING_BYTES - 1);
    draft->record.first = length;
    draft->record.value[0] = registers->r10;
    process->runs_script |= registers->r10 == CODE_MESSAGE;
    if (bpf_probe_read_user(draft->text, length, (void *)registers->si))
        count(LOST_EVENTS, 1);
    return submit(draft);
}
