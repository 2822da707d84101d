description: The publisher's node is cut off from the others, and its clients stay with it
faults:
  - { fault: partition, node: client, clients: minority, at: { publish: 30% }, for: 4s }
spread: 2s
