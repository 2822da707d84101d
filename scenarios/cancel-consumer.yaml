description: The broker cancels the consumer
faults:
  - { fault: cancel-consumer, process: each, at: { deliver: 10% } }
