description: The broker closes a consumer's channel and leaves the connection up
faults:
  - { fault: close-channel, process: each, at: { ack: 30% } }
