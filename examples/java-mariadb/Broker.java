import com.rabbitmq.client.*;
import java.io.IOException;
import java.util.concurrent.TimeoutException;

class Broker {
    interface Work {
        void on(Channel channel) throws Exception;
    }

    /** Does the work on a fresh connection, again and again until it ends with no trouble from the broker. */
    static void retry(Work work) throws Exception {
        var factory = new ConnectionFactory();
        factory.setUri(System.getenv("AMQP_URL"));
        factory.setAutomaticRecoveryEnabled(false); // It would not reopen a channel that the broker has closed.
        for (; ; Thread.sleep(100)) {
            Connection connection = null;
            try {
                connection = factory.newConnection();
                work.on(connection.createChannel());
                return;
            } catch (IOException | ShutdownSignalException | TimeoutException trouble) {
                System.err.println("reconnecting after " + trouble);
            } finally {
                if (connection != null) connection.abort(1000);
            }
        }
    }
}
