certutil -hashfile notes.txt SHA256
regsvr32 /s viewer.dll
