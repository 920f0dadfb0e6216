//! ksid with rust-postgres. The column type is in ulid.rs.

mod ulid;

use std::time::{Duration, SystemTime};
use std::{env, error::Error};

use tokio_postgres::binary_copy::BinaryCopyInWriter;
use tokio_postgres::types::{ToSql, Type};
use tokio_postgres::{Client, Config, NoTls};
use ulid::Ulid;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The driver does not read the PG* variables itself.
async fn connect() -> Result<Client> {
    let (client, connection) = Config::new()
        .host(&env::var("PGHOST")?)
        .port(env::var("PGPORT").map_or(Ok(5432), |port| port.parse())?)
        .user(&env::var("PGUSER")?)
        .password(env::var("PGPASSWORD").unwrap_or_default())
        .dbname(&env::var("PGDATABASE")?)
        .connect(NoTls)
        .await?;
    tokio::spawn(connection);
    Ok(client)
}

async fn find(client: &Client, condition: &str, args: &[&(dyn ToSql + Sync)]) -> Result<Vec<Ulid>> {
    let query = format!("SELECT id FROM events WHERE {condition}");
    let rows = client.query(&query, args).await?;
    Ok(rows.iter().map(|row| row.get("id")).collect())
}

async fn run() -> Result<()> {
    let client = connect().await?;
    client.batch_execute("BEGIN").await?; // never committed

    // Insert with the default, and read the ID back.
    let insert = "INSERT INTO events (body) VALUES ($1)
                  RETURNING id, id::text AS text, ulid_timestamp(id) AS created_at";
    let row = client.query_one(insert, &[&"hello"]).await?;
    let id: Ulid = row.get("id");
    let text: String = row.get("text");
    assert_eq!(id.to_string(), text);

    // Look it up, alone or in an array.
    assert_eq!(find(&client, "id = $1", &[&id]).await?, [id]);
    assert_eq!(find(&client, "id = ANY($1)", &[&vec![id]]).await?, [id]);

    // The driver neither reads nor binds a ulid as a String. With a cast it needs no new type.
    assert!(row.try_get::<_, String>("id").is_err());
    assert!(find(&client, "id = $1", &[&text]).await.is_err());
    assert_eq!(find(&client, "id = $1::text", &[&text]).await?, [id]);
    let in_texts = "id = ANY($1::text[]::ulid[])";
    assert_eq!(find(&client, in_texts, &[&vec![&text]]).await?, [id]);

    // Text from a URL may be no ID at all.
    let from_url = "id = ulid_or_null($1)";
    assert_eq!(find(&client, from_url, &[&text]).await?, [id]);
    assert_eq!(find(&client, from_url, &[&"junk"]).await?, []);

    // A time range reads the primary key.
    let created_at: SystemTime = row.get("created_at");
    let hour_before = created_at - Duration::from_secs(3600);
    let in_range = "ulid_timestamp(id) BETWEEN $1 AND $2";
    let last_hour = find(&client, in_range, &[&hour_before, &created_at]).await?;
    assert_eq!(last_hour, [id]);

    // A binary COPY takes the column's type from a result or a prepared statement.
    let types = [row.columns()[0].type_().clone(), Type::TEXT];
    let copy = "COPY events (id, body) FROM STDIN (FORMAT binary)";
    let mut writer = Box::pin(BinaryCopyInWriter::new(client.copy_in(copy).await?, &types));
    let next = Ulid(id.0 + 1);
    writer.as_mut().write(&[&next, &"copied"]).await?;
    writer.as_mut().finish().await?;
    assert_eq!(find(&client, "id = $1", &[&next]).await?, [next]);
    Ok(())
}

fn main() -> Result<()> {
    tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?
        .block_on(run())
}
