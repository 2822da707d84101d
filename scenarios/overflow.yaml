description: The work queue reaches its length limit
faults:
  - { fault: overflow, at: { publish: 10% } }
allow: [parked]
