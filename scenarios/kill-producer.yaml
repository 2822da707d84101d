description: The producer is killed with publishes still on their way, and again before their confirms have come
faults:
  - { fault: lose-publish, process: each, at: { publish: 20% } }
  - { fault: kill-process, process: each, at: { publish: 20% } }
  - { fault: delay-confirms, process: each, at: { publish: 60% }, for: 300ms, optional: true }
  - { fault: kill-process, process: each, at: { publish: 60% }, after: 100ms, optional: true }
spread: 1s
allow: [parked] # Where the producer consumes too, a delivery limit may dead-letter what it held.
