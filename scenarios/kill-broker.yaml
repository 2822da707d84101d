description: The broker is killed under load, with confirmed messages in its queues
faults:
  - { fault: kill-broker, at: { deliver: 40% }, backlog: 150ms }
