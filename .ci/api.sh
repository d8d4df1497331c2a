#!/usr/bin/env bash
# Fails if the exported API would break a program that was written against a release.
set -euo pipefail
cd "$(dirname "$0")/.."

# The commit of each release.
releases=(811a7bb)

module=$(go list -m)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

for release in "${releases[@]}"; do
  if ! git cat-file -e "$release^{commit}" 2>/dev/null; then
    echo "This clone lacks release $release. Run: git fetch --unshallow" >&2
    exit 1
  fi
  mkdir "$scratch/$release"
  git archive "$release" | tar -x -C "$scratch/$release"
  (cd "$scratch/$release" && apidiff -m -w "$scratch/$release.api" "$module")
  broken=$(apidiff -m -incompatible "$scratch/$release.api" "$module" 2>"$scratch/log") || {
    cat "$scratch/log" >&2
    exit 1
  }
  if [ -n "$broken" ]; then
    printf 'These changes break programs written against release %s:\n%s\n' "$release" "$broken" >&2
    exit 1
  fi
done
