description: A disk alarm blocks the publishers
faults:
  - { fault: alarm, resource: disk, at: { publish: 30% }, for: 1500ms }
