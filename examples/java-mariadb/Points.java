import com.rabbitmq.client.*;
import java.io.IOException;
import java.util.*;
import java.util.concurrent.LinkedBlockingQueue;

/** Awards points for each order, once. With --naive it commits its dedup row before the effect. */
class Points {
    public static void main(String[] args) throws Exception {
        boolean naive = List.of(args).contains("--naive");
        var database = new Database();
        Broker.retry(channel -> {
            var inbox = new LinkedBlockingQueue<Optional<Delivery>>();
            channel.basicQos(10);
            channel.basicConsume("points", false,
                    (tag, delivery) -> inbox.add(Optional.of(delivery)),
                    cancelled -> inbox.add(Optional.empty()),
                    (tag, shutdown) -> inbox.add(Optional.empty()));
            while (true) {
                var delivery = inbox.take().orElseThrow(() -> new IOException("the consumer has ended"));
                long tag = delivery.getEnvelope().getDeliveryTag();
                try {
                    award(database, delivery, naive);
                    channel.basicAck(tag, false);
                } catch (NumberFormatException unreadable) {
                    channel.basicReject(tag, false);
                }
            }
        });
    }

    static void award(Database database, Delivery delivery, boolean naive) throws Exception {
        long id = Long.parseLong(delivery.getProperties().getMessageId());
        int total = Integer.parseInt(new String(delivery.getBody()));
        if (database.update("insert ignore into seen values (?)", id) == 1) {
            if (naive) database.commit(); // After a crash here the order looks done, and has no points.
            Thread.sleep(15); // A call to some slow service.
            database.update("insert into points values (?, ?)", id, total / 10);
        }
        database.commit();
    }
}
