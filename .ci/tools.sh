# shellcheck shell=bash
# Installs and starts what the tests use beyond Go and git. .ci/run sources it.

tools=${XDG_CACHE_HOME:-$HOME/.cache}/testplan-ci
mkdir -p "$tools/bin" "$tools/npm"
# Gradle comes last, since conda-forge brings a JDK of its own with it.
export PATH=$tools/bin:$tools/conda/bin:$PATH:/usr/sbin:$tools/gradle/bin

have() { command -v "$1" >/dev/null; }
as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }
postgres_bin() { find /usr/lib/postgresql -name initdb -printf '%h\n' 2>/dev/null | sort -V | tail -n 1; }

install_packages() {
  local missing=()
  have gcc && have g++ || missing+=(build-essential)
  have chromium || missing+=(chromium fonts-liberation)
  have systemd-analyze || missing+=(systemd)
  have promtool || missing+=(prometheus)
  have bwrap || missing+=(bubblewrap)
  have pgbouncer || missing+=(pgbouncer)
  have npm || missing+=(nodejs npm)
  have rustc || missing+=(rustc)
  have cargo || missing+=(cargo)
  have javac || missing+=(default-jdk-headless)
  have mvn || missing+=(maven)
  python3 -c 'import ensurepip' 2>/dev/null || missing+=(python3-venv)
  have pytest || missing+=(python3-pytest)
  [ -e /usr/share/java/junit4.jar ] || missing+=(junit4)
  [ -e /usr/share/java/junit-platform-console.jar ] || missing+=(junit5)
  [ -e /usr/include/gtest/gtest.h ] || missing+=(libgtest-dev)
  [ -n "$(postgres_bin)" ] || missing+=(postgresql)
  [ ${#missing[@]} = 0 ] && return
  as_root apt-get update -q
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -q -y --no-install-recommends "${missing[@]}"
}

# conda-forge has all but apidiff ready built. Without micromamba they are built from source, which is slow.
install_tools() {
  build_tool apidiff golang.org/x/exp/cmd/apidiff@v0.0.0-20261121134650-e1094eeca1b5
  if have micromamba; then
    [ -e "$tools/conda/complete" ] && return
    rm -rf "$tools/conda"
    micromamba create -q -y -p "$tools/conda" -c conda-forge \
      'golangci-lint>=2.12,<3' actionlint kubernetes-helm docker-compose
    touch "$tools/conda/complete"
    return
  fi
  build_tool golangci-lint github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2
  build_tool actionlint github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
  build_tool helm helm.sh/helm/v4/cmd/helm@v4.2.0
  build_tool docker-compose github.com/docker/compose/v5/cmd@v5.5.1
}

# Debian's Gradle is version 4, which has no support for JUnit 5.
install_gradle() {
  have gradle && return
  have micromamba || { echo "Install Gradle 8 or later, or micromamba."; return 1; }
  rm -rf "$tools/gradle"
  micromamba create -q -y -p "$tools/gradle" -c conda-forge 'gradle>=9,<10'
}

build_tool() {
  have "$1" && return
  GOBIN=$tools/built go install "$2"
  mv "$tools"/built/* "$tools/bin/$1"
}

install_npm_packages() {
  npm install --prefix "$tools/npm" --no-audit --no-fund --no-package-lock --ignore-scripts \
    @octokit/graphql-schema@16.0.0 @octokit/openapi@24.0.0 @octokit/openapi-webhooks@12.1.0 \
    @octokit/webhooks-examples@7.6.1 typescript@7.1.2 @types/node@26.6.12 prettier@3.10.3
  export TESTPLAN_TEST_NODE_MODULES=$tools/npm/node_modules
}

# Postgres refuses to run as root.
as_postgres() { if [ "$(id -u)" = 0 ]; then (cd / && runuser -u postgres -- "$@"); else "$@"; fi; }

stop_postgres() {
  as_postgres "$(postgres_bin)/pg_ctl" -D "$postgres_dir" -m immediate stop >/dev/null || true
  rm -rf "$postgres_dir"
}

start_postgres() {
  [ -z "${TESTPLAN_TEST_POSTGRES_URL:-}" ] || return 0
  postgres_dir=$(as_postgres mktemp -d /tmp/testplan-postgres.XXXXXX)
  trap stop_postgres EXIT
  as_postgres "$(postgres_bin)/initdb" -A trust -U postgres --locale=C -E UTF8 -D "$postgres_dir" >/dev/null
  local port
  for port in {25432..25441}; do
    if as_postgres "$(postgres_bin)/pg_ctl" -D "$postgres_dir" -l "$postgres_dir/log" -w start \
      -o "-p $port -k $postgres_dir -c listen_addresses=127.0.0.1 -c fsync=off -c max_connections=300"; then
      export TESTPLAN_TEST_POSTGRES_URL="postgres://postgres@127.0.0.1:$port/postgres?sslmode=disable"
      return
    fi
  done
  cat "$postgres_dir/log"
  return 1
}
