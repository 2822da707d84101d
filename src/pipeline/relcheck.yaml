# The built-in pipeline is an ordinary app: relcheck knows nothing of it beyond this file.
messages: 1000
id: property:correlationId
processes:
  points:
    run: '"${PIPELINE_NODE}" "${PIPELINE_CODE}/points-main.js"'
    role: dedup-store
  shop:
    run: '"${PIPELINE_NODE}" "${PIPELINE_CODE}/shop-main.js"'
    load: true
ledgers:
  accepted: { url: 'sqlite:${RELCHECK_DIR}/shop.db', sql: select id from orders }
  pending: { url: 'sqlite:${RELCHECK_DIR}/shop.db', sql: "select order_id from outbox where status <> 'sent'" }
  applied: { url: 'sqlite:${RELCHECK_DIR}/points.db', sql: select order_id from points }
  parked: { url: 'sqlite:${RELCHECK_DIR}/points.db', sql: select order_id from failures }
repair: '"${PIPELINE_NODE}" "${PIPELINE_CODE}/repair-main.js"'
dependencies:
  downstream:
    stop: touch "${RELCHECK_DIR}/downstream.down"
    start: rm -f "${RELCHECK_DIR}/downstream.down"
settle: 5s
timeout: 30m
