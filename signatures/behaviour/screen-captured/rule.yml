title: Takes a picture of the screen
description: >
    Ran a program that saves the screen, or read the frame buffer or the text of a console.
author: Vivarium
level: low
tags: [attack.collection, attack.t1113]
falsepositives:
    - Screenshot tools and tests of graphical programs.
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [xwd, scrot, maim, grim, gnome-screenshot, xfce4-screenshooter, mate-screenshot, spectacle, flameshot,
            fbgrab, fbcat, recordmydesktop, wf-recorder]
    magick:
        Program: [import, magick]
        Args|contains: '-window '
    recorder:
        Program: [ffmpeg, avconv, gst-launch-1.0]
        Args|contains: [x11grab, kmsgrab, fbdev, ximagesrc]
    library:
        Program|startswith: python
        Args|contains: [ImageGrab, pyautogui.screenshot, 'import mss']
    condition: tool or magick or recorder or library
---
title: Takes a picture of the screen
logsource: {product: linux, category: file_access}
detection:
    screen:
        Action: read
        TargetFilename|re: '^/dev/(fb|vcs[au]?)\d*$'
    condition: screen
