description: A TTL runs out while the consumer is away
faults:
  - { fault: expire, at: { publish: 10% } }
allow: [parked]
