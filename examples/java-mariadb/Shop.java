import com.rabbitmq.client.*;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;

/** Shop COUNT places orders until there are that many, and sends its outbox in confirmed batches. */
class Shop {
    static final long FIRST_ID = 9_000_000_000_000_000_000L;

    public static void main(String[] args) throws Exception {
        var database = new Database();
        for (long n = database.column("select count(*) from orders").get(0); n < Long.parseLong(args[0]); n++) {
            database.update("insert into orders values (?)", FIRST_ID + n);
            database.update("insert into outbox (order_id) values (?)", FIRST_ID + n);
            database.commit();
        }
        Broker.retry(channel -> relay(database, channel));
    }

    static void relay(Database database, Channel channel) throws Exception {
        var returned = ConcurrentHashMap.<Long>newKeySet();
        channel.addReturnListener(message -> returned.add(Long.valueOf(message.getProperties().getMessageId())));
        channel.confirmSelect();
        List<Long> batch;
        while (!(batch = database.column("select order_id from outbox where not sent limit 20")).isEmpty()) {
            for (long id : batch) {
                var properties = new AMQP.BasicProperties.Builder().messageId("" + id).deliveryMode(2).build();
                channel.basicPublish("orders", "order.placed", true, properties, "42".getBytes());
            }
            channel.waitForConfirmsOrDie(2000);
            for (long id : batch)
                if (!returned.remove(id)) database.update("update outbox set sent = true where order_id = ?", id);
            database.commit();
        }
    }
}
