package testenv

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

// Postgres makes an empty database for one test and returns its URL.
func Postgres(t testing.TB) string {
	t.Helper()
	admin := os.Getenv("PILOTFISH_TEST_POSTGRES")
	if admin == "" {
		Missing(t, "needs PostgreSQL: set PILOTFISH_TEST_POSTGRES to the URL of a user who may create databases")
	}
	address, err := url.Parse(admin)
	if err != nil {
		t.Fatalf("PILOTFISH_TEST_POSTGRES: %v", err)
	}
	execute := func(statement string) {
		ctx := context.Background()
		conn, err := pgx.Connect(ctx, admin)
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close(ctx)
		if _, err := conn.Exec(ctx, statement); err != nil {
			t.Fatal(err)
		}
	}
	name := "pilotfish_" + strings.ToLower(rand.Text())
	execute("CREATE DATABASE " + name)
	t.Cleanup(func() { execute("DROP DATABASE " + name + " WITH (FORCE)") })
	address.Path = "/" + name
	return address.String()
}

// Databases runs a test on SQLite, for which the URL is empty, and on PostgreSQL.
func Databases(t *testing.T, test func(t *testing.T, url string)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) { test(t, "") })
	t.Run("postgres", func(t *testing.T) { test(t, Postgres(t)) })
}
