optionalfield:
  strict: true
