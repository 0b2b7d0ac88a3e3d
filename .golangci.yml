version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - misspell
    - nolintlint
    - unconvert
  exclusions:
    presets: [std-error-handling]
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    # Imports run one way: handlers -> steps -> store and clients -> task.
    depguard:
      rules:
        runner:
          files: ["${base-path}/runner/**", "${base-path}/agents/**", "!$test"]
          deny:
            - {pkg: gorm.io, desc: runners never see the database}
            - {pkg: database/sql, desc: runners never see the database}
            - {pkg: pilotfish/app/store, desc: runners never see the database}
        gin:
          files: ["$all", "!${base-path}/handlers/**"]
          deny:
            - {pkg: github.com/gin-gonic, desc: only handlers use gin}
        handlers:
          files:
            - $all
            - "!$test"
            - "!${base-path}/handlers/**"
            - "!${base-path}/app/{cmd,server,demo,e2e}/**"
          deny:
            - {pkg: pilotfish/handlers, desc: only the wiring imports handlers}
        below-the-steps:
          files:
            - "${base-path}/app/{store,github,slack,config,markdown}/**"
            - "${base-path}/{runner,agents}/**"
            - "!$test"
          deny:
            - {pkg: pilotfish/app/flow/intake, desc: the steps import this package}
            - {pkg: pilotfish/app/flow/dispatch, desc: the steps import this package}
            - {pkg: pilotfish/app/flow/publish, desc: the steps import this package}
            - {pkg: pilotfish/app/flow/report, desc: the steps import this package}
            - {pkg: pilotfish/app/flow/inbox, desc: the steps import this package}
        task:
          files: ["${base-path}/app/task/**", "!$test"]
          deny:
            - {pkg: os, desc: app/task does no I/O}
            - {pkg: net$, desc: app/task does no I/O}
            - {pkg: net/http, desc: app/task does no I/O}
            - {pkg: log, desc: app/task does no I/O}
            - {pkg: database/sql$, desc: app/task does no I/O}
            - {pkg: gorm.io, desc: app/task does no I/O}
            - {pkg: github.com/riverqueue, desc: app/task does no I/O}
            - {pkg: pilotfish/app/store, desc: app/task does no I/O}
            - {pkg: pilotfish/app/clients/github, desc: app/task does no I/O}
            - {pkg: pilotfish/app/clients/slack, desc: app/task does no I/O}
        fakes:
          files: ["$all", "!$test", "!${base-path}/app/{fake,demo,e2e,testenv}/**", "!**/clitest/**"]
          deny:
            - {pkg: pilotfish/app/demo/fake, desc: stand-ins are for tests and the demo}

formatters:
  enable: [gofmt, goimports]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
