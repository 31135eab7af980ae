- id: derive
  name: derive
  description: Check the matrix derivations in Markdown, LaTeX and notebooks.
  entry: derive check --force-exclude
  language: python
  files: '(?i)\.(md|markdown|qmd|rmd|tex|rnw|rst|ipynb)$'
  # One run sees every file, so a chapter that its root includes is reported once.
  require_serial: true
