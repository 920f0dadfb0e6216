package main

import (
	"context"
	"database/sql/driver"

	"github.com/jackc/pgtype"
	"github.com/jackc/pgx/v4"
	"github.com/oklog/ulid/v2"
)

// RegisterULID teaches a connection ulid and ulid[]. With a pool, make it the AfterConnect.
func RegisterULID(ctx context.Context, conn *pgx.Conn) error {
	var oid, arrayOID uint32
	const query = "SELECT oid, typarray FROM pg_type WHERE oid = 'ulid'::regtype"
	if err := conn.QueryRow(ctx, query).Scan(&oid, &arrayOID); err != nil {
		return err
	}

	newValue := func() pgtype.ValueTranscoder { return &ulidValue{} }
	array := pgtype.NewArrayType("_ulid", oid, newValue)
	conn.ConnInfo().RegisterDataType(pgtype.DataType{Name: "ulid", OID: oid, Value: newValue()})
	conn.ConnInfo().RegisterDataType(pgtype.DataType{Name: "_ulid", OID: arrayOID, Value: array})
	return nil
}

// A ulid travels as the same 16 bytes as a uuid, so only the spelling has to be replaced.
type ulidValue struct{ pgtype.UUID }

func (v *ulidValue) Set(src any) error {
	if text, ok := src.(string); ok && len(text) == ulid.EncodedSize {
		id, err := ulid.ParseStrict(text)
		if err != nil {
			return err
		}
		src = id
	}
	return v.UUID.Set(src)
}

func (v *ulidValue) DecodeText(_ *pgtype.ConnInfo, src []byte) error {
	if src == nil {
		return v.Set(nil)
	}
	return v.Set(string(src))
}

func (v *ulidValue) AssignTo(dst any) error {
	if v.Status == pgtype.Present {
		switch dst.(type) {
		case *string, **string:
			text := pgtype.Text{String: ulid.ULID(v.Bytes).String(), Status: pgtype.Present}
			return text.AssignTo(dst)
		}
	}
	return v.UUID.AssignTo(dst)
}

func (v ulidValue) Value() (driver.Value, error) {
	if v.Status != pgtype.Present {
		return v.UUID.Value()
	}
	return ulid.ULID(v.Bytes).String(), nil
}
