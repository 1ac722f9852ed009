// The monitor's kernel side, compiled as one object so that the probe families share their maps.
#include "record.h"
#include "paths.h"
#include "copies.h"

#include "files.h"
#include "guard.h"
#include "hiding.h"
#include "memory.h"
#include "processes.h"
#include "scripts.h"
#include "sockets.h"
#include "waits.h"
#include "windows.h"

// The kernel lends its tracing helpers only to programs that are also offered under the GPL.
char LICENSE[] SEC("license") = "Dual MIT/GPL";
