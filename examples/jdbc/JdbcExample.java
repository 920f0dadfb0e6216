import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** ksid with JDBC. IDs are strings, and the connection needs no special properties. */
public final class JdbcExample {
  public static void main(String[] args) throws SQLException {
    try (Connection conn = connect()) {
      conn.setAutoCommit(false);

      // From a statement's fifth use the driver prepares it on the server, and sends binary.
      for (int round = 0; round < 6; round++) {
        example(conn);
        conn.rollback();
      }
    }
  }

  private static void example(Connection conn) throws SQLException {
    // Insert with the default, and read the ID back.
    String id;
    try (PreparedStatement insert =
             conn.prepareStatement("INSERT INTO events (body) VALUES (?)", new String[] {"id"})) {
      insert.setString(1, "hello");
      insert.executeUpdate();
      ResultSet keys = insert.getGeneratedKeys();
      keys.next();
      id = keys.getString("id");
    }

    // To read a java.util.UUID, cast in the query.
    UUID uuid;
    OffsetDateTime createdAt;
    try (PreparedStatement select = conn.prepareStatement(
             "SELECT id::uuid, ulid_timestamp(id) FROM events WHERE id = ?")) {
      select.setString(1, id);
      ResultSet row = select.executeQuery();
      row.next();
      uuid = row.getObject(1, UUID.class);
      createdAt = row.getObject(2, OffsetDateTime.class);
    }

    // Look it up by string or by UUID, alone or in an array.
    expect(id, column(conn, "SELECT id FROM events WHERE id = ?", id));
    expect(id, column(conn, "SELECT id FROM events WHERE id = ?", uuid));

    String inArray = "SELECT id FROM events WHERE id = ANY(?)";
    expect(id, column(conn, inArray, conn.createArrayOf("ulid", new String[] {id})));
    expect(id, column(conn, inArray, conn.createArrayOf("varchar", new String[] {id})));
    expect(id, column(conn, inArray, conn.createArrayOf("uuid", new UUID[] {uuid})));

    // A time range reads the primary key.
    String inRange = "SELECT id FROM events WHERE ulid_timestamp(id) BETWEEN ? AND ?";
    expect(id, column(conn, inRange, createdAt.minusHours(1), createdAt));

    // Either kind of value can be stored.
    expect(id, column(conn, "UPDATE events SET id = ? WHERE id = ? RETURNING id", id, uuid));
    expect(id, column(conn, "UPDATE events SET id = ? WHERE id = ? RETURNING id", uuid, id));

    // The key answered all of these: none read the whole table.
    expect("0", column(conn, "SELECT pg_stat_get_xact_numscans('events'::regclass)"));

    // A ksuid is a string too, and a Snowflake ID is a long.
    String order = column(conn, "INSERT INTO orders (body) VALUES ('hi') RETURNING id").get(0);
    expect(order, column(conn, "SELECT id FROM orders WHERE id = ?", order));
    String message = column(conn, "INSERT INTO messages (body) VALUES ('hi') RETURNING id").get(0);
    expect(message, column(conn, "SELECT id FROM messages WHERE id = ?", Long.valueOf(message)));
  }

  /** The driver does not read libpq's variables itself. */
  private static Connection connect() throws SQLException {
    Map<String, String> env = System.getenv();
    String user = env.getOrDefault("PGUSER", System.getProperty("user.name"));
    String host = env.getOrDefault("PGHOST", "localhost");
    String port = env.getOrDefault("PGPORT", "5432");
    String database = env.getOrDefault("PGDATABASE", user);
    String url = String.format("jdbc:postgresql://%s:%s/%s", host, port, database);
    return DriverManager.getConnection(url, user, env.get("PGPASSWORD"));
  }

  private static List<String> column(Connection conn, String sql, Object... params)
      throws SQLException {
    try (PreparedStatement statement = conn.prepareStatement(sql)) {
      for (int i = 0; i < params.length; i++) {
        statement.setObject(i + 1, params[i]);
      }
      List<String> values = new ArrayList<>();
      ResultSet rows = statement.executeQuery();
      while (rows.next()) {
        values.add(rows.getString(1));
      }
      return values;
    }
  }

  private static void expect(String only, List<String> found) {
    if (!found.equals(List.of(only))) {
      throw new AssertionError("expected only " + only + ", found " + found);
    }
  }
}
