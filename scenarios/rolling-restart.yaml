description: Every node is restarted in turn, under load
nodes: 3
faults:
  - { fault: restart-broker, node: each, at: { publish: 5% } }
spread: 12s
