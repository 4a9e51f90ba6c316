version: 2
project_name: lathe

builds:
  - main: ./cmd/lathe
    env: [CGO_ENABLED=0]
    flags: [-trimpath, -buildvcs=true]
    # The version comes from Go's own build information.
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]

archives:
  - files: [LICENSE, README.md, CHANGELOG.md, docs/*, examples/mandelbrot.ll]
    wrap_in_directory: true
    format_overrides:
      - goos: windows
        formats: [zip]

changelog:
  disable: true
