# Add to .gitlab-ci.yml. On a runner with a GPU, take a CUDA image and leave PRESET out.
performance-gate:
  image: debian:12
  timeout: 30m
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
    PRESET: cpu
  before_script:
    - apt-get update -qq && apt-get install -y -qq git
  script:
    - scripts/gate.sh "$CI_MERGE_REQUEST_DIFF_BASE_SHA" HEAD -- --out gate.md --out gate.xml
  artifacts:
    when: always
    paths: [gate.md]
    reports:
      junit: gate.xml
