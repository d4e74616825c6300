requeue:
  strict: true
