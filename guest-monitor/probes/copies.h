// Copies a file's cached pages or a process's memory just before they are lost. A probe cannot pause the sample until
// the monitor has read them, so the probe makes the copy itself.
#pragma once

#include "record.h"

// The addresses of the `struct page` array and of the direct map on x86-64. They are fixed because the guest boots with
// `nokaslr`.
#define PAGE_DESCRIPTORS 0xffffea0000000000UL
#define DIRECT_MAP 0xffff888000000000UL
#define FRAME_BITS 0x000ffffffffff000UL
#define PAGE_PRESENT 1
#define PAGE_HUGE 0x80
#define PAGE_NO_EXECUTE (1UL << 63)
#define USER_END (1UL << 47)

// Copies have their own ring buffer, so that a burst of them never causes an event to be lost.
RING(copies, 64 << 20);
// Dumps stop at this backlog, which leaves the rest of the ring to files.
#define DUMP_BACKLOG_BYTES (40 << 20)
#define MAX_FILE_COPY_BYTES (48 << 20)

struct page_record {
    struct record record;
    char bytes[PAGE_SIZE];
};

static __noinline bool copy_page(u64 copy, u64 place, u64 physical)
{
    // The last MiB is reserved for the records that end a copy.
    if (bpf_ringbuf_query(&copies, BPF_RB_AVAIL_DATA) > (63 << 20))
        return false;
    struct page_record *page = bpf_ringbuf_reserve(&copies, sizeof(*page), 0);
    if (!page)
        return false;
    page->record = (struct record){.kind = PAGE, .first = PAGE_SIZE, .value = {copy, place}};
    bpf_probe_read_kernel(page->bytes, PAGE_SIZE, (void *)(DIRECT_MAP + physical));
    bpf_ringbuf_submit(page, BPF_RB_NO_WAKEUP);
    return true;
}

static __noinline void end_copy(enum kind kind, u64 copy, u64 subject, u64 size, bool partial)
{
    struct record *end = bpf_ringbuf_reserve(&copies, sizeof(*end), 0);
    if (!end) {
        count(LOST_FILES, kind == END_OF_FILE);
        return;
    }
    stamp(end, kind);
    end->value[0] = copy, end->value[1] = subject, end->value[2] = size, end->value[3] = partial;
    bpf_ringbuf_submit(end, BPF_RB_NO_WAKEUP);
}

struct file_copy {
    u64 copy, tree;
    bool partial;
};

// The page cache is a radix tree. The low bits of an entry tell a node (2) from a page (0).
static long copy_cached_page(u32 index, struct file_copy *file)
{
    u64 entry = file->tree, reach = 0;
    for (int depth = 0; depth < 4 && (entry & 3) == 2; depth++) {
        struct xa_node *node = (void *)(entry - 2);
        u64 shift = BPF_CORE_READ(node, shift) & 63;
        if (!depth)
            reach = shift + 6;
        bpf_probe_read_kernel(&entry, sizeof(entry), (void **)&node->slots + (((u64)index >> shift) & 63));
    }
    if (!entry || (u64)index >> reach)
        return 0;
    u64 physical = (entry - PAGE_DESCRIPTORS) / 64 * PAGE_SIZE;
    file->partial = (entry & 3) || !copy_page(file->copy, (u64)index * PAGE_SIZE, physical);
    return file->partial;
}

static __always_inline void copy_file(struct inode *inode, enum kind kind, u64 subject)
{
    u64 size = inode->i_size;
    struct file_copy file = {.copy = count(NEXT_ID, 1), .tree = (u64)BPF_CORE_READ(inode, i_mapping, i_pages.xa_head)};
    // A page that is missing from the cache is a hole, unless the file has more on disk than in the cache.
    u64 cached = inode->i_mapping->nrpages;
    file.partial = size > MAX_FILE_COPY_BYTES || (cached * PAGE_SIZE < size && cached * 8 < inode->i_blocks);
    if (!file.partial)
        bpf_loop((size + PAGE_SIZE - 1) / PAGE_SIZE, copy_cached_page, &file, 0);
    end_copy(kind, file.copy, subject, size, file.partial);
}

