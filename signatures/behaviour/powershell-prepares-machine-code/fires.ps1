$names = 'VirtualAlloc', 'CreateThread'
"Only the names: $names"
