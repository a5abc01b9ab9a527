# Without always_run, pre-commit and prek skip a commit that only deletes files.
# Without verbose, they hide the warnings of a run that passes.
- id: harsh-critic
  name: harsh-critic
  description: Refuses a commit of unfinished work.
  entry: harsh-critic before_commit
  language: rust
  stages: [pre-commit]
  pass_filenames: false
  always_run: true
  verbose: true

- id: harsh-critic-commit-msg
  name: harsh-critic (message)
  description: Refuses a commit message that admits to untested work.
  entry: harsh-critic commit_msg
  language: rust
  stages: [commit-msg]
  always_run: true
  verbose: true

- id: harsh-critic-pre-push
  name: harsh-critic (push)
  description: Judges the commits being pushed.
  entry: harsh-critic before_push
  language: rust
  stages: [pre-push]
  pass_filenames: false
  always_run: true
  verbose: true
