description: A memory alarm blocks the publishers
faults:
  - { fault: alarm, resource: memory, at: { publish: 30% }, for: 1500ms }
