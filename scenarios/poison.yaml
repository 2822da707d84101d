description: Some messages can never be read
faults:
  - { fault: poison, process: each, at: { deliver: 30% }, count: 2 }
