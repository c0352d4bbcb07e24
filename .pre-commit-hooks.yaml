- id: refree
  name: refree
  description: Check translations for broken placeholders, tags, numbers and terms.
  language: python
  entry: refree check --rules-only
  # A changed source affects other files, and most JSON, XML or YAML files hold no translations.
  # So the inputs come from `args`, or from the setting `inputs`.
  pass_filenames: false
  always_run: true
