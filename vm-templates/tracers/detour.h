// Diverts a function of the running x86-64 program to a replacement, which can still call the original.
// A program calls its own functions directly, so a library cannot replace them by defining the same name.
#pragma once

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#define PAGE_BYTES 4096
#define NEAR_JUMP_BYTES 5

struct detour {
    void *function;
    void *replacement;
    // The address of a function pointer, which receives the way to call the original.
    void *original;
};

// Knows only the instructions that open a function and work at any address. Any other aborts, which fails the guest's
// build when the installer tries the program.
static size_t instruction_length(const uint8_t *code)
{
    if (!memcmp(code, "\xf3\x0f\x1e\xfa", 4)) // endbr64
        return 4;
    size_t prefix = (code[0] & 0xf0) == 0x40;
    uint8_t operation = code[prefix], operands = code[prefix + 1];
    if ((operation & 0xf8) == 0x50) // push REGISTER
        return prefix + 1;
    if ((operation == 0x89 || operation == 0x31) && operands >= 0xc0) // mov or xor between registers
        return prefix + 2;
    if ((operation == 0x83 || operation == 0x81) && operands == 0xec) // sub $NUMBER, %rsp
        return prefix + (operation == 0x83 ? 3 : 6);
    abort();
}

// Writes `jmp *0(%rip)` and its target, and returns the address after them.
static uint8_t *write_far_jump(uint8_t *code, const void *target)
{
    code = mempcpy(code, "\xff\x25\0\0\0\0", 6);
    return mempcpy(code, &target, sizeof(target));
}

static void write_near_jump(uint8_t *code, const uint8_t *target)
{
    uint8_t *page = code - (uintptr_t)code % PAGE_BYTES;
    size_t length = code + NEAR_JUMP_BYTES - page;
    int32_t distance = target - (code + NEAR_JUMP_BYTES);
    if (mprotect(page, length, PROT_READ | PROT_WRITE | PROT_EXEC) < 0)
        return;
    code[0] = 0xe9;
    memcpy(code + 1, &distance, sizeof(distance));
    mprotect(page, length, PROT_READ | PROT_EXEC);
}

// Each function's first instructions move to a stub, and a jump takes their place. Where the process may not make code,
// as under systemd's MemoryDenyWriteExecute, the program runs unchanged.
static void install_detours(const struct detour *detours, size_t count)
{
    // A near jump reaches 2 GiB and libraries are farther away, so the stubs go in the page below the program.
    uint8_t *below = (uint8_t *)(getauxval(AT_PHDR) / PAGE_BYTES * PAGE_BYTES - PAGE_BYTES);
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE;
    if (mmap(below, PAGE_BYTES, PROT_READ | PROT_WRITE, flags, -1, 0) != below)
        return;
    uint8_t *next = below, *entries[count];
    for (size_t index = 0; index < count; index++) {
        uint8_t *function = detours[index].function;
        size_t moved = 0;
        while (moved < NEAR_JUMP_BYTES)
            moved += instruction_length(function + moved);
        entries[index] = next;
        next = write_far_jump(next, detours[index].replacement);
        memcpy(detours[index].original, &next, sizeof(next));
        next = write_far_jump(mempcpy(next, function, moved), function + moved);
    }
    if (mprotect(below, PAGE_BYTES, PROT_READ | PROT_EXEC) < 0)
        return;
    for (size_t index = 0; index < count; index++)
        write_near_jump(detours[index].function, entries[index]);
}
