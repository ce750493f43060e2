# shellcheck shell=bash
# What the scripts share: the cache, and two ways to get a distribution's packages.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/armlet

die() {
  echo "${0##*/}: $*" >&2
  exit 1
}

os_release() { # field
  # shellcheck source=/dev/null
  (source /etc/os-release && echo "${!1}")
}

need_apt() {
  command -v apt-get >/dev/null || die "this needs Debian or Ubuntu; docs/testing.md lists what to install elsewhere"
}

install_packages() { # package...
  need_apt
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing with apt-get: ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}"
}

# Calls `apt-get` on one suite and architecture of the machine's mirror. Its state is in the current folder, so it
# needs no root and leaves the machine's own package lists alone.
private_apt() { # suite architecture arguments...
  local mirror components=main
  # shellcheck disable=SC2016 # apt expands $(...) itself.
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' \
    "Release: $(os_release VERSION_CODENAME)" 'Component: main' | sed -n 1p)
  [[ $mirror ]] || die "apt has no source for $(os_release VERSION_CODENAME)"
  if [[ $(os_release ID) == ubuntu ]]; then # Its ordinary mirrors hold only x86.
    components='main universe'
    [[ $2 != arm* || $mirror == *ports* ]] || mirror=http://ports.ubuntu.com/ubuntu-ports
  fi
  mkdir -p lists/partial
  printf '%s\n' {deb,deb-src}" $mirror $1 $components" >sources.list
  apt-get -qq -o Dir::State::Lists="$PWD/lists" -o Dir::State::Status=/dev/null -o Dir::Cache="$PWD" \
    -o Dir::Etc::SourceList="$PWD/sources.list" -o Dir::Etc::SourceParts=/dev/null -o APT::Sandbox::User="$(id -un)" \
    -o APT::Architecture="$2" -o APT::Architectures="$2" -o APT::Update::Error-Mode=any "${@:3}"
}

# Runs a command in a scratch folder to fill $destination, unless the same command has already done so.
fill_cache() { # folder-in-the-cache command...
  destination=$cache/$1
  local stamp=$destination/.made-by
  [[ ! -f $stamp || $(<"$stamp") != "${*:2}" ]] || return 0
  need_apt
  mkdir -p "$destination"
  (
    flock 9
    [[ ! -f $stamp || $(<"$stamp") != "${*:2}" ]] || exit 0
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    cd "$scratch" || exit
    "${@:2}"
    echo "${*:2}" >"$stamp"
  ) 9>"$destination.lock"
}

# A command for fill_cache. A package may be a pattern of apt-patterns(7), for a name that varies between releases.
unpack_packages() { # suite architecture package...
  echo "Unpacking for $2 into $destination: ${*:3}"
  private_apt "$1" "$2" update
  private_apt "$1" "$2" download "${@:3}"
  local archive
  for archive in *.deb; do dpkg -x "$archive" "$destination"; done
}
