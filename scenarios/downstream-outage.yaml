description: The consumer's dependency fails, retries run out, and the dead letters are sent back once it has returned
faults:
  - { fault: dependency-outage, name: downstream, at: { deliver: 40% }, for: 1500ms }
  - { fault: redrive, at: healed }
env: { PIPELINE_DEAD_LETTERS: leave } # The built-in pipeline would move them to its failure table.
