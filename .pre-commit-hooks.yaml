- id: statecert
  name: statecert
  description: Verifies the state machines in a folder when a model changes.
  entry: statecert --verify
  # The whole folder, as a change in one file can break a property that another file states.
  args: [.]
  pass_filenames: false
  language: python
  files: (?i)\.(sysml|scxml|mmd|mermaid|puml|plantuml)$
