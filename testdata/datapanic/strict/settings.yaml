datapanic:
  strict: true
