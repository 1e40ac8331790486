#!/usr/bin/env bash
# Installs the programs that judge our output in tests, mostly from conda-forge, and prints the folder to put on PATH:
#
#   export PATH="$(scripts/install-tools.sh):$PATH"
#
# They go to $UMBRELLA_TOOLS, by default in the user's cache folder. A second run installs only what has changed.
set -euo pipefail

root=${UMBRELLA_TOOLS:-${XDG_CACHE_HOME:-${HOME:-/tmp}/.cache}/cdk8s-umbrella/tools}
mkdir -p "$root/bin"
root=$(cd "$root" && pwd)

# environment NAME PACKAGE...
environment() {
  local prefix=$root/$1
  shift
  [[ -f $prefix.packages && $(<"$prefix.packages") == "$*" ]] && return
  if ! command -v micromamba >/dev/null; then
    echo "install-tools.sh: micromamba is not on PATH. Install it, then run this again." >&2
    exit 1
  fi
  echo "Installing $*" >&2
  rm -rf "$prefix" "$prefix.packages"
  micromamba create --yes --quiet --root-prefix "$root/mamba" --prefix "$prefix" --channel conda-forge "$@" >&2
  echo "$*" >"$prefix.packages"
}

# link ENVIRONMENT SUFFIX PROGRAM...
link() {
  local prefix=$root/$1 suffix=$2 program
  shift 2
  for program; do ln -sf "$prefix/bin/$program" "$root/bin/$program$suffix"; done
}

environment current etcd=3.4.16 kubernetes-server=1.34.3 kubernetes-client=1.34.3 kubernetes-helm=4.2.0 \
  kustomize=5.8.1 flux=2.8.8 helmfile=1.5.2 opa=1.17.0
link current '' etcd kube-apiserver kube-controller-manager kubectl helm kustomize flux helmfile opa

environment oldest kubernetes-server=1.29.4 kubernetes-helm=3.19.0
link oldest -1.29 kube-apiserver kube-controller-manager
link oldest 3 helm

environment runtimes lua=5.1 redis-server=8 openssl=3
link runtimes '' lua redis-server openssl

environment images skopeo=1.22.0 crane=0.21.6
link images '' skopeo crane

environment shells zsh=5 fish=4
link shells '' zsh fish

# Unpacks packages of Debian's or Ubuntu's, which needs no root.
# debian NAME PATTERN_OF_PACKAGES PROGRAM...
debian() {
  local name=$1 prefix=$root/debian-$1 pattern=$2 package
  shift 2
  if ! command -v apt-get >/dev/null; then
    command -v "$1" >/dev/null || echo "install-tools.sh: there is no apt-get. Put $* on PATH yourself." >&2
    return
  fi
  if [[ ! -x $prefix/usr/bin/$1 ]]; then
    echo "Installing $name" >&2
    rm -rf "$prefix"
    mkdir -p "$prefix/lists/partial"
    local own=(-qq -o "Dir::State::Lists=$prefix/lists" -o "Dir::Cache=$prefix/cache" -o Debug::NoLocking=true)
    apt-get "${own[@]}" update >&2
    for package in $(apt-cache "${own[@]}" search --names-only "$pattern" | cut -d' ' -f1); do
      (cd "$prefix" && apt-get "${own[@]}" download "$package" >&2 && dpkg-deb --extract "$package"_*.deb .)
    done
    rm -rf "$prefix"/{lists,cache,*.deb}
  fi
  link "debian-$name/usr" '' "$@"
}

# conda-forge's Prometheus has no promtool. Debian's later releases have it in a package of its own.
debian prometheus '^(prometheus|promtool)$' promtool prometheus
debian registry '^docker-registry$' docker-registry

echo "$root/bin"
