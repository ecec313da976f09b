# Lagwise's configuration in the demo. `npm run demo` and docker-compose.yml set the variables.
# The poll interval and SLAs are short, so that there is something to see within two minutes.
publicUrl: ${DEMO_PUBLIC_URL}
pollInterval: 2s

sources:
  - name: events
    kafka:
      brokers:
        - ${DEMO_KAFKA_BROKER}
    deadLetters:
      follow: ["*-dlt"]
  - name: tasks
    rabbitmq:
      managementUrl: ${DEMO_RABBITMQ_MANAGEMENT_URL}
      amqpUrl: ${DEMO_RABBITMQ_AMQP_URL}
      username: ${DEMO_RABBITMQ_USERNAME}
      password: ${DEMO_RABBITMQ_PASSWORD}

rules:
  - name: checkout
    match: { source: events, group: checkout }
    sla: 2m
    notify: [on-call]
  - name: shipping-labels
    match: { source: events, group: label-printer }
    sla: 2m
    notify: [on-call]
  - name: search
    match: { source: events, group: search-indexer }
    sla: 15m
    notify: [on-call]
  - name: thumbnails
    match: { source: tasks, queue: thumbnails }
    sla: 2m
    notify: [on-call]
  - name: other-events
    match: { source: events }
    sla: 5m
    notify: [on-call]
  - name: other-tasks
    match: { source: tasks }
    sla: 5m
    notify: [on-call]

channels:
  - name: on-call
    webhook:
      url: ${DEMO_ON_CALL_URL}
