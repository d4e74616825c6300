noopwrite:
  strict: true