enum dump_reason { DUMP_EXECUTABLE, DUMP_MEMFD, DUMP_EXIT, DUMP_CONNECT };
enum selection {
    // Anonymous pages.
    PRIVATE,
    // Anonymous pages that no other process maps, so that memory shared by a fork is dumped once, by its last user.
    UNSHARED,
    EXECUTABLE,
};

struct dump {
    u64 copy, start, end;
    u32 room;
    u8 selection, partial;
};

// The state of a page table walk: a copy of the current table at each of the four levels, and its base address.
struct tables {
    u64 entries[4][512], base[4];
    struct dump dump;
};
MAP(page_tables, BPF_MAP_TYPE_PERCPU_ARRAY, u32, struct tables, 1);

static __always_inline bool is_selected(struct dump *dump, u64 entry)
{
    struct page *page = (void *)(PAGE_DESCRIPTORS + (entry & FRAME_BITS) / PAGE_SIZE * 64);
    if (dump->selection == EXECUTABLE)
        return !(entry & PAGE_NO_EXECUTE) && BPF_CORE_READ(page, flags) >> bpf_core_enum_value(enum pageflags, PG_swapbacked) & 1;
    bool anonymous = (u64)BPF_CORE_READ(page, mapping) & 1;
    return anonymous && (dump->selection == PRIVATE || BPF_CORE_READ(page, _mapcount.counter) == 0);
}

static long visit_level_0(u32 index, struct tables **walk)
{
    struct tables *tables = *walk;
    struct dump *dump = &tables->dump;
    u64 entry = tables->entries[0][index & 511], address = tables->base[0] + (u64)index * PAGE_SIZE;
    if (!(entry & PAGE_PRESENT) || address < dump->start || address >= dump->end || !is_selected(dump, entry))
        return 0;
    dump->partial = !dump->room || bpf_ringbuf_query(&copies, BPF_RB_AVAIL_DATA) > DUMP_BACKLOG_BYTES ||
                    !copy_page(dump->copy, address, entry & FRAME_BITS);
    dump->room--;
    return dump->partial != 0;
}

#define VISIT(level, below) \
    static long visit_level_##level(u32 index, struct tables **walk) \
    { \
        struct tables *tables = *walk; \
        u64 entry = tables->entries[level][index & 511]; \
        if ((entry & (PAGE_PRESENT | PAGE_HUGE)) != PAGE_PRESENT) \
            return 0; \
        u64 span = 1UL << (12 + 9 * level), address = tables->base[level] + index * span; \
        if (address >= tables->dump.end || address + span <= tables->dump.start) \
            return 0; \
        tables->base[below] = address; \
        bpf_probe_read_kernel(tables->entries[below], PAGE_SIZE, (void *)(DIRECT_MAP + (entry & FRAME_BITS))); \
        bpf_loop(512, visit_level_##below, &tables, 0); \
        return tables->dump.partial != 0; \
    }
VISIT(1, 0)
VISIT(2, 1)
VISIT(3, 2)

// Dumps memory by walking the page tables. This kernel does not let a probe list mappings, and the walk skips absent
// pages cheaply.
static __always_inline void dump_memory(enum dump_reason reason, enum selection selection, u64 start, u64 end, u32 most_bytes)
{
    u32 zero = 0;
    struct tables *tables = bpf_map_lookup_elem(&page_tables, &zero);
    struct task_struct *task = bpf_get_current_task_btf();
    void *top = BPF_CORE_READ(task, mm, pgd);
    if (!tables || bpf_probe_read_kernel(tables->entries[3], PAGE_SIZE / 2, top))
        return;
    tables->dump = (struct dump){count(NEXT_ID, 1), start, end, most_bytes / PAGE_SIZE, selection};
    struct tables *walk = tables;
    bpf_loop(256, visit_level_3, &walk, 0);
    // The dump counts as skipped if the backlog left no room for even one page.
    count(SKIPPED_DUMPS, tables->dump.partial && tables->dump.room + 1 == most_bytes / PAGE_SIZE);
    end_copy(END_OF_DUMP, tables->dump.copy, reason, 0, tables->dump.partial);
}
