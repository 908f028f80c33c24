# Shared by scripts/run and scripts/test: install what is missing, and say so first.
# Sourced, with ROOT set to the checkout. Works on the bash 3.2 of macOS.

VENV=$ROOT/.venv
CONDA_DIR=$ROOT/.conda

say() { printf '%s\n' "$*" >&2; }
fail() { say "$*"; exit 1; }

# have PROGRAM...: is any of them installed?
have() {
    local program
    for program; do
        PATH=$PATH:$CONDA_DIR/bin:/usr/sbin command -v "$program" >/dev/null && return
    done
    return 1
}

find_python() {
    local python
    for python in "$VENV/bin/python" "$CONDA_DIR/bin/python" python3 python3.{14,13,12,11}; do
        if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            PYTHON=$(command -v "$python")
            return
        fi
    done
    fail "Thumbsite needs Python 3.11 or later on PATH."
}

can_use_apt() {
    have apt-get && { [ "$(id -u)" = 0 ] || sudo -n true 2>/dev/null || { [ -t 0 ] && sudo -v; }; }
}

# apt_install PACKAGE...: remove nothing, and neither start nor enable a service.
apt_install() {
    local sudo=sudo
    [ "$(id -u)" = 0 ] && sudo=
    $sudo sh -eu -s -- "$@" <<'AS_ROOT'
units() { find /etc/systemd/system -path '*.wants/*' 2>/dev/null; find /etc/rc2.d -name 'S*'; }
before=$(units) || true
policy=/usr/sbin/policy-rc.d
if [ ! -e $policy ]; then
    trap 'rm -f $policy' EXIT
    trap 'exit 1' HUP INT TERM
    printf '#!/bin/sh\nexit 101\n' >$policy
    chmod 755 $policy
fi
apt-get update -qq </dev/null
DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends --no-remove "$@" </dev/null >/dev/null
for link in $(units | grep -vxF "$before"); do
    case $link in
        /etc/rc2.d/*) update-rc.d "${link#/etc/rc2.d/S??}" disable ;;
        *) rm -f "$link" ;;
    esac
done
AS_ROOT
}

conda_install() {
    local conda action=create
    conda=$(command -v micromamba || command -v conda)
    [ -d "$CONDA_DIR/conda-meta" ] && action=install
    "$conda" $action --yes --quiet --prefix "$CONDA_DIR" --override-channels -c conda-forge "$@"
}

# need APT CONDA BREW: the packages that supply one missing thing.
need() {
    APT="$APT $1"
    CONDA="$CONDA $2"
    BREW="$BREW $3"
}

install_programs() {
    APT='' CONDA='' BREW=''
    have mariadbd mysqld || need "mariadb-server-core mariadb-client-core" mysql-server mysql
    if have mariadbd && ! have my_print_defaults; then # mariadb-install-db calls it.
        need mariadb-client-core mysql-server mariadb
    fi
    case " $* " in *[\ =]postgres\ *) # From `--database postgres`. Debian keeps it off the PATH.
        have postgres /usr/lib/postgresql/*/bin/postgres || need postgresql postgresql postgresql ;;
    esac
    have redis-server valkey-server || need redis-server redis-server redis
    "$PYTHON" -c 'import ensurepip' 2>/dev/null || need "$(python_package venv)" python=3.11 python
    if ! "$VENV/bin/python" -c 'import MySQLdb' 2>/dev/null; then # pip will compile it.
        have cc || need "gcc libc6-dev" c-compiler ""
        have pkg-config || need pkg-config pkg-config pkgconf
        # conda's client library needs conda's OpenSSL, and so a Python from conda too.
        with_conda pkg-config --exists mysqlclient 2>/dev/null ||
            pkg-config --exists libmariadb 2>/dev/null ||
            need libmariadb-dev "mysql-devel openssl zlib zstd python=3.11" mysql
        [ -f "$("$PYTHON" -c 'import sysconfig as s; print(s.get_path("include"))')/Python.h" ] ||
            need "$(python_package dev)" python=3.11 python
    fi
    [ -n "$APT" ] || return 0
    if can_use_apt; then
        say "Installing with apt:$APT"
        apt_install $APT
    elif have micromamba conda; then
        say "Installing from conda-forge into $CONDA_DIR:$CONDA"
        conda_install $CONDA
        find_python
    elif have apt-get; then
        fail "Run this as root, then try again: apt-get install --no-install-recommends$APT"
    elif have brew || [ "$(uname)" = Darwin ]; then
        fail "Run this, then try again: brew install$BREW"
    elif have dnf; then
        fail "Run this, then try again:" \
            "sudo dnf install mariadb-server mariadb-devel valkey gcc pkgconf python3-devel"
    else
        fail "Install micromamba, or your system's equivalents of these Debian packages:$APT"
    fi
}

python_package() {
    "$PYTHON" -c "import sys; print('python3.%d-$1' % sys.version_info.minor)"
}

# install_test_programs [PYTEST ARGUMENT...]
# The tests that need one of these skip without it, so a failure here is only a warning.
install_test_programs() {
    local pair package missing=''
    for pair in chromium:chromium wrk:wrk msgfmt:gettext nginx:nginx \
        rabbitmq-server:rabbitmq-server promtool:prometheus; do
        package=${pair#*:}
        # Ubuntu has Chromium only as a snap.
        [ "$package" = chromium ] && grep -qs '^ID=ubuntu' /etc/os-release && continue
        have "${pair%:*}" || missing="$missing $package"
    done
    case " $* " in *" --firefox "*) have firefox firefox-esr || missing="$missing firefox-esr" ;; esac
    case " $* " in *" --clients "*) have npm || missing="$missing npm" ;; esac
    [ -n "$missing" ] || return 0
    if can_use_apt; then
        say "Installing with apt, for the tests:$missing"
        apt_install $missing && return
    fi
    say "Some tests will be skipped, because these are not installed:$missing"
}

# with_conda COMMAND...: run it with the compiler and libraries in .conda, if there are any.
with_conda() {
    if [ -d "$CONDA_DIR" ]; then
        PATH=$PATH:$CONDA_DIR/bin PKG_CONFIG_PATH=$CONDA_DIR/lib/pkgconfig \
            LDFLAGS="-Wl,-rpath,$CONDA_DIR/lib" PIP_NO_CACHE_DIR=1 "$@"
    else
        "$@"
    fi
}

# install_requirements FILE: make .venv, and run pip when the pins have changed.
install_requirements() {
    local stamp=$VENV/$1.installed pins
    pins=$(cat "$ROOT"/requirements*.txt | cksum)
    [ "$(cat "$stamp" 2>/dev/null)" = "$pins" ] && return
    say "Installing $1 into $VENV"
    [ -x "$VENV/bin/pip" ] || "$PYTHON" -m venv "$VENV"
    with_conda "$VENV/bin/python" -m pip install --quiet --disable-pip-version-check -r "$ROOT/$1"
    echo "$pins" >"$stamp"
}

find_python
install_programs "$@"
