# shellcheck shell=bash
# Sourced by scripts/test: the real clients that server/tests/gateways/ runs.

install_packages python3-venv zip libmagic1 netbase perl \
    libglib2.0-0 libhyperscan5 libicu72 libluajit-5.1-2 libsodium23 libsqlite3-0 libunwind8 \
    libdb5.3 libnsl2 libsasl2-2 libicapapi5

# Installing these would start their services, and Postfix would replace the system's mail server. So they are only unpacked.
export VIVARIUM_TEST_GATEWAY_ROOT=${tools:?}/gateway-debs-1
if [ ! -e "$VIVARIUM_TEST_GATEWAY_ROOT/done" ]; then
    (
        debs=$(mktemp -d)
        trap 'rm -rf "$debs"' EXIT
        cd "$debs" && mkdir lists || exit
        # Lists of its own, since the system's may be stale, and only root can renew them.
        apt=(apt-get -qq -o Dir::State::Lists="$debs/lists" -o Dir::Cache="$debs" -o APT::Sandbox::User="$(id -un)")
        "${apt[@]}" update || true
        "${apt[@]}" download rspamd c-icap postfix swaks || exit
        rm -rf "$VIVARIUM_TEST_GATEWAY_ROOT"
        mkdir -p "$VIVARIUM_TEST_GATEWAY_ROOT"
        for deb in *.deb; do
            dpkg-deb --extract "$deb" "$VIVARIUM_TEST_GATEWAY_ROOT" || exit
        done
    ) >&2 < /dev/null || fail "could not unpack rspamd, c-icap, postfix and swaks"
    touch "$VIVARIUM_TEST_GATEWAY_ROOT/done"
fi

# Without their dependencies: the clients are small parts of large packages. What those parts import is listed.
export VIVARIUM_TEST_GATEWAY_PYTHON=$tools/gateway-python-1/bin/python
if [ ! -e "$tools/gateway-python-1/done" ]; then
    /usr/bin/python3 -m venv --clear "$tools/gateway-python-1"
    "$tools/gateway-python-1/bin/pip" install --quiet --no-deps --use-pep517 \
        sandboxapi==1.7.1 requests==2.34.2 certifi==2026.10.19.post1 charset-normalizer==3.5.3 idna==3.22 urllib3==2.8.1 \
        peekabooav==2.1 schema==0.7.8 oletools==0.60.2 olefile==0.47 colorclass==2.2.2 pyparsing==3.3.4 \
        python-magic==0.4.27 yara-python==4.5.4 \
        misp-modules==3.1.1 psutil==7.2.2 pymisp==3.0.0 python-dateutil==4.0.0 deprecated==1.3.1 wrapt==2.5.2 >&2
    touch "$tools/gateway-python-1/done"
fi
