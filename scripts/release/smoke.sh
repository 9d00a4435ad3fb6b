#!/bin/sh
# Installs the release in the folder $1 as a newcomer would, and checks that it opens and reads a page.
set -eu

release=$(cd "$1" && pwd)
work=$(mktemp -d)
export ORIEL_HOME="$work/home" ORIEL_INSTALL_DIR="$work/bin" ORIEL_RELEASE_URL="file://$release"
export PATH="$work/bin:$PATH"
trap 'oriel daemon stop; rm -rf "$work"' EXIT

sh "$release/install.sh"
oriel install --with-deps
oriel doctor
echo '<title>Smoke</title><button onclick="this.textContent += &quot;ed&quot;">Press</button>' >"$work/page.html"
oriel open "file://$work/page.html"
oriel click button
oriel snapshot | grep 'button "Pressed"'
oriel screenshot "$work/page.png"
oriel upgrade --check | grep 'up to date'
