description: The broker refuses some publishes
faults:
  - { fault: nack, process: each, at: { publish: 30% }, count: 3 }
