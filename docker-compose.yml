# The demo: `docker compose up --build`, then open the link that Lagwise prints. See docs/demo.md.
name: lagwise-demo

x-addresses: &addresses
  DEMO_KAFKA_BROKER: kafka:9092
  DEMO_RABBITMQ_MANAGEMENT_URL: http://rabbitmq:15672
  DEMO_RABBITMQ_AMQP_URL: amqp://rabbitmq:5672
  DEMO_RABBITMQ_USERNAME: &rabbitmq-username shop
  DEMO_RABBITMQ_PASSWORD: &rabbitmq-password demo-only
  DEMO_ON_CALL_URL: http://workload:9099

x-patient-check: &patient-check
  interval: 5s
  timeout: 10s
  retries: 30

services:
  kafka:
    image: apache/kafka:4.4.0
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_SHARE_COORDINATOR_STATE_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_SHARE_COORDINATOR_STATE_TOPIC_MIN_ISR: 1
      KAFKA_HEAP_OPTS: -Xmx512m
    healthcheck:
      <<: *patient-check
      test: [CMD, bash, -c, "</dev/tcp/127.0.0.1/9092"]

  rabbitmq:
    image: rabbitmq:4-management
    hostname: rabbitmq
    environment:
      RABBITMQ_DEFAULT_USER: *rabbitmq-username
      RABBITMQ_DEFAULT_PASS: *rabbitmq-password
    ports:
      - 127.0.0.1:15672:15672
    healthcheck:
      <<: *patient-check
      test: [CMD, bash, -c, "</dev/tcp/127.0.0.1/5672 && </dev/tcp/127.0.0.1/15672"]

  workload:
    build:
      context: .
      target: workload
    environment: *addresses
    restart: on-failure
    depends_on: &brokers
      kafka: { condition: service_healthy }
      rabbitmq: { condition: service_healthy }

  lagwise:
    build: .
    command: [serve, --config, /etc/lagwise.yaml]
    environment:
      <<: *addresses
      DEMO_PUBLIC_URL: http://127.0.0.1:${LAGWISE_PORT:-3000}
    ports:
      - 127.0.0.1:${LAGWISE_PORT:-3000}:3000
    volumes:
      - ./dev/demo/lagwise.yaml:/etc/lagwise.yaml:ro
      - lagwise-data:/data
    depends_on: *brokers

  # The same demo, laid out as for a team: `docker compose --profile team up --build web worker workload`.
  postgres:
    profiles: [team]
    image: postgres:17
    environment:
      POSTGRES_USER: lagwise
      POSTGRES_PASSWORD: demo-only
    volumes:
      - postgres-data:/var/lib/postgresql/data
    healthcheck:
      <<: *patient-check
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, lagwise]

  worker: &team-member
    profiles: [team]
    build: .
    command: [serve, --config, /etc/lagwise.yaml, --role, worker]
    environment:
      <<: *addresses
      DEMO_PUBLIC_URL: http://127.0.0.1:${LAGWISE_PORT:-3000}
      LAGWISE_DATABASE_URL: postgresql://lagwise:demo-only@postgres/lagwise
      LAGWISE_SECRET_KEY: for-this-demo-and-nothing-else
    volumes:
      - ./dev/demo/lagwise.yaml:/etc/lagwise.yaml:ro
    scale: 2
    depends_on:
      <<: *brokers
      postgres: { condition: service_healthy }

  web:
    <<: *team-member
    command: [serve, --config, /etc/lagwise.yaml, --role, web]
    scale: 1
    ports:
      - 127.0.0.1:${LAGWISE_PORT:-3000}:3000

volumes:
  lagwise-data:
  postgres-data:
