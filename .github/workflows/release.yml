# A tag such as v0.2.0 builds a release, tries each executable on its own system, and publishes it.
# Started by hand, it stops before publishing.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - name: Allow Chrome's sandbox
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: npm test

  build:
    # Only a Mac can sign the macOS executables.
    runs-on: macos-15
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - name: Check that the tag is the package's version
        if: github.ref_type == 'tag'
        run: test "$GITHUB_REF_NAME" = "v$(jq -r .version package.json)"
      - name: Build, for the address in package.json or else for this repository's releases
        run: |
          address=$(jq -r .config.releaseUrl package.json)
          ORIEL_RELEASE_URL="${address:-$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/latest/download}" npm run release
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: dist/release
          compression-level: 0
          if-no-files-found: error

  smoke:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          name: release
          path: release
      - name: Allow Chrome's sandbox
        if: runner.os == 'Linux'
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: sh scripts/release/smoke.sh release

  publish:
    if: github.event_name == 'push'
    needs: [test, smoke]
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: write
    env:
      PRERELEASE: ${{ contains(github.ref_name, '-') }}
      HAS_NPM_TOKEN: ${{ secrets.NPM_TOKEN != '' }}
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: release
          path: release
      - name: Publish on GitHub
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" release/* --repo "$GITHUB_REPOSITORY" --generate-notes --prerelease="$PRERELEASE"
      - name: Publish on npm, the platforms' packages first
        if: env.HAS_NPM_TOKEN == 'true'
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          if [ "$PRERELEASE" = true ]; then tag=next; else tag=latest; fi
          for package in ./release/oriel-{linux,darwin}-*.tgz "./release/oriel-${GITHUB_REF_NAME#v}.tgz"; do
            npm publish "$package" --tag "$tag"
          done
