title: Records sound
description: >
    Opened a microphone, or ran a program that records from one.
author: Vivarium
level: low
tags: [attack.collection, attack.t1123]
falsepositives:
    - Recorders, calls and tests of the sound card.
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [arecord, parec, parecord, pw-record, rec]
    recorder:
        Program: [ffmpeg, avconv]
        Args|re: '-f (alsa|pulse|oss) (.* )?-i '
    pipeline:
        Program: gst-launch-1.0
        Args|contains: [alsasrc, pulsesrc]
    lists:
        Args|re: '(^| )(-[lL]|--(list-\w+|version|help))( |$)'
    condition: (tool or recorder or pipeline) and not lists
---
title: Records sound
logsource: {product: linux, category: file_access}
detection:
    device:
        Action: read
        TargetFilename|re: '^/dev/(snd/pcmC\d+D\d+c|dsp\d*|audio\d*)$'
    condition: device
