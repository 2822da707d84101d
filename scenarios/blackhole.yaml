description: Connections go silent, with no FIN
faults:
  - { fault: blackhole, process: each, at: { publish: 30% }, optional: true }
  - { fault: blackhole, process: each, at: { deliver: 20% }, optional: true }
