description: Later confirms overtake a nack; then the connection drops while another is still overtaken
faults:
  - { fault: reorder-confirms, process: each, at: { publish: 20% }, for: 200ms }
  - { fault: nack, process: each, at: { publish: 20% } }
  - { fault: reorder-confirms, process: each, at: { publish: 70% }, for: 400ms, optional: true }
  - { fault: nack, process: each, at: { publish: 70% }, optional: true }
  - { fault: cut, process: each, at: { publish: 70% }, after: 250ms, optional: true }
