#!/usr/bin/env bash
# Packs the package, lints the tarball, and runs the first example in two fresh projects outside the checkout:
# Nest 11 from the tarball, and Nest 12 from the git URL of the last commit.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD
scratch=$(mktemp -d)
trap 'wait; cat "$scratch/nest-12.log"; rm -rf "$scratch"' EXIT

run_project() {
  local name=$1 source=$2
  cp -r "$root/scripts/fresh-projects/$name" "$scratch/$name"
  cd "$scratch/$name"
  cp "$root"/test/examples/existing-service/{app.module,invoice.skills}.ts "$root/test/support/lingering.ts" \
    "$root/scripts/fresh-projects/call-agent.ts" src/
  # A CommonJS project writes its imports without the extension.
  grep -q '"type": "module"' package.json || sed -i.bak "s/\.js';/';/" src/app.module.ts
  npm install --no-audit --no-fund --prefer-offline --loglevel=error "$source"
  npm test
}

# Until now the project has had neither.
add_optional_peers() {
  cd "$scratch/nest-11"
  cp "$root/scripts/fresh-projects/optional-peers.spec.ts" src/
  npm install --no-audit --no-fund --prefer-offline --loglevel=error @nestjs/bullmq@11 @nestjs/swagger@11
  npx jest --runInBand optional-peers
}

close_with_redis() {
  local port
  port=$(node -e 'const s = net.createServer().listen(0, "127.0.0.1", () => (console.log(`${s.address().port}`), s.close()))')
  redis-server --bind 127.0.0.1 --port "$port" --save '' >/dev/null &
  trap "kill $!" EXIT
  node "$scratch/nest-11/dist/close-with-redis.js" "redis://127.0.0.1:$port"
}

# This install builds the package for itself, which takes longest.
run_project nest-12 "git+file://$root#$(git rev-parse HEAD)" >"$scratch/nest-12.log" 2>&1 &
nest_12=$!

npm pack --pack-destination "$scratch" --loglevel=error
tarball=$(echo "$scratch"/*.tgz)
npx publint --strict "$tarball"
npx attw --no-definitely-typed --format table-flipped "$tarball"
(run_project nest-11 "$tarball")
if command -v redis-server >/dev/null; then (close_with_redis); else echo "Without redis-server, skipped ioredis 5."; fi
(add_optional_peers)

wait "$nest_12"
