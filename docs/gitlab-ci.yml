# A job for .gitlab-ci.yml. Set HARSH_CRITIC_SOURCE to the git URL of harsh-critic, and use an
# image that has Rust as well as whatever your tests need.
harsh-critic:
  image: rust:latest
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    GIT_DEPTH: "0"
  before_script:
    - cargo install --locked --git "$HARSH_CRITIC_SOURCE" harsh-critic
    - git fetch origin "+refs/heads/$CI_DEFAULT_BRANCH:refs/remotes/origin/$CI_DEFAULT_BRANCH"
  script:
    - harsh-critic qa
    - harsh-critic before_commit
