// Tracks what the sample is waiting for: its timers, whichever call set them, and input on its terminal.
#pragma once

#include "record.h"

#define TASK_INTERRUPTIBLE 1
#define TIMER_ENQUEUED 1
// One tick at 250 Hz, plus an eighth, because the kernel's coarse timers may fire that late.
#define COARSE_TICK_NS 4500000
#define MAX_COARSE_TICKS (1ULL << 36)

// A pending timer, keyed by its address or by the waiting thread. The deadline is on the monotonic clock.
struct wait { u64 deadline; u32 pid, is_coarse; };
MAP(waits, BPF_MAP_TYPE_HASH, u64, struct wait, 16384);

// Sleeps, alarms, timer descriptors, and the timeouts of poll, futex and signal waits all start here.
PROBE(fexit, hrtimer_start_range_ns, timer_set)
{
    struct hrtimer *timer = ARG(struct hrtimer *, 0);
    if (!current_sample() || !(timer->state & TIMER_ENQUEUED))
        return 0;
    u64 key = address_of(timer);
    struct wait wait = {timer->node.expires - timer->base->offset, current_pid()};
    bpf_map_update_elem(&waits, &key, &wait, BPF_ANY);
    return 0;
}

// The kernel also hits this tracepoint when a timer fires.
PROBE(tp_btf, hrtimer_cancel, timer_ended)
{
    u64 key = ctx[0];
    bpf_map_delete_elem(&waits, &key);
    return 0;
}

// Tracks the timeouts of sockets and terminals. An uninterruptible wait is a driver waiting for its device, and is
// ignored.
PROBE(fentry, schedule_timeout, coarse_timer_set)
{
    u64 ticks = ARG(u64, 0), key = bpf_get_current_pid_tgid();
    if (ticks > MAX_COARSE_TICKS || !current_sample() || !(bpf_get_current_task_btf()->__state & TASK_INTERRUPTIBLE))
        return 0;
    struct wait wait = {bpf_ktime_get_ns() + ticks * COARSE_TICK_NS, current_pid(), true};
    bpf_map_update_elem(&waits, &key, &wait, BPF_ANY);
    return 0;
}

PROBE(fexit, schedule_timeout, coarse_timer_ended)
{
    u64 key = bpf_get_current_pid_tgid();
    if (ARG(u64, 0) <= MAX_COARSE_TICKS)
        bpf_map_delete_elem(&waits, &key);
    return 0;
}

enum terminal_wait { NOT_WAITING, READING, POLLING };

static __always_inline int note_terminal(struct tty_struct *terminal, enum terminal_wait wait)
{
    if (terminal->index == counter(TERMINAL) && current_sample())
        set_counter(TERMINAL_WAIT, wait);
    return 0;
}

PROBE(fentry, n_tty_read, reading_terminal) { return note_terminal(ARG(struct tty_struct *, 0), READING); }
PROBE(fexit, n_tty_read, read_terminal) { return note_terminal(ARG(struct tty_struct *, 0), NOT_WAITING); }

// A poll that is about to return, or that never meant to wait, has no function to queue itself with.
PROBE(fentry, n_tty_poll, polling_terminal)
{
    struct poll_table_struct *table = ARG(struct poll_table_struct *, 2);
    return note_terminal(ARG(struct tty_struct *, 0), BPF_CORE_READ(table, _qproc) ? POLLING : NOT_WAITING);
}
