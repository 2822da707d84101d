description: The node that leads the work queue is killed under load
nodes: 3
faults:
  - { fault: kill-broker, node: leader, at: { deliver: 30% }, backlog: 150ms }
spread: 2s
