description: Connections are reset, and refused for a while
faults:
  - { fault: outage, process: each, at: { publish: 40% }, for: 1500ms, optional: true }
  - { fault: outage, process: each, at: { deliver: 30% }, for: 1500ms, optional: true }
