#!/bin/sh
printf '#!/bin/sh\necho hello\n' > 'notes.txt '
chmod +x 'notes.txt '
'./notes.txt '
