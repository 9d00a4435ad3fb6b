#!/bin/sh
# Installs the oriel executable from a release, without root.
#
#   ORIEL_RELEASE_URL   the folder that holds the release's SHA256SUMS and archives
#   ORIEL_INSTALL_DIR   where to put the executable (default: ~/.local/bin)
#
# The script is one { } block, so a download that is cut short is a syntax error and runs nothing.
{
  set -eu

  # `npm run release` fills this in.
  default_release_url=''

  fail() {
    printf 'error: %s\n' "$1" >&2
    exit 1
  }

  has() {
    command -v "$1" >/dev/null 2>&1
  }

  pick_platform() {
    system=$(uname -s)
    machine=$(uname -m)
    case $system-$machine in
      Linux-x86_64 | Linux-amd64) platform=linux-x64 ;;
      Linux-aarch64 | Linux-arm64) platform=linux-arm64 ;;
      Darwin-arm64) platform=darwin-arm64 ;;
      Darwin-x86_64) platform=darwin-x64 ;;
      *) fail "there is no build for $system on $machine. Oriel runs on Linux and macOS, x64 and arm64; on Windows, use WSL." ;;
    esac
    # Under Rosetta, uname gives the wrong processor.
    if [ "$platform" = darwin-x64 ] && [ "$(sysctl -n sysctl.proc_translated 2>/dev/null)" = 1 ]; then
      platform=darwin-arm64
    fi
    if [ "$system" = Linux ] && ldd --version 2>&1 | grep -q musl; then
      fail "there is no build for Linux with musl, such as Alpine. Use a system with glibc, such as Debian."
    fi
  }

  download() {
    if has curl; then
      curl --fail --silent --show-error --location --connect-timeout 30 --speed-limit 1 --speed-time 30 \
        --output "$staging/$1" --url "$release_url/$1"
    else
      wget --no-verbose --tries=1 --timeout=30 -O "$staging/$1" -- "$release_url/$1"
    fi || fail "could not download $(echo "$release_url/$1" | sed 's|//[^/]*@|//|'). Check the network and ORIEL_RELEASE_URL. Nothing was installed."
  }

  sha256_of() {
    if has sha256sum; then sha256sum; else shasum -a 256; fi <"$1" | cut -d ' ' -f 1
  }

  fetch_executable() {
    download SHA256SUMS
    entry=$(tr -d '\r' <"$staging/SHA256SUMS" | grep -E "[0-9a-f]{64} [ *]oriel-[0-9A-Za-z.-]+-$platform\\.tar\\.gz\$" | head -n 1)
    [ -n "$entry" ] || fail "the release's SHA256SUMS lists no build for $platform. Check ORIEL_RELEASE_URL."
    archive=${entry##*[ *]}
    echo "Downloading $archive" >&2
    download "$archive"
    actual=$(sha256_of "$staging/$archive")
    case $entry in
      *"${actual:-none} "*) ;;
      *) fail "$archive has the SHA-256 $actual, and the release says ${entry%% *}. Try again, or check ORIEL_RELEASE_URL. Nothing was installed." ;;
    esac
    tar -xzof "$staging/$archive" -C "$staging" oriel || fail "could not unpack $archive. Check the free disk space. Nothing was installed."
    chmod 755 "$staging/oriel"
  }

  say_next_steps() {
    case ":$PATH:" in
      *":$folder:"*)
        first=$(command -v oriel)
        [ "$first" = "$folder/oriel" ] || printf '%s\n' "Another oriel comes first on your PATH: $first"
        ;;
      *)
        quoted=$(printf '%s' "$folder" | sed "s/'/'\\\\''/g")
        printf '%s\n' "Put it on your PATH, here and in your shell's start-up file:"
        case ${SHELL:-} in
          */fish) printf "  fish_add_path '%s'\\n" "$quoted" ;;
          *) printf "  export PATH='%s':\"\$PATH\"\\n" "$quoted" ;;
        esac
        ;;
    esac
    printf '%s\n' 'Next:' '  oriel install     (fetches Chrome, if you have none; on a bare Linux, add --with-deps)' '  oriel open URL'
  }

  release_url=${ORIEL_RELEASE_URL:-$default_release_url}
  release_url=${release_url%/}
  [ -n "$release_url" ] || fail "this copy of the script has no release address. Set ORIEL_RELEASE_URL to the folder that holds a release."
  pick_platform
  has curl || has wget || fail "curl or wget is needed. Install one, and try again."
  has sha256sum || has shasum || fail "sha256sum or shasum is needed to verify the download. Install one, and try again."

  folder=${ORIEL_INSTALL_DIR:-$HOME/.local/bin}
  case $folder in /*) folder=${folder%/} ;; \~/*) folder=$HOME/${folder#*/} ;; *) folder=$PWD/$folder ;; esac
  [ ! -d "$folder/oriel" ] || fail "$folder/oriel is a folder. Move it away, or set ORIEL_INSTALL_DIR."
  # Beside the destination, so that the last step is one rename.
  { mkdir -p "$folder" && staging=$(mktemp -d "$folder/.oriel-staging-$$-XXXXXX"); } ||
    fail "cannot write in $folder. Set ORIEL_INSTALL_DIR to a folder of yours."
  trap 'rm -rf "$staging"' EXIT
  trap 'exit 130' HUP INT TERM

  fetch_executable
  version=$("$staging/oriel" version --json=false </dev/null) || fail "the executable does not run on this machine. Nothing was installed."
  mv -f "$staging/oriel" "$folder/oriel"
  printf '%s\n' "Installed $version at $folder/oriel"
  say_next_steps
}
