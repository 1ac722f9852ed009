title: Changes a shell's start-up file
description: >
    Wrote a file that a shell runs at every login or in every new terminal.
author: Vivarium
level: medium
tags: [attack.persistence, attack.t1546.004]
falsepositives:
    - An installer that adds its folder to PATH.
logsource: {product: linux, category: file_event}
detection:
    startup_file:
        TargetFilename|re:
            - '^(/root|/home/[^/]+|/etc/skel)/+\.(bashrc|bash_(profile|login|logout|aliases)|profile|z(shrc|shenv|profile|login)|k?shrc|config/fish/config\.fish)$'
            - '^/etc/(profile|bash\.bashrc|bashrc|environment|profile\.d/.+|zsh/z.+)$'
    new_home:
        Image: /usr/sbin/useradd
    condition: startup_file and not new_home
