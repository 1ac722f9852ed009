title: Opens the camera
description: >
    Opened a video device, or ran a program that takes pictures with one.
author: Vivarium
level: low
tags: [attack.collection, attack.t1125]
falsepositives:
    - Video calls and camera tools.
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [fswebcam, streamer, uvccapture, guvcview, raspistill, libcamera-still]
    recorder:
        Program: [ffmpeg, avconv, gst-launch-1.0, vlc, cvlc, mplayer]
        Args|contains: [/dev/video, v4l2, video4linux]
    condition: tool or recorder
---
title: Opens the camera
logsource: {product: linux, category: file_access}
detection:
    device:
        TargetFilename|re: '^/dev/video\d+$'
    condition: device
---
title: Opens the camera
logsource: {product: linux, category: file_event}
detection:
    device:
        TargetFilename|re: '^/dev/video\d+$'
    condition: device
