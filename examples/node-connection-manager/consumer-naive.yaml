messages: 100
id: json:order.id
broker: { definitions: ../definitions.json }
processes:
  points:
    run: node consumer-naive.js
    env: { DATA_DIR: '${RELCHECK_DIR}' }
feed: { exchange: orders, routingKey: order.placed, body: { order: { total: 42 } } }
ledgers:
  applied: { file: '${RELCHECK_DIR}/points.log' }
