// Records socket activity. Each record has the local port, by which the host ties captured packets to a process.
#pragma once

#include "memory.h"

#define SOCK_RAW 3

enum socket_action { SOCKET_OPEN, SOCKET_CONNECT, SOCKET_SEND, SOCKET_LISTEN };
enum protocol { TCP, UDP, ICMP, RAW, PACKET };

struct endpoint {
    u8 address[16];
    u32 pid;
    u16 port, local_port;
    u8 family, action, protocol, padding;
};

// Remembers recent peers, so that all of a process's datagrams to one peer make a single record.
MAP(recent_peers, BPF_MAP_TYPE_LRU_HASH, struct endpoint, u8, 4096);

static __always_inline int record_socket(struct endpoint *endpoint, s32 result)
{
    struct process *process = recorded_process(SOCKET);
    struct draft *draft = begin(SOCKET);
    if (!process || !draft)
        return 0;
    __builtin_memcpy(draft->text, endpoint, sizeof(*endpoint));
    draft->record.first = sizeof(*endpoint);
    draft->record.result = result;
    submit(draft);
    // Whatever the sample decoded in order to connect is in its memory now, so the first connection triggers a dump.
    if (process->role == SAMPLE && !process->has_connected && (endpoint->action == SOCKET_CONNECT || endpoint->action == SOCKET_SEND)) {
        process->has_connected = true;
        dump_private(process, DUMP_CONNECT, PRIVATE);
    }
    return 0;
}

static __always_inline struct endpoint peer_of(struct sock *socket, enum socket_action action, enum protocol protocol)
{
    struct sock_common *common = &socket->__sk_common;
    struct endpoint peer = {
        .pid = current_pid(), .port = bpf_ntohs(common->skc_dport), .local_port = common->skc_num,
        .family = common->skc_family, .action = action, .protocol = protocol,
    };
    if (peer.family == AF_INET6)
        bpf_probe_read_kernel(peer.address, 16, action == SOCKET_LISTEN ? &common->skc_v6_rcv_saddr : &common->skc_v6_daddr);
    else
        bpf_probe_read_kernel(peer.address, 4, action == SOCKET_LISTEN ? &common->skc_rcv_saddr : &common->skc_daddr);
    return peer;
}

PROBE(fentry, tcp_connect, connected)
{
    if (!recorded_process(SOCKET))
        return 0;
    struct endpoint peer = peer_of(ARG(struct sock *, 0), SOCKET_CONNECT, TCP);
    return record_socket(&peer, 0);
}

PROBE(fexit, inet_listen, listening)
{
    if (!recorded_process(SOCKET))
        return 0;
    struct endpoint local = peer_of(ARG(struct socket *, 0)->sk, SOCKET_LISTEN, TCP);
    local.port = local.local_port;
    return record_socket(&local, ARG(int, 2));
}

static __always_inline int record_datagram(struct sock *socket, struct msghdr *message, enum protocol protocol)
{
    if (!recorded_process(SOCKET))
        return 0;
    struct endpoint peer = peer_of(socket, SOCKET_SEND, protocol);
    struct { u16 family, port; u8 v4[4], v6[16]; } named;
    if (!bpf_probe_read_kernel(&named, sizeof(named), message->msg_name)) {
        peer.family = named.family;
        peer.port = bpf_ntohs(named.port);
        if (named.family == AF_INET6)
            __builtin_memcpy(peer.address, named.v6, 16);
        else
            __builtin_memcpy(peer.address, named.v4, 4);
    }
    u8 seen = 1;
    if (bpf_map_lookup_elem(&recent_peers, &peer))
        return 0;
    bpf_map_update_elem(&recent_peers, &peer, &seen, BPF_ANY);
    return record_socket(&peer, 0);
}

#define ON_DATAGRAM(function, protocol) \
    PROBE(fentry, function, before) \
    { \
        return record_datagram(ARG(struct sock *, 0), ARG(struct msghdr *, 1), protocol); \
    }
ON_DATAGRAM(udp_sendmsg, UDP)
ON_DATAGRAM(udpv6_sendmsg, UDP)
ON_DATAGRAM(ping_v4_sendmsg, ICMP)
ON_DATAGRAM(ping_v6_sendmsg, ICMP)
ON_DATAGRAM(raw_sendmsg, RAW)
ON_DATAGRAM(rawv6_sendmsg, RAW)

PROBE(lsm, socket_create, opened_raw_socket)
{
    int family = ARG(int, 0);
    bool is_raw = (family == AF_INET || family == AF_INET6) && ARG(int, 1) == SOCK_RAW;
    if (ARG(int, 3) || !(is_raw || family == AF_PACKET))
        return 0;
    struct endpoint endpoint = {.action = SOCKET_OPEN, .protocol = is_raw ? RAW : PACKET};
    return record_socket(&endpoint, 0);
}

PROBE(fexit, unix_stream_connect, connected_locally)
{
    u32 length = ARG(u32, 2) - sizeof(u16);
    struct draft *draft = length <= 108 ? begin(LOCAL_SOCKET) : 0;
    if (!draft)
        return 0;
    bpf_probe_read_kernel(draft->text, 108, (char *)address_of(ARG(void *, 1)) + sizeof(u16));
    draft->record.first = length;
    draft->record.result = ARG(int, 4);
    return submit(draft);
}
