messages: 200
broker: { definitions: ../definitions.json }
processes:
  shop:
    run: node producer.js 3.2.2 ${RELCHECK_MESSAGES}
    env: { DATA_DIR: '${RELCHECK_DIR}' }
    load: true
sink: [points]
ledgers:
  accepted: { file: '${RELCHECK_DIR}/orders.log' }
  pending: { command: 'cd ${RELCHECK_DIR} && sort orders.log sent.log | uniq -u' }
