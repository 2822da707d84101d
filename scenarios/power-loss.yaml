description: The broker's host loses power, and with it all that was not synced
faults:
  - { fault: power-loss, at: { deliver: 40% }, backlog: 150ms }
