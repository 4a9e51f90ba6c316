version: "2"

linters:
  default: standard
  enable:
    - errorlint
    - misspell
    - nolintlint
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    misspell:
      ignore-rules: [rela]
  exclusions:
    presets:
      - std-error-handling

formatters:
  enable:
    - gofmt
