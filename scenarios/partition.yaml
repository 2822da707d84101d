description: The leader is cut off from the other nodes, first with its links reset and then with them silent
faults:
  - { fault: partition, links: reset, at: { publish: 5% }, for: 1500ms }
  - { fault: partition, links: silent, at: { publish: 50% }, for: 9s }
spread: 6s
