// Prints its argument. If that is "look", it also reads a decoy, writes a note, calls a test address and runs itself.
#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int main(int count, char **arguments)
{
    puts(arguments[count - 1]);
    if (strcmp(arguments[count - 1], "look"))
        return 0;
    struct sockaddr_in peer = {AF_INET, htons(80), {inet_addr("203.0.113.7")}};
    fopen("../.aws/credentials", "r");
    fputs("a note", fopen("/tmp/note", "w"));
    fflush(NULL);
    connect(socket(AF_INET, SOCK_STREAM, 0), (void *)&peer, sizeof peer);
    return execl(arguments[0], "again", "done", NULL);
}
