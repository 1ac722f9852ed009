// Asks for a disk that the guest does not have, and writes nothing.
#include <windows.h>

int main(void)
{
    CloseHandle(CreateFileA("\\\\.\\PhysicalDrive9", GENERIC_WRITE, 0, NULL, OPEN_EXISTING, 0, NULL));
    return 0;
}
