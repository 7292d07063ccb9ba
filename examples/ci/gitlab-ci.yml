# Gates a solver on the time that it prints, and requires the same answers from both revisions. Add it
# to .gitlab-ci.yml, and change the commands. It expects portbench's source in third_party/portbench,
# as a submodule for example.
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
    # A verdict of "Cannot tell" passes this job. Add --strict to make it fail.
    - >
      third_party/portbench/build/portbench gate --harness command
      --revisions "$CI_MERGE_REQUEST_DIFF_BASE_SHA" HEAD
      --build "make -j 4 solver" --program "./solver inputs/small.mesh"
      --metric 'Solve time: ([0-9.]+)' --same-output --out gate.md --out gate.xml
  artifacts:
    when: always
    paths: [gate.md]
    reports:
      junit: gate.xml
