heavyhandler:
  strict: true
