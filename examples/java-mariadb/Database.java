import java.net.URI;
import java.sql.*;
import java.util.*;

/** One connection to DATABASE_URL, with explicit commits. As a program, it makes the tables afresh. */
class Database {
    final Connection connection;

    Database() throws SQLException {
        var url = URI.create(System.getenv("DATABASE_URL"));
        var login = url.getUserInfo().split(":", 2);
        var address = "jdbc:mariadb://" + url.getHost() + ":" + url.getPort() + url.getPath();
        connection = DriverManager.getConnection(address, login[0], login[1]);
        connection.setAutoCommit(false);
    }

    int update(String sql, Object... values) throws SQLException {
        try (var statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < values.length; i++) statement.setObject(i + 1, values[i]);
            return statement.executeUpdate();
        }
    }

    List<Long> column(String sql) throws SQLException {
        try (var statement = connection.createStatement(); var rows = statement.executeQuery(sql)) {
            var values = new ArrayList<Long>();
            while (rows.next()) values.add(rows.getLong(1));
            return values;
        }
    }

    void commit() throws SQLException {
        connection.commit();
    }

    public static void main(String[] args) throws SQLException {
        var database = new Database();
        database.update("drop table if exists orders, outbox, seen, points");
        database.update("create table orders (id bigint primary key)");
        database.update("create table outbox (order_id bigint primary key, sent boolean not null default false)");
        database.update("create table seen (order_id bigint primary key)");
        database.update("create table points (order_id bigint not null, points int not null)");
    }
}
