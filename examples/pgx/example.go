// ksid with pgx, and with the ULID type of oklog/ulid. The column type is in register.go.
package main

import (
	"context"
	"crypto/rand"
	"log"
	"reflect"
	"time"

	"github.com/jackc/pgx/v4"
	"github.com/oklog/ulid/v2"
)

var ctx = context.Background()

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

// expect scans a query's one value into a variable of want's type, and compares the two.
func expect[T any](conn *pgx.Conn, want T, query string, args ...any) {
	var got T
	check(conn.QueryRow(ctx, query, args...).Scan(&got))
	if !reflect.DeepEqual(got, want) {
		log.Panicf("%s: got %v, want %v", query, got, want)
	}
}

func main() {
	conn, err := pgx.Connect(ctx, "")
	check(err)
	defer conn.Close(ctx)

	// Single strings need no registration.
	const sample = "01ARZ3NDEKTSV4RRFFQ69G5FAV"
	expect(conn, sample, "SELECT $1::ulid", sample)

	check(RegisterULID(ctx, conn))
	_, err = conn.Exec(ctx, "BEGIN") // never committed
	check(err)

	// Insert with the default, and read the ID back.
	var id ulid.ULID
	var uuid string
	var createdAt time.Time
	const insert = "INSERT INTO events (body) VALUES ($1) RETURNING id, id::uuid, ulid_timestamp(id)"
	check(conn.QueryRow(ctx, insert, "hello").Scan(&id, &uuid, &createdAt))

	// Look it up as a ULID, as 16 bytes or by either spelling, alone or in an array.
	const byID = "SELECT id FROM events WHERE id = $1"
	for _, key := range []any{id, [16]byte(id), id.String(), uuid} {
		expect(conn, id, byID, key)
	}
	for _, keys := range []any{[]ulid.ULID{id}, [][16]byte{id}, []string{id.String(), uuid}} {
		expect(conn, id, "SELECT id FROM events WHERE id = ANY($1)", keys)
	}

	// Read it in those forms too. A pointer takes a NULL.
	text := id.String()
	expect(conn, [16]byte(id), byID, id)
	expect(conn, text, byID, id)
	expect(conn, &text, byID, id)
	expect(conn, &id, byID, id)
	expect(conn, (*ulid.ULID)(nil), "SELECT ulid_or_null($1)", "junk")
	const asArray = "SELECT array_agg(id) FROM events WHERE id = $1"
	expect(conn, []ulid.ULID{id}, asArray, id)
	expect(conn, [][16]byte{id}, asArray, id)
	expect(conn, []string{text}, asArray, id)

	// A time range reads the primary key.
	const inRange = "SELECT array_agg(id) FROM events WHERE ulid_timestamp(id) BETWEEN $1 AND $2"
	expect(conn, []ulid.ULID{id}, inRange, createdAt.Add(-time.Hour), createdAt)

	// CopyFrom sends a string's own bytes, so give it ULIDs. This one is made in the application.
	made := ulid.MustNew(ulid.Timestamp(createdAt), rand.Reader)
	rows := pgx.CopyFromRows([][]any{{made, "copied"}})
	_, err = conn.CopyFrom(ctx, pgx.Identifier{"events"}, []string{"id", "body"}, rows)
	check(err)
	expect(conn, createdAt, "SELECT ulid_timestamp(id) FROM events WHERE id = $1", made.String())
}
