#!/usr/bin/env bash
# Installs the peers and the packages that the benchmark measures on, under $1.
# It needs Go, Node.js with npm, Python 3 with pip, Cargo and micromamba.
set -euo pipefail
mkdir -p "$1" && cd "$1"

# step NAME runs the function of that name in an empty folder of that name, once.
step() {
  [ -e "$1.done" ] && return
  echo "preparing $1" >&2
  chmod -R u+w "$1" 2>/dev/null || true
  rm -rf "$1" && mkdir "$1" && (cd "$1" && "$1") >&2
  touch "$1.done"
}

peers() {
  npm install --prefix . --no-audit --no-fund --loglevel=error typescript@5.9.3 typescript-language-server@4.4.1 pyright@1.1.414
  micromamba create --quiet --yes --prefix "$PWD/conda" --channel conda-forge rust=1.95.0 rust-src=1.95.0 ripgrep
  # With its top manifest, rust-analyzer would download the standard library's dependencies.
  cp -R conda/lib/rustlib/src/rust/library rust-library && rm rust-library/Cargo.toml
  GOBIN="$PWD/bin" go install golang.org/x/tools/gopls@v0.23.0
}

rxjs() {
  tar -xzf "$(npm pack --silent rxjs@7.8.1)" --strip-components=1 package/src && rm ./*.tgz src/tsconfig.*.json src/Rx.global.js
  echo '{"compilerOptions": {"strict": true, "target": "esnext", "moduleResolution": "bundler", "types": []}, "include": ["src"]}' >tsconfig.json
}

jinja2() {
  python3 -m pip install --quiet --no-compile --target .deps jinja2==3.1.6 markupsafe==3.0.2 && mv .deps/jinja2 .
  echo '{"include": ["jinja2"], "extraPaths": [".deps"], "pythonVersion": "3.11"}' >pyrightconfig.json
}

regex-syntax() {
  cargo init --quiet --vcs none --name fetch fetch
  (cd fetch && cargo add --quiet regex-syntax@=0.6.27 && cargo vendor --quiet)
  mv fetch/vendor/regex-syntax/{src,Cargo.toml} . && rm -r fetch
  mkdir .cargo && printf '[build]\ntarget-dir = ".target"\n' >.cargo/config.toml
}

go-sdk() {
  go mod download github.com/modelcontextprotocol/go-sdk@v1.8.0
  cp -R "$(go env GOMODCACHE)/github.com/modelcontextprotocol/go-sdk@v1.8.0/." . && chmod -R u+w . && go mod download
}

cpython() {
  local here=$PWD
  cd "$(python3 -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')"
  find . -name '*.py' -not -path './site-packages/*' | tar -cf - -T - | tar -xf - -C "$here"
}

tenfold() { for i in 0 1 2 3 4 5 6 7 8 9; do cp -R ../cpython "copy$i"; done; }

for name in peers rxjs jinja2 regex-syntax go-sdk cpython tenfold; do step "$name"; done
