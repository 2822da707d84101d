description: Consumers and producers get SIGTERM with messages in hand
faults:
  - {
      fault: kill-process,
      signal: SIGTERM,
      process: each,
      at: { ack: 20% },
      times: 2,
      every: 20%,
      midMessage: true,
      optional: true,
    }
  - { fault: kill-process, signal: SIGTERM, process: each, at: { publish: 70% }, optional: true }
spread: 1s
