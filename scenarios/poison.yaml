description: Some messages can never be read
faults:
  - { fault: poison, at: { deliver: 30% }, count: 2 }
