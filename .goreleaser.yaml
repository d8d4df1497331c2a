# The parsers need cgo, so another target needs a C cross-compiler. To build the archive:
#   goreleaser release --snapshot --clean
version: 2
project_name: testplan
before:
  hooks:
    - sh -c 'deploy/licenses.sh > LICENSES.txt'
builds:
  - main: ./cmd/testplan
    env: [CGO_ENABLED=1]
    targets: [linux_amd64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/testplan/testplan/internal/cli.release={{ .Version }}"]
archives:
  - files: [LICENSE, LICENSES.txt, THIRD_PARTY_NOTICES.md, README.md, CONTRIBUTING.md, "docs/*.md", "docs/**/*", "deploy/systemd/*"]
changelog:
  disable: true
