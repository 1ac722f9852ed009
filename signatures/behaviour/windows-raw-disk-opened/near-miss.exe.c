// Asks only to read a disk that the guest does not have.
#include <windows.h>

int main(void)
{
    CloseHandle(CreateFileA("\\\\.\\PhysicalDrive9", GENERIC_READ, 0, NULL, OPEN_EXISTING, 0, NULL));
    return 0;
}
