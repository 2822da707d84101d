description: The consumer is killed with an effect done and its ack still on the way, so only a dedup record that lasts will do
faults:
  - { fault: lose-ack, process: each, at: { ack: 40% } }
  - { fault: kill-process, process: each, at: { ack: 40% } }
