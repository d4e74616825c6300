- id: ctrlvet
  name: ctrlvet
  description: Find faults in Kubernetes controllers.
  language: golang
  entry: ctrlvet
  args: [./...]
  # A change to one file can cause a finding in another package, so the hook
  # checks the whole module, and runs for whatever can change the verdict.
  pass_filenames: false
  files: (\.go|(^|/)go\.(mod|work)|(^|/)\.ctrlvet(\.yaml|-baseline))$
