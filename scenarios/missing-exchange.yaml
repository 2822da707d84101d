description: A publish names a missing exchange, so the broker closes the channel and leaves the connection up
faults:
  - { fault: close-channel, process: each, at: { publish: 30% } }
