# Gates each merge request as the repository's portbench.json says. Add it to .gitlab-ci.yml. It expects
# portbench's source in third_party/portbench, as a submodule for example.
performance-gate:
  image: debian:12
  timeout: 30m
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
    GIT_SUBMODULE_STRATEGY: normal
  before_script:
    - apt-get update -qq && apt-get install -y -qq git
    # run.sh installs portbench's packages and builds it. With --help, it then runs no benchmark.
    - third_party/portbench/scripts/run.sh --help
  script:
    - >
      third_party/portbench/build/portbench gate --base "$CI_MERGE_REQUEST_DIFF_BASE_SHA"
      --out gate.md --out gate.xml
  artifacts:
    when: always
    paths: [gate.md]
    reports:
      junit: gate.xml
