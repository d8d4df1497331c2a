package store

import (
	"context"
	"database/sql"
)

// preparingTx parses each statement once, however often a transaction runs it. Parsing is most
// of the time for which a batch of deliveries holds SQLite's one connection.
type preparingTx struct {
	tx *sql.Tx
	// statements are closed with the transaction.
	statements map[string]*sql.Stmt
}

func (p preparingTx) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	statement, err := p.prepare(ctx, query)
	if err != nil {
		return nil, err
	}
	return statement.ExecContext(ctx, args...)
}

func (p preparingTx) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	statement, err := p.prepare(ctx, query)
	if err != nil {
		return nil, err
	}
	return statement.QueryContext(ctx, args...)
}

func (p preparingTx) QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row {
	statement, err := p.prepare(ctx, query)
	if err != nil {
		return p.tx.QueryRowContext(ctx, query, args...) // Only a query can make a Row that holds the error.
	}
	return statement.QueryRowContext(ctx, args...)
}

func (p preparingTx) prepare(ctx context.Context, query string) (_ *sql.Stmt, err error) {
	if p.statements[query] == nil {
		p.statements[query], err = p.tx.PrepareContext(ctx, query)
	}
	return p.statements[query], err
}
