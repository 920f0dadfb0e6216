module example

go 1.25

require (
	github.com/jackc/pgx/v5 v5.9.2
	github.com/oklog/ulid/v2 v2.0.2
)
