- id: ctrlvet
  name: ctrlvet
  description: Find bugs in Kubernetes controllers.
  language: golang
  entry: ctrlvet
  # A change to one file can cause a finding in another package, so the hook
  # checks every module. It runs on every commit, since pre-commit shows a hook
  # no deleted file, and the settings may give the baseline any name.
  pass_filenames: false
  always_run: true
