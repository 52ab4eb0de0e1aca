# Maven runs this before it compiles the tests. It fetches the suite and, where the machine has none, Node,
# and puts the suite's Java classes among those of the tests: Maven cannot depend on a jar that it has yet to build.
# Usage: sh outbox-conformance.sh MAVEN_HOME TEST_CLASSES
set -eu
cd "$(dirname "$0")"
mkdir -p .outbox/bin

version=v22.20.0
name=node-$version-$(uname -s | tr A-Z a-z)-$(uname -m | sed 's/x86_64/x64/; s/aarch64/arm64/')
new_enough='const [major, minor] = process.versions.node.split("."); process.exit(major * 100 + +minor < 2019 ? 1 : 0)'
if [ -n "${NODE_DOWNLOAD_ROOT:-}" ] || ! { command -v npm && node -e "$new_enough"; } >/dev/null 2>&1; then
  if [ ! -d ".outbox/$name" ]; then
    url=${NODE_DOWNLOAD_ROOT:-https://nodejs.org/dist/}$version/$name.tar.gz
    curl --fail --silent --show-error --location --output .outbox/node.tar.gz "$url" ||
      { echo "Could not fetch $url. Install Node 20.19 or later, or set NODE_DOWNLOAD_ROOT." >&2; exit 1; }
    tar -C .outbox -xzf .outbox/node.tar.gz
  fi
  PATH=$PWD/.outbox/$name/bin:$PATH
fi
# The test looks here for both. The architecture rules need Maven, and a wrapper's is on no path.
ln -sf "$(command -v node)" "$1/bin/mvn" .outbox/bin/

cmp -s package-lock.json node_modules/.outbox-lock || { npm ci && cp package-lock.json node_modules/.outbox-lock; }
node node_modules/outbox-conformance/dist/conformance/cli/main.js install-java --with "$1/bin/mvn" --classes "$2"
