#!/bin/sh
# Prints the licence and notice files of Go and of every module linked into testplan.
# The release archive and the image carry the result as LICENSES.txt.
set -eu
cd "$(dirname "$0")/.."

{
  echo "go $(go env GOROOT)"
  go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}} {{.Dir}}{{end}}{{end}}' ./cmd/testplan | sort -u
} | while read -r module dir; do
  find "$dir" -maxdepth 1 -type f ! -name '*.go' \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) | sort |
    while read -r file; do
      printf '\n======== %s: %s\n\n' "$module" "${file##*/}"
      cat "$file"
    done
done
