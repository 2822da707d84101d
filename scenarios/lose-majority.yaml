description: Most nodes are killed at once, the leader among them
faults:
  - { fault: kill-broker, node: majority, at: { deliver: 30% }, backlog: 150ms }
spread: 2s
