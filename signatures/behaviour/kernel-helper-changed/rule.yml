title: Changes a program that the kernel starts
description: >
    Wrote a setting that names a helper which the kernel runs as root, such as the handler of core dumps. That
    program would run outside the sample's processes, where the monitor does not follow it.
author: Vivarium
level: high
tags: [attack.privilege-escalation, attack.t1546]
falsepositives:
    - The installer of a crash reporter.
logsource: {product: linux, category: file_event}
detection:
    helper:
        TargetFilename|re: '/sys/kernel/(core_pattern|modprobe|hotplug|poweroff_cmd|uevent_helper)$|/release_agent$'
    condition: helper
