description: Confirms come late, past the publisher's timeout
faults:
  - { fault: delay-confirms, process: each, at: { confirm: 30% }, for: 3s }
