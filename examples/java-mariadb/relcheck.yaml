messages: 100
broker: { definitions: ../definitions.json }
setup: ./run Database
processes:
  points:
    run: ./run Points
  shop:
    run: ./run Shop ${RELCHECK_MESSAGES}
    load: true
ledgers:
  accepted: { url: '${DATABASE_URL}', sql: select id from orders }
  pending: { url: '${DATABASE_URL}', sql: select order_id from outbox where not sent }
  applied: { url: '${DATABASE_URL}', sql: select order_id from points } # The effects, not the dedup table.
