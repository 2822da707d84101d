description: The dead-letter queue is unbound just as messages fail
faults:
  - { fault: unbind, queue: dead-letter, at: { deliver: 20% }, for: 2s }
  - { fault: poison, at: { deliver: 20% }, count: 3 }
