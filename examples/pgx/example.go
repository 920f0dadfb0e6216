// ksid with pgx 5. IDs are strings, and there is no type to register.
package main

import (
	"context"
	"crypto/rand"
	"log"
	"reflect"

	"github.com/jackc/pgx/v5"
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

	// Insert with the default, and read the ID back.
	var id, uuid string
	const insert = "INSERT INTO events (body) VALUES ($1) RETURNING id, id::uuid"
	check(conn.QueryRow(ctx, insert, "hello").Scan(&id, &uuid))

	// Look it up by either spelling, alone or in an array. Text from a URL may be no ID at all.
	expect(conn, id, "SELECT id FROM events WHERE id = $1", uuid)
	expect(conn, []string{id}, "SELECT array_agg(id) FROM events WHERE id = ANY($1)", []string{id})
	expect(conn, 0, "SELECT count(*) FROM events WHERE id = ulid_or_null($1)", "junk")

	// CopyFrom sends binary, so give it the 16 bytes and not the string.
	made := ulid.MustNew(ulid.Now(), rand.Reader)
	rows := pgx.CopyFromRows([][]any{{made[:], "copied"}})
	_, err = conn.CopyFrom(ctx, pgx.Identifier{"events"}, []string{"id", "body"}, rows)
	check(err)
	expect(conn, made.String(), "SELECT id FROM events WHERE body = 'copied'")
}
