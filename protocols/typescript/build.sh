#!/usr/bin/env bash
# Type-checks and compiles the npm package into a folder beside the tools that ./dev installs. It holds no program yet.
set -euo pipefail
cd "$(dirname "$0")/../.."
package=target/node/node_modules/aquarium-desktop
rm -rf $package
mkdir -p $package
cp -r protocols/typescript/{src,package.json,tsconfig.json} LICENSE-MIT LICENSE-APACHE $package
target/node/node_modules/.bin/tsc -p $package
rm -r $package/{src,tsconfig.json}
