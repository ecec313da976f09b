import java.time.Duration;
import java.util.*;
import org.apache.kafka.clients.consumer.*;
import org.apache.kafka.clients.producer.*;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.*;

/** An exactly-once copy with Kafka's own clients. Prints its milliseconds, leaving out the JVM's start. */
class Copy {
  public static void main(String[] args) {
    String brokers = args[0], from = args[1], to = args[2];
    int left = Integer.parseInt(args[3]);
    Map<String, Object> reading = Map.of("bootstrap.servers", brokers, "group.id", from, "enable.auto.commit", false,
        "isolation.level", "read_committed", "auto.offset.reset", "earliest", "max.poll.records", 10_000,
        "max.partition.fetch.bytes", 8 << 20);
    Map<String, Object> writing = Map.of("bootstrap.servers", brokers, "transactional.id", from, "batch.size", 512 << 10,
        "linger.ms", 5);
    try (var consumer = new KafkaConsumer<>(reading, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        var producer = new KafkaProducer<>(writing, new ByteArraySerializer(), new ByteArraySerializer())) {
      consumer.assign(consumer.partitionsFor(from).stream().map(info -> new TopicPartition(from, info.partition())).toList());
      producer.initTransactions();
      long started = System.nanoTime();
      while (left > 0) {
        var records = consumer.poll(Duration.ofSeconds(1));
        if (records.isEmpty()) continue;
        producer.beginTransaction();
        for (var record : records) {
          producer.send(new ProducerRecord<>(to, record.partition(), record.key(), record.value(), record.headers()));
        }
        producer.sendOffsetsToTransaction(records.nextOffsets(), consumer.groupMetadata());
        producer.commitTransaction();
        left -= records.count();
      }
      System.out.println("ms=" + (System.nanoTime() - started) / 1_000_000);
    }
  }
}
