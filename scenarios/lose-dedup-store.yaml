description: The process that holds the dedup keys is killed, and then duplicates arrive
faults:
  - { fault: lose-ack, at: { ack: 40% } }
  - { fault: kill-process, target: dedup-store, at: { ack: 40% } }
