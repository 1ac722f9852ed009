$names = 'VirtualQuery', 'GetThreadTimes'
"Only the names: $names"
