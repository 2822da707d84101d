description: Connections are cut, and cut again while the clients set up once more
faults:
  - { fault: cut, process: each, at: { deliver: 20% }, optional: true }
  - { fault: cut, at: recovery, times: 3, every: 2, optional: true }
  - { fault: cut, process: each, at: { publish: 70% }, optional: true }
  - { fault: cut, at: recovery, times: 3, every: 2, optional: true }
spread: 1s
allow: [parked] # Each cut counts against the delivery limit of every message in hand.
