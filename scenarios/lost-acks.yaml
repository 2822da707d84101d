description: A consumer's ack and a publisher's confirm go missing, and so does the very last ack
faults:
  - { fault: lose-ack, process: each, at: { ack: 20% }, optional: true }
  - { fault: lose-confirm, process: each, at: { confirm: 45% }, optional: true }
  - { fault: lose-ack, process: each, at: { ack: 100% }, optional: true }
  - { fault: resend, at: { ack: 60% }, optional: true } # With a feed, which no wire fault hits, in place of lose-confirm.
