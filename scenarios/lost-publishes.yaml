description: Publishes go missing on their way to the broker
faults:
  - { fault: lose-publish, process: each, at: { publish: 30% } }
