# Pushing a tag such as v1.2.3 tests and packs once, then publishes those files. docs/contributing.md names the three tokens.
name: Release

on:
  push:
    tags: ['v*']

permissions:
  contents: read

jobs:
  pack:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@v2
      - name: Check that the tag names the package's version
        run: test "$GITHUB_REF_NAME" = "v$(node --print 'require("./package.json").version')"
      - name: Test
        run: .ci/run
      - name: Pack
        # With the repository's address, the listings can show the README's images and follow its links.
        run: |
          npm pkg set repository.type=git "repository.url=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"
          mkdir release
          npm pack --pack-destination release
          npx vsce package --no-dependencies --githubBranch "$GITHUB_REF_NAME" --out release/keyheat.vsix
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: release

  # One job for each, so that a failed one can be run again alone, and each sees only its own token.
  publish:
    name: Publish to ${{ matrix.target }}
    needs: pack
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        target: [marketplace, open-vsx, npm]
    steps:
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: actions/download-artifact@v4
        with:
          name: release
      - if: matrix.target == 'marketplace'
        run: npx --yes @vscode/vsce@3 publish --packagePath keyheat.vsix
        env:
          VSCE_PAT: ${{ secrets.VSCE_PAT }}
      - if: matrix.target == 'open-vsx'
        run: npx --yes ovsx@1 publish keyheat.vsix
        env:
          OVSX_PAT: ${{ secrets.OVSX_PAT }}
      - if: matrix.target == 'npm'
        run: |
          registry=$(npm config get registry)
          echo "${registry#https:}:_authToken=\${NPM_TOKEN}" > ~/.npmrc
          npm publish ./keyheat-*.tgz --access public
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
