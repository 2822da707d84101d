description: The broker is restarted gracefully under load
faults:
  - { fault: restart-broker, at: { deliver: 40% }, backlog: 150ms }
