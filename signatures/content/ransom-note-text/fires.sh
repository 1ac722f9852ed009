#!/bin/sh
echo 'Decoy: your files have been encrypted. Send 0 bitcoin to nobody@mail.example.' > /tmp/note
exit 0
