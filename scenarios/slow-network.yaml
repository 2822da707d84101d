description: Every frame is late, by a varying time
faults:
  - { fault: latency, at: { publish: 20% }, delay: 100ms, jitter: 100ms, for: 1500ms }
