title: Reaches from a container for its host
description: >
    Entered the first process's namespaces or root, or started a container that holds the host's root folder.
author: Vivarium
level: medium
tags: [attack.privilege-escalation, attack.t1611]
falsepositives:
    - A tool that debugs cluster nodes.
logsource: {product: linux, category: process_creation}
detection:
    enter:
        Program: nsenter
        Args|re:
            - '(-t ?|--target[ =])1( |$)'
            - /proc/1/ns/
    root:
        Program: chroot
        Args|re: '^(/proc/1/root|/host|/mnt/host)\b'
    container:
        Program: [docker, podman, nerdctl]
        Args|re:
            - 'run .*(-v|--volume)[ =]/:/'
            - 'run .*--privileged.*--pid[ =]host'
            - 'run .*--pid[ =]host.*--privileged'
    condition: enter or root or container
---
title: Reaches from a container for its host
logsource: {product: linux, category: file_event}
detection:
    agent:
        TargetFilename: '/*/release_agent'
    condition: agent
