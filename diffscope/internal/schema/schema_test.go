package schema

import (
	"strings"
	"testing"
)

type comparison struct {
	title, before, after string
	// name, hazard and effect describe the only change expected. With no name, none is.
	name   string
	hazard Hazard
	effect string
}

func check(t *testing.T, path string, cases []comparison) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.title, func(t *testing.T) {
			got := Compare(path, []byte(c.before), []byte(c.after))
			if c.name == "" && len(got) == 0 {
				return
			}
			if len(got) != 1 {
				t.Fatalf("got %+v, want one change", got)
			}
			if got[0].Name != c.name || got[0].Hazard != c.hazard || !strings.Contains(got[0].Effect, c.effect) {
				t.Errorf("got %+v, want %q with hazard %d, saying %q", got[0], c.name, c.hazard, c.effect)
			}
		})
	}
}

func TestProto(t *testing.T) {
	message := func(body string) string { return "syntax = \"proto3\";\nmessage Vote {\n" + body + "\n}\n" }
	service := func(body string) string { return "service Log {\n" + body + "\n}" }
	check(t, "raft.proto", []comparison{
		{title: "comments, options and order", before: message("uint64 term = 1; bool ok = 2;"),
			after: message("bool ok=2 [(x) = {a: 1; b: \"}\"}]; // int32 old = 3;\n" +
				" option (y) = { z: 1 }; /* } */ uint64 term = 1;")},
		{"number reused", message("uint64 term = 1;"), message("string owner = 1;"),
			"Vote.owner", Incompatible, "reused"},
		{"renamed", message("uint64 term = 1;"), message("uint64 epoch = 1;"), "Vote.epoch", Incompatible, "JSON name"},
		{"reserved range reused", message("reserved 2, 5 to 9;"), message("bool ok = 7;"),
			"Vote.ok", Incompatible, "reserved number 7"},
		{"type", message("uint64 term = 1;"), message("sint64 term = 1;"),
			"Vote.term", Incompatible, "`uint64` to `sint64`"},
		{"map type", message("map<string, int32> m = 1;"), message("map<string, bytes> m = 1;"),
			"Vote.m", Incompatible, "type changed"},
		{"widened", message("uint32 term = 1;"), message("uint64 term = 1;"), "Vote.term", Compatible, "truncate"},
		{"repeated", message("bytes key = 1;"), message("repeated bytes key = 1;"),
			"Vote.key", Incompatible, "now repeated"},
		{"oneof", message("bytes key = 1;"), message("oneof by { bytes key = 1; }"),
			"Vote.key", Incompatible, "oneof `by`"},
		{"default", message("optional int32 n = 1 [default = 3];"), message("optional int32 n = 1 [default = 5];"),
			"Vote.n", NewDefault, "`3` to `5`"},
		{"added", message(""), message("bool pre = 4;"), "Vote.pre", Compatible, "zero value"},
		{"required added", message(""), message("required bool pre = 4;"), "Vote.pre", Incompatible, "required"},
		{"removed", message("bool pre = 4;"), message(""), "Vote.pre", Incompatible, "not reserved"},
		{"removed and reserved", message("bool pre = 4;"), message("reserved 4;"), "Vote.pre", Compatible, "reserved"},
		{"nested enum renumbered", message("enum Kind { A = 0; B = 1; }"), message("enum Kind { A = 0; B = 2; }"),
			"Vote.Kind.B", Incompatible, "from 1 to 2"},
		{title: "enum alias", before: "enum K { A = 0; }",
			after: "enum K { option allow_alias = true; A = 0; B = 0; }"},
		{"RPC streams", service("rpc Get(A) returns (B);"), service("rpc Get(A) returns (stream B) {}"),
			"Log.Get", Incompatible, "stream B"},
		{"RPC removed", service("rpc Get(A) returns (B);"), "", "Log.Get", Incompatible, "removed"},
	})
}

