description: Deliveries go missing on their way to the consumer
faults:
  - { fault: lose-delivery, process: each, at: { deliver: 30% } }
