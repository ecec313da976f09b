import { kafka } from './kafka/index.ts'
import { rabbitmq } from './rabbitmq/index.ts'

/** Every kind of broker, by its key in the config. The schema, the API, the pages and the worker all follow from this. */
export const BROKERS = { kafka, rabbitmq }