func TestSQL(t *testing.T) {
	const notNull = "ALTER TABLE jobs ALTER COLUMN tags SET NOT NULL;\n"
	const backfill = "UPDATE jobs SET tags = '{}' WHERE tags IS NULL;\n"
	check(t, "002.up.sql", []comparison{
		{"no backfill", "", notNull, "jobs.tags", NeedsBackfill, "without a backfill"},
		{"backfill first", "", backfill + notNull, "jobs.tags", Compatible, "after a backfill"},
		{"backfill too late", "", notNull + backfill, "jobs.tags", NeedsBackfill, "without a backfill"},
		{"backfill commented out", "", "-- " + backfill + notNull, "jobs.tags", NeedsBackfill, "without a backfill"},
		{"another column filled", "", "UPDATE jobs SET kind = 'a';" + notNull,
			"jobs.tags", NeedsBackfill, "without a backfill"},
		{"MySQL", "", "alter table `jobs` modify `tags` json not null",
			"jobs.tags", NeedsBackfill, "without a backfill"},
		{"new column", "", "ALTER TABLE jobs ADD n numeric(4, 2) NOT NULL;",
			"jobs.n", NeedsBackfill, "without a default"},
		{"new column with default", "", "ALTER TABLE jobs ADD n int NOT NULL DEFAULT 0;",
			"jobs.n", Compatible, "new column"},
		{"new table", "", "CREATE TABLE jobs (tags text);" + notNull + "CREATE INDEX i ON jobs (tags);",
			"jobs", Compatible, "new table"},
		{"dropped column", "", "ALTER TABLE jobs DROP COLUMN tags;", "jobs.tags", Incompatible, "dropped"},
		{"type", "", "ALTER TABLE jobs ALTER id TYPE bigint;", "jobs.id", Incompatible, "type changed"},
		{"constraint", "", "ALTER TABLE jobs ADD CONSTRAINT c CHECK (n > 0);", "jobs", NeedsBackfill, "constraint"},
		{"index", "", "CREATE INDEX i ON jobs (tags);", "jobs", BlocksWrites, "CONCURRENTLY"},
		{"edited definition", "CREATE TABLE t (a int, b int);", "CREATE TABLE t (a int, b text);",
			"t.b", Incompatible, "now `text`"},
		{title: "old statement", before: notNull, after: "-- why\n" + notNull},
		{title: "rollback", after: "-- +goose Down\nDROP TABLE jobs;"},
	})
}

func TestSettings(t *testing.T) {
	check(t, "node.yaml", []comparison{
		{"nested", "raft:\n  tick: 5\nlog:\n  tick: 5\n", "raft:\n  tick: 5\nlog:\n  tick: 9 # ms\n",
			"log.tick", NewDefault, "was `5`, now `9`"},
		{"section", "[wal]\nsync = true\n", "[wal]\nsync = false\n", "wal.sync", NewDefault, "now `false`"},
		{"removed", "a 1\nappendfsync always\n", "a 1\n# appendfsync always\n", "appendfsync", NewDefault, "removed"},
		{"a secret is not quoted", "password: a\n", "password: b\n", "password", NewDefault, "value changed"},
	})
}

func TestLinesPointAtTheChange(t *testing.T) {
	const before, after = "message A {\n bool a = 1;\n}", "message A {\n /* two\n lines */\n bool b = 2;\n}"
	got := Compare("a.proto", []byte(before), []byte(after))
	if len(got) != 2 || got[0].Line != 4 || got[0].AtBase || got[1].Line != 2 || !got[1].AtBase {
		t.Errorf("got %+v, want line 4 of the head and line 2 of the base", got)
	}
}

func FuzzCompare(f *testing.F) {
	f.Add("message A { oneof b { int32 c = 1; } }}", "ALTER TABLE a ALTER b SET NOT NULL, ADD c int; '")
	f.Fuzz(func(t *testing.T, before, after string) {
		for _, path := range []string{"a.proto", "a.sql", "a.toml"} {
			for _, change := range Compare(path, []byte(before), []byte(after)) {
				if change.Line < 1 || change.Effect == "" {
					t.Errorf("%s: incomplete change %+v", path, change)
				}
			}
		}
	})
}
