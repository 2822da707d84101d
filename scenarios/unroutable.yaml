description: Some publishes match no binding
faults:
  - { fault: unroutable, process: each, at: { publish: 30% }, count: 3 }
allow: [parked] # An alternate exchange may keep them.
