description: The consumer is killed again and again, each time at another point of handling a message
faults:
  - { fault: kill-process, process: each, at: { ack: 8% }, times: 12, every: 7%, midMessage: true }
  - { fault: kill-process, process: each, at: { ack: 92% }, optional: true } # At the ack itself, for an effect that follows it.
spread: 3s
allow: [parked] # Each kill counts against the delivery limit of every message in hand.
env: { PIPELINE_DOWNSTREAM_MS: 10 } # The built-in pipeline's effect takes time, as a real one does.
