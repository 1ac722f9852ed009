title: Loads a BPF program
description: >
    Asked the kernel to run a BPF program, which can watch or alter system calls and traffic.
author: Vivarium
level: medium
tags: [attack.stealth, attack.t1014]
falsepositives:
    - A tracing or networking tool.
logsource: {product: linux, category: bpf_load}
detection:
    load:
        ProgramType|exists: true
    service_manager:
        Image: /usr/lib/systemd/systemd
    condition: load and not service_manager
