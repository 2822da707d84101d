description: The broker freezes, and then carries on
faults:
  - { fault: pause-broker, at: { publish: 40% }, for: 2500ms }
