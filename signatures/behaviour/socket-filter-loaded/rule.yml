title: Loads a filter for packets
description: >
    Loaded a BPF socket filter, with which a back door can wait for one packet without a port.
author: Vivarium
level: low
tags: [attack.stealth, attack.t1205.002]
falsepositives:
    - A capture tool, or a library that tests for BPF.
logsource: {product: linux, category: bpf_load}
detection:
    socket_filter:
        ProgramType: 1
    service_manager:
        Image: /usr/lib/systemd/systemd
    condition: socket_filter and not service_manager
