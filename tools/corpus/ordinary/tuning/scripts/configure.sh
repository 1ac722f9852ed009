#!/bin/sh
# Finds out what the compiler and the C library offer.
: > config.h
for header in unistd.h sys/epoll.h zlib.h; do
    printf '#include <%s>\nint main(void) { return 0; }\n' $header > conftest.c
    if ${CC:-cc} -o conftest conftest.c 2> /dev/null && ./conftest; then
        echo "#define HAVE_$(echo $header | tr 'a-z/.' 'A-Z__') 1" >> config.h
    fi
    rm -f conftest conftest.c
done
echo "#define BUILD_HOST \"$(uname -sm), $(nproc) CPUs\"" >> config.h
cat config.h
