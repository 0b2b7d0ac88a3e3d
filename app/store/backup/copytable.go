package backup

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"pilotfish/app/store"
)

// column is as PostgreSQL describes it. The name of an array's type starts with an underscore.
type column struct {
	Name, Type string
	Sequence   *string
}

func copyTable(ctx context.Context, from *sql.Tx, to pgx.Tx, t Copied) error {
	described, _ := to.Query(ctx, `SELECT column_name, udt_name, pg_get_serial_sequence(quote_ident(table_name), column_name)
		FROM information_schema.columns WHERE table_schema = current_schema() AND table_name = $1 ORDER BY ordinal_position`, t.Table)
	columns, err := pgx.CollectRows(described, pgx.RowToStructByPos[column])
	if err != nil {
		return err
	}
	var known int
	if err := from.QueryRowContext(ctx, "SELECT count(*) FROM pragma_table_info(?)", t.Table).Scan(&known); err != nil {
		return err
	} else if known != len(columns) {
		return fmt.Errorf("it has %d columns in SQLite and %d in PostgreSQL", known, len(columns))
	}
	if err := copyRows(ctx, from, to, t.Table, columns); err != nil {
		return err
	}
	var arrived int64
	if err := to.QueryRow(ctx, "SELECT count(*) FROM "+quoted(t.Table)).Scan(&arrived); err != nil {
		return err
	} else if arrived != t.Rows {
		return fmt.Errorf("%d of its %d rows arrived", arrived, t.Rows)
	}
	// SQLite remembers the ids of deleted rows too, and comments may still name them.
	var last int64
	if err := from.QueryRowContext(ctx, "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = ?", t.Table).Scan(&last); err != nil {
		return err
	}
	for _, c := range columns {
		if c.Sequence != nil {
			if _, err := to.Exec(ctx, "SELECT setval($1, $2, false)", *c.Sequence, last+1); err != nil {
				return err
			}
		}
	}
	return nil
}

// copyRows holds one row at a time.
func copyRows(ctx context.Context, from *sql.Tx, to pgx.Tx, table string, columns []column) error {
	var named, selected []string
	values, into := make([]any, len(columns)), make([]any, len(columns))
	for i, c := range columns {
		// Unqualified, a name that SQLite lacks would be read as a string.
		expression := quoted(table) + "." + quoted(c.Name)
		if c.Type == "jsonb" || strings.HasPrefix(c.Type, "_") {
			expression = "json(" + expression + ")"
		}
		named, selected, into[i] = append(named, c.Name), append(selected, expression), &values[i]
	}
	rows, err := from.QueryContext(ctx, "SELECT "+strings.Join(selected, ", ")+" FROM "+quoted(table)) //nolint:gosec // quoted names from the schema
	if err != nil {
		return err
	}
	defer rows.Close()
	_, err = to.CopyFrom(ctx, pgx.Identifier{table}, named, pgx.CopyFromFunc(func() (_ []any, err error) {
		if !rows.Next() {
			return nil, rows.Err()
		}
		if err := rows.Scan(into...); err != nil {
			return nil, err
		}
		for i, c := range columns {
			if values[i], err = c.convert(values[i]); err != nil {
				return nil, fmt.Errorf("%s: %w", c.Name, err)
			}
		}
		return values, nil
	}))
	return err
}

// convert covers the types that SQLite lacks.
func (c column) convert(value any) (any, error) {
	switch v := value.(type) {
	case int64:
		switch c.Type {
		case "bool":
			return v != 0, nil
		case "bit":
			return pgtype.Bits{Bytes: []byte{byte(v & 0xff)}, Len: 8, Valid: true}, nil
		}
	case []byte:
		if v == nil {
			// The driver reads an empty blob so, and pgx would write NULL.
			return []byte{}, nil
		}
	case string:
		switch c.Type {
		case "_jsonb":
			return decoded[json.RawMessage](v)
		case "_text", "_varchar":
			return decoded[string](v)
		case "text":
			return store.CleanText(v), nil
		}
	}
	return value, nil
}

func decoded[T any](array string) (list []T, err error) {
	err = json.Unmarshal([]byte(array), &list)
	return list, err
}
